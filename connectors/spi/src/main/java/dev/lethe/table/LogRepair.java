package dev.lethe.table;

import dev.lethe.settings.Place;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a table's log and its storage keep of rows that are gone, and the ways to be rid of it. */
public interface LogRepair {
  /** The engine's part: it alone knows who has been erased, and who is held. */
  interface Judge {
    /**
     * Whether a value, which may be cut short, is an erased person's. Null is an unknown column.
     */
    boolean isValue(@Nullable String column, String value);

    /** Whether a predicate or a remark names an erased person. */
    boolean isNamedIn(String text);

    /** Whether a hold keeps a predicate as it is. */
    boolean isHeld(String predicate);
  }

  /**
   * What a log must lose: all that may be personal up to a version, but for what it says of files
   * that still exist.
   *
   * @param changedAt when the rows were changed
   * @param telling files of the log that are known to hold someone, in whichever column
   * @param going data files that count as gone, for a preview
   */
  record Cleaning(
      long version, Instant changedAt, Judge judge, Set<Place> telling, Set<Place> going) {}

  /**
   * What a log has still to lose.
   *
   * @param version the newest that has any of it
   * @param needsCut whether some of it cannot be replaced in place
   * @param carriedUntil until then, a new checkpoint would repeat some of it
   */
  record Remains(long version, boolean needsCut, Instant carriedUntil) {}

  /** A version from which the table opens without the log before it. */
  record Checkpoint(long version, Instant written) {}

  /** The engine's way to fence the table. */
  interface Fencer {
    /** Sets these properties beside the fence, and answers a snapshot at or after it. */
    Snapshot set(Map<String, String> beside);
  }

  /** The newest version after this one at which the log itself has something of someone's. */
  OptionalLong lastMention(long after, Judge judge);

  /** The newest version that any of these files describes, if some are the log's. */
  OptionalLong lastVersionIn(Set<Place> files);

  /** The conditions that other programs have written into the commits up to a version. */
  List<String> predicatesUpTo(long version);

  /** Changes nothing. */
  Optional<Remains> inspect(Cleaning cleaning);

  /** Cleans all that it can in place, which costs no version and disturbs no writer. */
  Optional<Remains> clean(Cleaning cleaning);

  /** A sentence on when the log loses a version by itself, for rows that changed at this time. */
  String expiry(long version, Instant changedAt);

  /** How long a write may last, by the table's own settings. */
  Duration longestWrite();

  /** The oldest checkpoint after a version, whoever wrote it. */
  Optional<Checkpoint> checkpointAfter(long version);

  /** Writes a checkpoint after a version. If the table has no later one, a fence makes it. */
  void writeCheckpointAfter(long version, Fencer fence);

  /** Every write that began before the checkpoint must have ended. */
  void cutBelow(Checkpoint checkpoint);

  /** Why the storage still keeps what a purge up to this version has deleted, if it does. */
  Optional<String> keptByStorage(long version, Instant changedAt);
}
