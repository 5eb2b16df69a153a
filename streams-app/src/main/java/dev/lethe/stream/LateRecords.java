package dev.lethe.stream;

import dev.lethe.sink.Change;
import java.util.Optional;

/** Keeps the records that are masked out of their turn from undoing those that have come since. */
interface LateRecords {
  void add(RawRecord late);

  /** Takes note of a record of the raw topic that has had its turn, or is going to. */
  void meet(RawRecord other);

  /** What a late record may still do to the table, as far as the records met so far say. */
  Optional<Change> remainder(RawRecord late, Change change);

  /** Changes whenever the {@link #remainder} does, and is empty once there is none. */
  Optional<Object> basis(RawRecord late);

  /** Whether the records that were met must be met again. Asking resets it. */
  default boolean takeRestart() {
    return false;
  }
}
