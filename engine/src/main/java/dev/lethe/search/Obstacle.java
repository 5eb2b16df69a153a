package dev.lethe.search;

import dev.lethe.fault.Faults;
import dev.lethe.ledger.Reason;

/** Why a table cannot be searched or changed in full, and the way out. */
public record Obstacle(Reason reason, String note) {
  public static Obstacle unreadable(Throwable failure) {
    return new Obstacle(Reason.UNREADABLE, "The table cannot be read: " + Faults.describe(failure));
  }
}
