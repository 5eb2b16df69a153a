package dev.lethe.input;

import dev.lethe.fault.Refusal;

/** A row cannot be read. The message names a field and the way out, and never the value. */
final class BadValue extends Refusal {
  BadValue(String message) {
    super(message);
  }
}
