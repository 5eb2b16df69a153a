package dev.lethe.purge;

import dev.lethe.erasure.Workshop;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableLog;
import dev.lethe.lake.TableMarks;
import dev.lethe.ledger.Event;
import dev.lethe.request.RequestBook;
import dev.lethe.settings.Settings;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.TableConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells whether a table's log may still hold a person, and cuts it where the settings allow. */
final class LogPurge {
  private static final String TOMBSTONE_LIFE = "delta.deletedFileRetentionDuration";
  private static final String SAVED_TOMBSTONE_LIFE = "lethe.deletedFileRetentionDuration";

  private final Workshop shop;
  private final TableScope scope;
  private final LakeTable table;
  private final TableLog log;
  private final Settings.Purge settings;

  LogPurge(Workshop shop, TableScope scope) {
    this.shop = shop;
    this.scope = scope;
    this.table = shop.table(scope);
    this.log = new TableLog(table);
    this.settings = shop.estate().settings().purge();
  }

  /**
   * Why the log, or a versioned bucket, may still hold values from this version or before it, and
   * until when.
   */
  Optional<String> obstacle(long version, Instant appliedAt) {
    return logObstacle(version, appliedAt)
        .or(() -> OldVersions.obstacle(table, version, appliedAt, logLife()));
  }

  private Optional<String> logObstacle(long version, Instant appliedAt) {
    if (isClear(version)) {
      return Optional.empty();
    }
    String why =
        "The old files are gone, but the log may hold values as statistics, predicates or partition"
            + " names. ";
    if (!settings.repairLog()) {
      return Optional.of(
          why
              + "Delta's own clean-up passes version "
              + version
              + " at the first checkpoint after about "
              + LocalDate.ofInstant(appliedAt.plus(logLife()), ZoneOffset.UTC).plusDays(1)
              + ". Set purge.repair_log to cut the log sooner.");
    }
    RequestBook.Checkpoint checkpoint = pendingCheckpoint().orElseGet(this::checkpoint);
    Instant cutAt = checkpoint.at().plus(settings.repairWait());
    if (shop.clock().instant().isBefore(cutAt)) {
      return Optional.of(
          why
              + "It is cut after "
              + cutAt.truncatedTo(ChronoUnit.SECONDS)
              + ". Other programs must not write to the table until then.");
    }
    shop.journal().confirm();
    log.cutBelow(checkpoint.event().version());
    return isClear(version)
        ? Optional.empty()
        : Optional.of(why + "It has been cut once, and needs another cut.");
  }

  private boolean isClear(long version) {
    Snapshot snapshot = table.require();
    boolean namesInPaths = isPartitionedByPerson(snapshot);
    boolean writtenWithCare =
        TableMarks.of(snapshot)
            .filter(
                marks ->
                    !marks.adopted() && marks.statistics().stream().noneMatch(this::isSensitive))
            .isPresent();
    if (log.lowestVersion() <= version) {
      return writtenWithCare && !namesInPaths && log.isAllOursUpTo(version);
    }
    return (writtenWithCare && !namesInPaths)
        || log.tombstones().stream()
            .noneMatch(
                old -> (namesInPaths || old.hasStatistics()) && !table.store().has(old.file()));
  }

  private Optional<RequestBook.Checkpoint> pendingCheckpoint() {
    return shop.book()
        .checkpoint(scope.name())
        .filter(
            made ->
                made.event().tableId().equals(LakeTable.id(table.require()))
                    && log.lowestVersion() < made.event().version());
  }

  private RequestBook.Checkpoint checkpoint() {
    shop.rewriter().prepare();
    Map<String, String> properties = table.require().getTableProperties();
    boolean expireTombstones = isPartitionedByPerson(table.require());
    String saved = properties.getOrDefault(SAVED_TOMBSTONE_LIFE, "");
    String life =
        saved.isEmpty() ? properties.getOrDefault(TOMBSTONE_LIFE, "interval 1 week") : saved;
    // A tombstone's path names its partition, and a checkpoint drops only expired tombstones.
    Snapshot fenced =
        shop.fences()
            .fence(
                table,
                Duration.ZERO,
                expireTombstones
                    ? Map.of(TOMBSTONE_LIFE, "interval 0 seconds", SAVED_TOMBSTONE_LIFE, life)
                    : Map.of());
    try {
      shop.rewriter().checkpoint(table.folder());
    } finally {
      if (expireTombstones) {
        shop.fences()
            .fence(table, Duration.ZERO, Map.of(TOMBSTONE_LIFE, life, SAVED_TOMBSTONE_LIFE, ""));
      }
    }
    long version =
        log.lastCheckpoint()
            .filter(found -> found >= fenced.getVersion())
            .orElseThrow(() -> new Refusal("No checkpoint could be written."));
    shop.journal()
        .decide(List.of(new Event.LogCheckpointed(scope.name(), LakeTable.id(fenced), version)));
    return shop.book().checkpoint(scope.name()).orElseThrow();
  }

  private Duration logLife() {
    return Duration.ofMillis(TableConfig.LOG_RETENTION.fromMetadata(table.require().getMetadata()));
  }

  private boolean isPartitionedByPerson(Snapshot snapshot) {
    return snapshot.getPartitionColumnNames().stream().anyMatch(this::isSensitive);
  }

  private boolean isSensitive(String column) {
    return scope.contract().field(column).filter(scope::isSensitive).isPresent();
  }
}
