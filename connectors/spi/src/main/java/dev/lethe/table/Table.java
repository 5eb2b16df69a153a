package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.util.Optional;

/** A place that may hold a table. One thread at a time may use an instance. */
public interface Table {
  Place place();

  /** The newest snapshot; empty if there is no table. It costs little while nothing changes. */
  Optional<Snapshot> current();

  /** The newest snapshot, or a refusal that says that there is no table. */
  Snapshot require();

  /**
   * Like {@link #current}, for a proof: it refuses if there are traces of a table that this host
   * cannot read, or if there is none and one {@code mustExist}.
   */
  Optional<Snapshot> currentForProof(boolean mustExist);

  Snapshot at(long version);

  /** Whether anything of a table is here, even if it cannot be read. */
  default boolean hasTraces() {
    return current().isPresent();
  }

  /** A connector that only reads leaves this and {@link #writer} as they are. */
  default History history() {
    throw new Refusal("The connector of the table at " + place() + " cannot read its history.");
  }

  default TableWriter writer(Compute compute) {
    throw new Refusal("The connector of the table at " + place() + " cannot change it.");
  }
}
