package dev.lethe.table;

import dev.lethe.settings.Place;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a table's log says of its commits. */
public interface History {
  /** A commit, with the label that Lethe gave it. Other programs' commits have none. */
  record Change(long version, @Nullable String label) {}

  /** The first commit from a version on that is more than an append, if there is one yet. */
  Optional<Change> firstChange(long from);

  /** When a commit says that it was made. Empty if the log does not have it. */
  Optional<Instant> committedAt(long version);

  /** When the storage says that a commit was written, which a restore from a backup changes. */
  Optional<Instant> storedAt(long version);

  /** The splits of a version. Empty if the table no longer has it. */
  Optional<List<Split>> splitsAt(long version);

  /** The files that were added after one version, up to another. Refuses if the log has a gap. */
  Set<Place> addedBetween(long after, long last);
}
