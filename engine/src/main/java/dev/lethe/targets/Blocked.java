package dev.lethe.targets;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Reason;
import dev.lethe.search.Obstacle;
import dev.lethe.table.Snapshot;
import java.util.Optional;

/** The work on a target waits for something that has a reason of its own in the evidence. */
public final class Blocked extends Refusal {
  private final Reason reason;

  public Blocked(Reason reason, String note) {
    super(note);
    this.reason = reason;
  }

  /**
   * A failure for the evidence. One that has no reason of its own gets this reason and preamble.
   */
  public static Obstacle obstacle(RuntimeException failure, Reason otherwise, String preamble) {
    return failure instanceof Blocked blocked
        ? new Obstacle(blocked.reason, Faults.describe(blocked))
        : new Obstacle(otherwise, preamble + Faults.describe(failure));
  }

  /** Throws before any row is changed or any file is removed. */
  public static void requireNoOtherReaders(Snapshot snapshot) {
    Optional<String> obstacle = snapshot.otherReaders();
    if (obstacle.isPresent()) {
      throw new Blocked(Reason.OTHER_READERS, obstacle.get());
    }
  }
}
