package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.lethe.delta.Append;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LogUpkeep;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructType;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Commits batches to one table: each record once, and nobody who was erased before the commit. */
final class BatchCommitter {
  private static final Duration PAUSE_POLL = Duration.ofMillis(100);
  private static final Duration LOG_UPKEEP_EVERY = Duration.ofHours(1);

  /** An idle partition's offset is stored again this often, so that no table lets it expire. */
  private static final Duration REFRESH_EVERY = Duration.ofHours(1);

  private final StreamedTable table;
  private final TableWriter writer;
  private final Clock clock;
  private final RowFilterFactory filters;
  private final Consumer<Sink.Step> observer;
  private final TableMarks marks;
  private final TableDefinition definition;
  private final StructType schema;
  private final TableOffsets offsets;
  private final Batch batch;

  /** The offsets that the table held when the batch began. */
  private final Map<TopicPartition, Optional<Long>> stored = new HashMap<>();

  private Instant nextRefresh = Instant.MIN;
  private Instant nextLogUpkeep = Instant.MIN;

  BatchCommitter(
      StreamedTable table,
      TableWriter writer,
      Connections connections,
      Consumer<Sink.Step> observer) {
    this.table = table;
    this.writer = writer;
    this.clock = connections.clock();
    this.filters = connections.filters();
    this.observer = observer;
    this.marks = table.prepare(connections.topics());
    this.definition = table.definition();
    Snapshot snapshot = definition.table().require();
    this.schema = snapshot.getSchema();
    this.offsets =
        new TableOffsets(table, connections.topics(), requireNonNull(marks.maskedTopicId()));
    this.batch = new Batch(table, snapshot, connections.registry(), filters.forTable(table));
  }

  Batch batch() {
    return batch;
  }

  void dropBatch() {
    batch.clear();
    batch.releaseBuffers();
    stored.clear();
  }

  /** Drops the batch, and answers where the table says to read these partitions from. */
  Map<TopicPartition, Long> rewind(Set<TopicPartition> partitions) {
    Snapshot snapshot = definition.table().require();
    offsets.requireNoneVanished(snapshot, partitions);
    dropBatch();
    partitions.forEach(partition -> stored.put(partition, offsets.stored(snapshot, partition)));
    nextRefresh = Instant.MIN;
    return offsets.next(snapshot, partitions);
  }

  /** Whether an eraser has asked the table's sinks to wait. */
  boolean isPaused() {
    return FenceMark.pauses(definition.table().require(), clock.instant());
  }

  /**
   * False if the batch was not committed before {@code stop}, and must be read again. The offsets
   * of a commit are passed on for lag monitors only: the table's are the ones that count.
   */
  boolean flush(
      ToLongFunction<TopicPartition> position,
      StopSignal stop,
      Consumer<Map<TopicPartition, OffsetAndMetadata>> landed) {
    boolean refresh = clock.instant().isAfter(nextRefresh);
    Map<TopicPartition, Long> all = Maps.toMap(stored.keySet(), position::applyAsLong);
    Map<TopicPartition, Long> moved = new HashMap<>(all);
    stored.forEach((partition, from) -> moved.remove(partition, from.orElse(0L)));
    if (!moved.isEmpty()) {
      Map<TopicPartition, Long> ends = refresh ? all : moved;
      if (!land(ends, stop)) {
        return false;
      }
      ends.forEach((partition, end) -> stored.put(partition, Optional.of(end)));
      nextRefresh = refresh ? clock.instant().plus(REFRESH_EVERY) : nextRefresh;
      landed.accept(Maps.transformValues(ends, OffsetAndMetadata::new));
    }
    batch.clear();
    return true;
  }

  private boolean land(Map<TopicPartition, Long> ends, StopSignal stop) {
    while (true) {
      Snapshot snapshot = definition.table().require();
      requireSameDefinition(snapshot);
      if (!ends.keySet().stream().allMatch(partition -> batchFollows(snapshot, partition))) {
        return false;
      }
      boolean paused = FenceMark.pauses(snapshot, clock.instant());
      if (!paused && commit(snapshot, offsets.asProgress(ends))) {
        return true;
      }
      // After a lost race the wait is random, so that rivals do not keep meeting.
      if (!stop.pause(
          paused ? PAUSE_POLL : Duration.ofMillis(ThreadLocalRandom.current().nextInt(50)))) {
        return false;
      }
    }
  }

  private boolean batchFollows(Snapshot snapshot, TopicPartition partition) {
    return offsets.stored(snapshot, partition).equals(stored.get(partition));
  }

  private boolean commit(Snapshot snapshot, Map<String, Long> progress) {
    // After the snapshot, and to the end: a RESTORE can take the fence back, but not the topic.
    filters.feed().readToEnd();
    FenceMark.of(snapshot).ifPresent(fence -> filters.feed().readTo(fence.suppressions()));
    long began = System.nanoTime();
    Instant now = clock.instant();
    try (Packer.Pages pages = batch.pages(now)) {
      LongAdder suppressed = new LongAdder();
      List<Change> changes = batch.filter(pages, now, suppressed);
      observer.accept(Sink.Step.FILTERED);
      if (pages == null) {
        writer.commit(definition, snapshot, changes, progress);
      } else {
        Append append = TableWriter.append(definition, snapshot, changes);
        pages.addTo(append);
        append.commit(progress);
      }
      table.suppressed.add(suppressed.sum());
      table.landed.add(changes.size() + (pages == null ? batch.replaced() : pages.rows()));
    } catch (CommitConflict conflict) {
      return false;
    }
    table.commits.increment();
    table.commitNanos.add(System.nanoTime() - began);
    observer.accept(Sink.Step.COMMITTED);
    keepLog();
    return true;
  }

  private void keepLog() {
    Instant now = clock.instant();
    if (now.isAfter(nextLogUpkeep)) {
      nextLogUpkeep = now.plus(LOG_UPKEEP_EVERY);
      try {
        if (!marks.adopted() && !filters.isHeld(table)) {
          LogUpkeep.run(definition.table(), now);
        }
      } catch (RuntimeException failure) {
        LoggerFactory.getLogger(BatchCommitter.class)
            .warn("The log of {} was not cleaned up: {}", table.name(), Faults.describe(failure));
      }
    }
  }

  // Writing on would drop the fields of a newer contract, or those that a RESTORE took away.
  private void requireSameDefinition(Snapshot snapshot) {
    if (!schema.equals(snapshot.getSchema())
        || !TableMarks.of(DeltaSnapshot.of(snapshot)).equals(Optional.of(marks))) {
      throw new Refusal(
          "The table's definition has changed, so it is checked against the contract again.");
    }
  }
}
