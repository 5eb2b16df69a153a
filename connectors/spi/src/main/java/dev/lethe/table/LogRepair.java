package dev.lethe.table;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a table's log and its storage keep of rows that are gone, and the way to be rid of it. */
public interface LogRepair {
  /** A version from which the table opens without the log before it. */
  record Checkpoint(String tableId, long version) {}

  /** The engine's way to fence the table. */
  interface Fencer {
    /** Sets these properties beside the fence, and answers a snapshot at or after it. */
    Snapshot set(Map<String, String> beside);
  }

  /** Whether the log has no personal value from this version or before it. */
  boolean isClearUpTo(long version);

  /** The conditions that another program has written into one commit. They can hold values. */
  Stream<String> predicates(long version);

  /** A sentence on when the log loses a version by itself, for rows that changed at this time. */
  String expiry(long version, Instant changedAt);

  /** Writes a checkpoint behind a fence. */
  Checkpoint checkpoint(Fencer fence);

  /** Whether a checkpoint is this table's, and the log still has something before it. */
  boolean hasVersionsBelow(Checkpoint checkpoint);

  /** Cuts below a checkpoint or, if that is gone, a later one that is older than a time. */
  void cutBelow(long checkpoint, Instant writtenBefore);

  /** Why the storage still keeps what a purge up to this version has deleted, if it does. */
  Optional<String> keptByStorage(long version, Instant changedAt);
}
