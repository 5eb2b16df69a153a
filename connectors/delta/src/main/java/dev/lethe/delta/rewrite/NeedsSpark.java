package dev.lethe.delta.rewrite;

import dev.lethe.fault.Refusal;

/** A file stores something in a way that the direct rewriter cannot change correctly. */
public final class NeedsSpark extends Refusal {
  NeedsSpark() {
    super("Only Spark can rewrite this file.");
  }
}
