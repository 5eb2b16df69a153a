package dev.lethe.delta.purge;

import dev.lethe.delta.Commit;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableLog;
import dev.lethe.store.Bucket;
import dev.lethe.store.Store;
import dev.lethe.subject.TableScope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Tells whether a versioned bucket still keeps what a purge has deleted. Those versions are the
 * user's backup, so Lethe waits for them to go and removes none.
 */
final class OldVersions {
  /** Time for a stalled writer to have left its last orphan. */
  private static final Duration STRAGGLERS = Duration.ofDays(1);

  private OldVersions() {}

  /** A delete marker keeps its file's path, and so the value of a partition that is gone. */
  static Optional<String> markers(LakeTable table, TableScope scope) {
    if (!(table.store() instanceof Bucket bucket)
        || !OrphanFileClassifier.foldersNamePeople(scope, table.require())) {
      return Optional.empty();
    }
    boolean remain =
        bucket.deleteMarkers(table.folder()).stream()
            .map(marker -> marker.name().contains("=") ? marker : marker.parent())
            .filter(folder -> table.folder().wayTo(folder).contains("="))
            .distinct()
            .anyMatch(folder -> table.store().list(folder).isEmpty());
    return remain
        ? Optional.of(
            "The bucket keeps delete markers whose keys have the values of a personal partition"
                + " column. Remove expired delete markers with a lifecycle rule, or delete them.")
        : Optional.empty();
  }

  /** Later files do not count, or a table that is vacuumed every hour would never be purged. */
  static Optional<String> obstacle(
      LakeTable table, long clean, Instant appliedAt, Duration logLife) {
    List<Store.Item> old = table.store().oldVersions(table.folder());
    if (old.isEmpty()) {
      return Optional.empty();
    }
    Instant horizon =
        Commit.read(table, Math.max(clean, new TableLog(table).lowestVersion()))
            .map(Commit::time)
            .filter(appliedAt::isBefore)
            .orElse(appliedAt)
            .plus(STRAGGLERS);
    KeptFiles history = new KeptFiles(table, clean, table.require());
    boolean remain =
        old.stream()
            .anyMatch(
                version ->
                    version.place().startsWith(table.log())
                        ? !version.place().name().equals("_last_checkpoint")
                            && version.written().isBefore(horizon.plus(logLife))
                        : !history.keeps(version.place()) && version.written().isBefore(horizon));
    return remain
        ? Optional.of(
            "The old files are deleted, but the bucket keeps old versions of them. Expire"
                + " noncurrent versions with a lifecycle rule, or delete them.")
        : Optional.empty();
  }
}
