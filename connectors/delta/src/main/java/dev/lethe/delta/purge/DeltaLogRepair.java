package dev.lethe.delta.purge;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogFolder;
import dev.lethe.delta.LogUpkeep;
import dev.lethe.delta.TableLog;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Compute;
import dev.lethe.table.LogRepair;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.TableConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/** Tells whether a table's log may still hold a person, and cleans or cuts it. */
public final class DeltaLogRepair implements LogRepair {
  private static final String TOMBSTONE_LIFE = "delta.deletedFileRetentionDuration";

  /** Where an earlier release kept the table's own setting, while it had put zero in its place. */
  private static final String SAVED_TOMBSTONE_LIFE = "lethe.deletedFileRetentionDuration";

  private static final int MOST_PASSES = 4;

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

    return "Delta's own clean-up passes version "
        + version
        + " at the first checkpoint after about "
        + LocalDate.ofInstant(committedAt(version, changedAt).plus(logLife()), ZoneOffset.UTC)
            .plusDays(1)
        + ".";
  }

  private Instant committedAt(long version, Instant changedAt) {
    return table.writtenAt(version).filter(changedAt::isBefore).orElse(changedAt);
  }

  @Override
  public OptionalLong lastMention(long after, Judge judge) {
    return new MentionSearch(new LogWalk(table, Set.of()), columns(), judge).lastAfter(after);
  }

  @Override
  public OptionalLong lastVersionIn(Set<Place> files) {
    return new LogWalk(table, Set.of())
        .parts().stream()
            .filter(part -> files.contains(part.file().place()))
            .mapToLong(LogWalk.Part::version)
            .max();
  }

  @Override
  public List<String> predicatesUpTo(long version) {
    return LongStream.rangeClosed(log.lowestVersion(), version)
        .mapToObj(table::actions)
        .flatMap(actions -> actions.orElse(List.of()).stream())
        .flatMap(action -> CommitTexts.of(action.path("commitInfo")).stream())
        .filter(text -> text.kind() == CommitTexts.Kind.PREDICATE)
        .map(CommitTexts.Text::value)
        .toList();
  }

  @Override
  public Optional<Remains> inspect(Cleaning cleaning) {
    return cleaner(cleaning).run(false);
  }

  // Only a pass that replaces nothing counts: a writer may have made a checkpoint from the old
  // files.
  @Override
  public Optional<Remains> clean(Cleaning cleaning) {
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      LogCleaner cleaner = cleaner(cleaning);
      Optional<Remains> remains = cleaner.run(true);
      if (!cleaner.hasReplaced()) {
        return remains;
      }
    }
    throw new Refusal(
        "Another program keeps changing the table's old log. If this lasts, pause it.");
  }

  private LogCleaner cleaner(Cleaning cleaning) {
    return new LogCleaner(
        new LogWalk(table, cleaning.going()),
        columns(),
        cleaning,
        committedAt(cleaning.version(), cleaning.changedAt()),
        longestWrite());
  }

  private LogColumns columns() {
    return new LogColumns(scope, table.require());
  }

  // A vacuum takes the files of a write that has lasted longer.
  @Override
  public Duration longestWrite() {
    return Duration.ofMillis(
        TableConfig.TOMBSTONE_RETENTION.fromMetadata(
            table.require().getMetadata().withMergedConfiguration(ownSettings())));
  }

  private Map<String, String> ownSettings() {
    String saved = table.require().getTableProperties().getOrDefault(SAVED_TOMBSTONE_LIFE, "");
    return saved.isEmpty() ? Map.of() : Map.of(TOMBSTONE_LIFE, saved, SAVED_TOMBSTONE_LIFE, "");
  }

  @Override
  public Optional<Checkpoint> checkpointAfter(long version) {
    LogFolder folder = new LogFolder(table.folder());
    long announced = log.lastCheckpoint().orElse(-1L);
    return folder.checkpoints().stream()
        .map(part -> new Checkpoint(LogFolder.version(part), part.written()))
        .filter(found -> found.version() > version && found.version() <= announced)
        .filter(found -> folder.hasWholeCheckpoint(found.version()))
        .findFirst();
  }

  @Override
  public void writeCheckpointAfter(long version, Fencer fence) {
    if (table.require().getVersion() <= version || !ownSettings().isEmpty()) {
      fence.set(ownSettings());
    }
    Snapshot now = table.require();
    if (WriterFeatures.isRefusedBySpark(now)) {
      LogUpkeep.writeCheckpoint(table, now.getVersion());
    } else {
      SparkWrites.of(compute).checkpoint(table.folder());
    }
  }

  @Override
  public void cutBelow(Checkpoint checkpoint) {
    log.cutBelow(checkpoint.version());
  }

  private Duration logLife() {
    return Duration.ofMillis(TableConfig.LOG_RETENTION.fromMetadata(table.require().getMetadata()));
  }
}
