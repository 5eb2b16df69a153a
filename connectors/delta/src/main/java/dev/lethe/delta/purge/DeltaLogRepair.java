package dev.lethe.delta.purge;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.Commit;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogActions;
import dev.lethe.delta.LogFolder;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Compute;
import dev.lethe.table.LogRepair;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.TableConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells whether a table's log may still hold a person, and cuts it. */
public final class DeltaLogRepair implements LogRepair {
  private static final String TOMBSTONE_LIFE = "delta.deletedFileRetentionDuration";
  private static final String SAVED_TOMBSTONE_LIFE = "lethe.deletedFileRetentionDuration";

  private final LakeTable table;
  private final TableScope scope;
  private final Compute compute;
  private final TableLog log;

  public DeltaLogRepair(LakeTable table, TableScope scope, Compute compute) {
    this.table = table;
    this.scope = scope;
    this.compute = compute;
    this.log = new TableLog(table);
  }

  @Override
  public Optional<String> keptByStorage(long version, Instant changedAt) {
    return OldVersions.obstacle(table, version, changedAt, logLife())
        .or(() -> OldVersions.markers(table, scope));
  }

  @Override
  public String expiry(long version, Instant changedAt) {
    Instant from =
        Commit.read(table, version).map(Commit::time).filter(changedAt::isBefore).orElse(changedAt);
    return "Delta's own clean-up passes version "
        + version
        + " at the first checkpoint after about "
        + LocalDate.ofInstant(from.plus(logLife()), ZoneOffset.UTC).plusDays(1)
        + ".";
  }

  @Override
  public void cutBelow(long checkpoint, Instant writtenBefore) {
    // The sink thins out checkpoints. A later one will do, once it has had the same wait.
    log.cutBelow(
        new LogFolder(table.folder())
            .checkpoints().stream()
                .filter(
                    file ->
                        LogFolder.version(file) == checkpoint
                            || (LogFolder.version(file) > checkpoint
                                && file.written().isBefore(writtenBefore)))
                .mapToLong(LogFolder::version)
                .min()
                .orElse(checkpoint));
  }

  @Override
  public Stream<String> predicates(long version) {
    return table.actions(version).orElse(List.of()).stream()
        .map(action -> action.path("commitInfo"))
        .filter(info -> !info.path("userMetadata").asText().startsWith("lethe "))
        .flatMap(info -> info.path("operationParameters").propertyStream())
        .filter(parameter -> parameter.getKey().matches("(?i).*(predicate|where).*"))
        .map(parameter -> parameter.getValue().asText());
  }

  @Override
  public boolean isClearUpTo(long version) {
    Snapshot snapshot = table.require();
    boolean namesInPaths = OrphanFileClassifier.foldersNamePeople(scope, snapshot);
    LogFolder folder = new LogFolder(table.folder());
    if (folder.sidecarsOutside(folder.checkpoints()).stream().anyMatch(folder::isStale)) {
      return false;
    }
    if (log.lowestVersion() <= version) {
      TableMarks marks = TableMarks.of(DeltaSnapshot.of(snapshot)).orElse(null);
      boolean writtenWithCare =
          marks != null
              && !marks.adopted()
              && marks.statistics().stream().noneMatch(this::isSensitive);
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
                    && (scope.contract().field(column).isEmpty() || isSensitive(column)));
  }

  @Override
  public boolean hasVersionsBelow(Checkpoint checkpoint) {
    return checkpoint.tableId().equals(LakeTable.id(table.require()))
        && log.lowestVersion() < checkpoint.version();
  }

  @Override
  public Checkpoint checkpoint(Fencer fence) {
    SparkWrites spark = SparkWrites.of(compute);
    spark.prepare();
    Map<String, String> properties = table.require().getTableProperties();
    boolean expireTombstones = OrphanFileClassifier.foldersNamePeople(scope, table.require());
    String saved = properties.getOrDefault(SAVED_TOMBSTONE_LIFE, "");
    String life =
        saved.isEmpty() ? properties.getOrDefault(TOMBSTONE_LIFE, "interval 1 week") : saved;
    // A tombstone's path names its partition, and a checkpoint drops only expired tombstones.
    dev.lethe.table.Snapshot fenced =
        fence.set(
            expireTombstones
                ? Map.of(TOMBSTONE_LIFE, "interval 0 seconds", SAVED_TOMBSTONE_LIFE, life)
                : Map.of());
    try {
      spark.checkpoint(table.folder());
    } finally {
      if (expireTombstones) {
        fence.set(Map.of(TOMBSTONE_LIFE, life, SAVED_TOMBSTONE_LIFE, ""));
      }
    }
    long version =
        log.lastCheckpoint()
            .filter(found -> found >= fenced.version())
            .orElseThrow(() -> new Refusal("No checkpoint could be written."));
    return new Checkpoint(fenced.tableId(), version);
  }

  private Duration logLife() {
    return Duration.ofMillis(TableConfig.LOG_RETENTION.fromMetadata(table.require().getMetadata()));
  }

  private boolean isSensitive(String column) {
    return scope.contract().field(column).filter(scope::isSensitive).isPresent();
  }
}
