package dev.lethe.record;

import dev.lethe.fault.Limits;

/** Counts what one record expands to, so that a small input cannot exhaust the heap or stack. */
final class Budget {
  private int values;

  void spend(int depth) {
    if (depth > Limits.DEPTH) {
      throw new Rejection(Rejection.Code.TOO_DEEP);
    }
    if (++values > Limits.VALUES_PER_RECORD) {
      throw new Rejection(Rejection.Code.TOO_LARGE);
    }
  }
}
