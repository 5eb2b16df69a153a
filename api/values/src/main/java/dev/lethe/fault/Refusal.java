package dev.lethe.fault;

/**
 * Lethe will not go on, and says why. The message is written by us and holds no data value, so it
 * is the only exception text that may be shown.
 */
public class Refusal extends RuntimeException {
  public Refusal(String message) {
    super(message);
  }

  public Refusal(String message, Throwable cause) {
    super(message + " (" + Faults.asCause(cause) + ")");
  }
}
