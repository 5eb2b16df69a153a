package dev.lethe.delta;

import dev.lethe.fault.Faults;
import dev.lethe.store.Store;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.Metadata;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the log of a table that Lethe writes from growing without end. Kernel removes nothing from
 * it.
 */
public final class LogUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(LogUpkeep.class);

  /** A reader that has just listed the log may still be about to open one of these checkpoints. */
  private static final Duration RECENT = Duration.ofMinutes(10);

  private LogUpkeep() {}

  /** Kernel removes no old commit beside it, for a snapshot that was asked for by its version. */
  public static void writeCheckpoint(LakeTable table, long version) {
    Uncheck.run(() -> table.at(version).writeCheckpoint(Kernel.of(table.folder()).engine()));
  }

  /** Writes a checkpoint, and thins out the older ones. A failure costs only time later on. */
  public static void checkpoint(LakeTable table, long version) {
    try {
      writeCheckpoint(table, version);
      thin(table, new LogFolder(table.folder()).checkpoints(), Instant.now());
    } catch (RuntimeException failure) {
      LOG.warn(
          "No checkpoint was written for {}; a later commit tries again: {}",
          table.folder(),
          Faults.describe(failure));
    }
  }

  /**
   * Removes the commits that are past the table's {@code delta.logRetentionDuration}, and most
   * checkpoints.
   */
  public static void run(LakeTable table, Instant now) {
    Snapshot snapshot = table.require();
    Metadata metadata = snapshot.getMetadata();
    if (!TableConfig.EXPIRED_LOG_CLEANUP_ENABLED.fromMetadata(metadata)
        || snapshot.getProtocol().getWriterFeatures().contains("checkpointProtection")) {
      return;
    }
    Instant expired = now.minusMillis(TableConfig.LOG_RETENTION.fromMetadata(metadata));
    LogFolder log = new LogFolder(table.folder());
    long first = log.commits().isEmpty() ? 0 : LogFolder.version(log.commits().get(0));
    long keptFrom =
        log.checkpoints().stream()
            .takeWhile(checkpoint -> checkpoint.written().isBefore(expired))
            .mapToLong(LogFolder::version)
            .max()
            .orElse(0);
    if (keptFrom > first) {
      new TableLog(table).cutBelow(keptFrom);
    }
    thin(
        table,
        log.checkpoints().stream()
            .filter(checkpoint -> LogFolder.version(checkpoint) >= keptFrom)
            .toList(),
        now);
  }

  /**
   * Keeps the first checkpoint of each hour of the last day, and of each day before. Every version
   * stays readable.
   */
  private static void thin(LakeTable table, List<Store.Item> oldestFirst, Instant now) {
    Set<Instant> periods = new HashSet<>();
    for (Store.Item checkpoint : oldestFirst.subList(0, Math.max(0, oldestFirst.size() - 2))) {
      Duration age = Duration.between(checkpoint.written(), now);
      boolean isFirst =
          periods.add(
              checkpoint
                  .written()
                  .truncatedTo(age.toDays() > 0 ? ChronoUnit.DAYS : ChronoUnit.HOURS));
      if (!isFirst
          && age.compareTo(RECENT) > 0
          && checkpoint.place().name().endsWith(".checkpoint.parquet")) {
        table.store().delete(checkpoint.place());
      }
    }
  }
}
