package dev.lethe.journal;

import dev.lethe.fault.Refusal;

/**
 * Ends all the work at hand, and not just one table's. No handler of a table's failure takes it.
 */
public class Interruption extends Refusal {
  public Interruption(String message) {
    super(message);
  }
}
