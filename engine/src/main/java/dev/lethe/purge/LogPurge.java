package dev.lethe.purge;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.commit.Fences;
import dev.lethe.delta.Commit;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogActions;
import dev.lethe.delta.LogFolder;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.TableMarks;
import dev.lethe.targets.ErasedPeople;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.TableConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells whether a table's log may still hold a person, and cuts it where the settings allow. */
public final class LogPurge {
  private static final String TOMBSTONE_LIFE = "delta.deletedFileRetentionDuration";
  private static final String SAVED_TOMBSTONE_LIFE = "lethe.deletedFileRetentionDuration";

  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final Fences fences;
  private final SparkTables spark;
  private final TableScope scope;
  private final LakeTable table;
  private final TableLog log;
  private final Settings.Purge settings;

  LogPurge(
      Deployment deployment,
      TableScope scope,
      Clock clock,
      EraserLedger ledger,
      ErasedPeople erased,
      Fences fences,
      SparkTables spark) {
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.erased = erased;
    this.fences = fences;
    this.spark = spark;
    this.scope = scope;
    this.table = LakeTable.of(deployment, scope.contract());
    this.log = new TableLog(table);
    this.settings = deployment.settings().purge();
  }

  /**
   * Why the log, or a versioned bucket, may still hold values from this version or before it, and
   * until when.
   */
  public Optional<String> obstacle(long version, Instant appliedAt) {
    return logObstacle(version, appliedAt)
        .or(() -> OldVersions.obstacle(table, version, appliedAt, logLife()))
        .or(() -> OldVersions.markers(table, scope));
  }

  private Optional<String> logObstacle(long version, Instant appliedAt) {
    OptionalLong unclear = unclearUpTo(version);
    if (unclear.isEmpty()) {
      return Optional.empty();
    }
    String why =
        "The old files are gone, but the log may hold values as statistics, predicates or partition"
            + " names. ";
    if (!settings.repairLog()) {
      return Optional.of(
          why
              + "Delta's own clean-up passes version "
              + unclear.getAsLong()
              + " at the first checkpoint after about "
              + LocalDate.ofInstant(
                      Commit.read(table, unclear.getAsLong())
                          .map(Commit::time)
                          .filter(appliedAt::isBefore)
                          .orElse(appliedAt)
                          .plus(logLife()),
                      ZoneOffset.UTC)
                  .plusDays(1)
              + ". Set purge.repair_log to cut the log sooner.");
    }
    LedgerState.Checkpoint checkpoint = pendingCheckpoint().orElseGet(this::checkpoint);
    Instant cutAt = checkpoint.at().plus(settings.repairWait());
    if (clock.instant().isBefore(cutAt)) {
      return Optional.of(
          why
              + "It is cut after "
              + cutAt.truncatedTo(ChronoUnit.SECONDS)
              + ". Other programs must not write to the table until then.");
    }
    ledger.confirm();
    // The sink thins out checkpoints. A later one will do, once it has had the same wait.
    long from =
        new LogFolder(table.folder())
            .checkpoints().stream()
                .filter(
                    file ->
                        LogFolder.version(file) == checkpoint.event().version()
                            || (LogFolder.version(file) > checkpoint.event().version()
                                && file.written()
                                    .plus(settings.repairWait())
                                    .isBefore(clock.instant())))
                .mapToLong(LogFolder::version)
                .min()
                .orElse(checkpoint.event().version());
    log.cutBelow(from);
    return unclearUpTo(version).isEmpty()
        ? Optional.empty()
        : Optional.of(why + "It has been cut once, and needs another cut.");
  }

  /**
   * The version that the log must lose, if any. Later commits are read only once the rest is clear.
   */
  private OptionalLong unclearUpTo(long version) {
    if (!isClear(version)) {
      return OptionalLong.of(version);
    }
    Set<SubjectRef> waiting =
        Lifecycle.Work.PURGE.owedIn(ledger.book()).stream()
            .flatMap(state -> state.request().subjects().stream())
            .filter(person -> ledger.book().liftedFrom(person).isEmpty())
            .collect(toSet());
    return waiting.isEmpty()
        ? OptionalLong.empty()
        : new LaterPredicates(deployment, scope, table, erased.suppressed().only(waiting::contains))
            .lastAfter(version);
  }

  private boolean isClear(long version) {
    Snapshot snapshot = table.require();
    boolean namesInPaths = isPartitionedByPerson(snapshot);
    LogFolder folder = new LogFolder(table.folder());
    if (folder.sidecarsOutside(folder.checkpoints()).stream().anyMatch(folder::isStale)) {
      return false;
    }
    if (log.lowestVersion() <= version) {
      boolean writtenWithCare =
          TableMarks.of(DeltaSnapshot.of(snapshot))
              .filter(
                  marks ->
                      !marks.adopted() && marks.statistics().stream().noneMatch(this::isSensitive))
              .isPresent();
      return writtenWithCare && !namesInPaths && log.isAllOursUpTo(version);
    }
    List<Place> telling = new ArrayList<>();
    folder.readOldestCheckpoint(
        action -> {
          if (action.kind() == LogActions.Kind.REMOVE
              && (namesInPaths || hasValues(action.statistics()))) {
            telling.add(action.file());
          }
        });
    return telling.stream().allMatch(table.store()::has);
  }

  private boolean hasValues(@Nullable String statistics) {
    JsonNode stats =
        Json.read(requireNonNullElse(statistics, "{}"), JsonNode.class, "A file's statistics");
    return Stream.of("minValues", "maxValues")
        .flatMap(end -> stats.path(end).propertyStream())
        .map(Map.Entry::getKey)
        .anyMatch(
            column ->
                !column.startsWith("_lethe_")
                    && scope
                        .contract()
                        .field(column)
                        .filter(field -> !scope.isSensitive(field))
                        .isEmpty());
  }

  private Optional<LedgerState.Checkpoint> pendingCheckpoint() {
    return ledger
        .book()
        .checkpoint(scope.name())
        .filter(
            made ->
                made.event().tableId().equals(LakeTable.id(table.require()))
                    && log.lowestVersion() < made.event().version());
  }

  private LedgerState.Checkpoint checkpoint() {
    spark.prepare();
    Map<String, String> properties = table.require().getTableProperties();
    boolean expireTombstones = isPartitionedByPerson(table.require());
    String saved = properties.getOrDefault(SAVED_TOMBSTONE_LIFE, "");
    String life =
        saved.isEmpty() ? properties.getOrDefault(TOMBSTONE_LIFE, "interval 1 week") : saved;
    // A tombstone's path names its partition, and a checkpoint drops only expired tombstones.
    Snapshot fenced =
        fences.fence(
            table,
            Duration.ZERO,
            expireTombstones
                ? Map.of(TOMBSTONE_LIFE, "interval 0 seconds", SAVED_TOMBSTONE_LIFE, life)
                : Map.of());
    try {
      spark.checkpoint(table.folder());
    } finally {
      if (expireTombstones) {
        fences.fence(table, Duration.ZERO, Map.of(TOMBSTONE_LIFE, life, SAVED_TOMBSTONE_LIFE, ""));
      }
    }
    long version =
        log.lastCheckpoint()
            .filter(found -> found >= fenced.getVersion())
            .orElseThrow(() -> new Refusal("No checkpoint could be written."));
    ledger.decide(List.of(new Event.LogCheckpointed(scope.name(), LakeTable.id(fenced), version)));
    return ledger.book().checkpoint(scope.name()).orElseThrow();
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
