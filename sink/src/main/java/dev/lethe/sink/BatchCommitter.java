package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import dev.lethe.change.ChangeColumns;
import dev.lethe.delta.Append;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LogUpkeep;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.SuppressionFeed;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Schema;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructType;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Commits batches to one table: each record once, and nobody who was erased before the commit. */
final class BatchCommitter {
  private static final Duration PAUSE_POLL = Duration.ofMillis(100);
  private static final Duration LOG_UPKEEP_EVERY = Duration.ofHours(1);

  private final StreamedTable streamed;
  private final Clock clock;
  private final TopicAdmin topics;
  private final SuppressionFeed suppressions;
  private final StopSignal stop;
  private final TableWriter writer;
  private final Consumer<Sink.Step> observer;
  private final TableDefinition definition;
  private final ErasedRowFilter suppressor;
  private final Unpacker unpacker;
  private final @Nullable Packer packer;
  private final TableMarks marks;
  private final StructType schema;
  private final String topicId;
  private final RowFilterFactory suppressors;
  private int replaced;
  private Instant nextLogUpkeep = Instant.MIN;

  BatchCommitter(
      StreamedTable streamed,
      TableWriter writer,
      Clock clock,
      TopicAdmin topics,
      SchemaRegistry registry,
      RowFilterFactory suppressors,
      StopSignal stop,
      Consumer<Sink.Step> observer) {
    this.streamed = streamed;
    this.clock = clock;
    this.topics = topics;
    this.suppressors = suppressors;
    this.suppressions = suppressors.feed();
    this.stop = stop;
    this.writer = writer;
    this.observer = observer;
    this.marks = streamed.prepare(topics);
    this.definition = streamed.definition();
    this.schema = definition.table().require().getSchema();
    this.topicId = requireNonNull(marks.maskedTopicId());
    this.suppressor = suppressors.forTable(streamed);
    this.unpacker = new Unpacker(streamed, registry);
    this.packer =
        Packer.of(streamed, definition.table().require(), registry, suppressor).orElse(null);
  }

  void add(Batch batch, Packed record, boolean deleted) {
    boolean packs = packer != null && packer.takes(record.value());
    if (streamed.lastOneCounts()) {
      batch.add(new Packed(record.value(), record.partition(), record.offset(), deleted), !packs);
    } else if (packs) {
      batch.add(record, false);
    } else {
      batch.add(unpacker.unpack(record, deleted), record.value().length);
    }
  }

  /** Adds the deletion of a row that has got another key. */
  void addMove(Batch batch, Packed record, byte[] newKey) {
    Change deletion = unpacker.unpack(record, true);
    Change successor =
        unpacker.unpack(new Packed(newKey, record.partition(), record.offset()), true);
    deletion.row().put(ChangeColumns.MOVED_TO, streamed.key().alone(successor.row()));
    batch.add(deletion, record.value().length);
  }

  Map<TopicPartition, Optional<Long>> offsets(Set<TopicPartition> partitions) {
    Snapshot snapshot = definition.table().require();
    VanishedOffsets.requireNone(streamed, topics, topicId, snapshot, partitions);
    return partitions.stream()
        .collect(
            Collectors.toMap(partition -> partition, partition -> offset(snapshot, partition)));
  }

  /** Whether an eraser has asked the table's sinks to wait. */
  boolean isPaused() {
    return FenceMark.pauses(definition.table().require(), clock.instant());
  }

  /** False if the batch was not committed, and must be read again from the table's offsets. */
  boolean land(Batch batch, Map<TopicPartition, Long> ends) {
    while (true) {
      Snapshot snapshot = definition.table().require();
      requireSameDefinition(snapshot);
      if (!ends.keySet().stream()
          .allMatch(partition -> batch.follows(partition, offset(snapshot, partition)))) {
        return false;
      }
      Optional<FenceMark> fence = FenceMark.of(snapshot);
      boolean paused = FenceMark.pauses(snapshot, clock.instant());
      if (!paused && commit(snapshot, fence, batch, ends)) {
        return true;
      }
      // After a lost race the wait is random, so that rivals do not keep meeting.
      if (!stop.pause(
          paused ? PAUSE_POLL : Duration.ofMillis(ThreadLocalRandom.current().nextInt(50)))) {
        return false;
      }
    }
  }

  private boolean commit(
      Snapshot snapshot, Optional<FenceMark> fence, Batch batch, Map<TopicPartition, Long> ends) {
    // After the snapshot, and to the end: a RESTORE can take the fence back, but not the topic.
    suppressions.readToEnd();
    fence.ifPresent(found -> suppressions.readTo(found.suppressions()));
    long began = System.nanoTime();
    Instant now = clock.instant();
    Map<String, Long> progress = new HashMap<>();
    ends.forEach(
        (partition, end) -> progress.put(StreamedTable.progressName(topicId, partition), end));
    try (Packer.Pages pages = packer == null || streamed.isKeyed() ? null : packer.pages(now)) {
      LongAdder suppressed = new LongAdder();
      List<Change> changes = filter(batch, pages, now, suppressed);
      observer.accept(Sink.Step.FILTERED);
      if (pages == null) {
        writer.commit(definition, snapshot, changes, progress);
      } else {
        Append append = TableWriter.append(definition, snapshot, changes);
        pages.addTo(append);
        append.commit(progress);
      }
      streamed.suppressed.add(suppressed.sum());
      streamed.landed.add(changes.size() + (pages == null ? replaced : pages.rows()));
    } catch (CommitConflict conflict) {
      return false;
    }
    streamed.commits.increment();
    streamed.commitNanos.add(System.nanoTime() - began);
    observer.accept(Sink.Step.COMMITTED);
    keepLog();
    return true;
  }

  private void keepLog() {
    Instant now = clock.instant();
    if (now.isAfter(nextLogUpkeep)) {
      nextLogUpkeep = now.plus(LOG_UPKEEP_EVERY);
      try {
        if (!marks.adopted() && !suppressors.isHeld(streamed)) {
          LogUpkeep.run(definition.table(), now);
        }
      } catch (RuntimeException failure) {
        LoggerFactory.getLogger(BatchCommitter.class)
            .warn(
                "The log of {} was not cleaned up: {}", streamed.name(), Faults.describe(failure));
      }
    }
  }

  /** Puts into the pages what can go there, and answers the rest as it may be written. */
  private List<Change> filter(
      Batch batch, Packer.@Nullable Pages pages, Instant now, LongAdder suppressed) {
    List<Change> changes = new ArrayList<>();
    batch.items().forEach(change -> suppressor.filter(change, suppressed).ifPresent(changes::add));
    if (pages == null) {
      changes.addAll(lastOfEachKey(batch, suppressed));
    } else {
      batch
          .packed()
          .forEach(
              record -> {
                if (!pages.add(record)) {
                  suppressor
                      .filter(unpacker.unpack(record, false), suppressed)
                      .ifPresent(changes::add);
                }
              });
    }
    changes.forEach(change -> change.row().put(Schema.INGESTED_AT, now));
    return changes;
  }

  private Collection<Change> lastOfEachKey(Batch batch, LongAdder suppressed) {
    Map<Object, Change> last = new LinkedHashMap<>();
    replaced = 0;
    batch
        .packed()
        .forEach(
            record ->
                (packer == null ? Optional.<Change>empty() : packer.row(record))
                    .or(
                        () ->
                            suppressor.filter(
                                unpacker.unpack(record, record.deleted()), suppressed))
                    .ifPresent(
                        change -> {
                          List<@Nullable Object> key = streamed.key().of(change.row());
                          // A record from before the table had a key may lack one. It replaces
                          // nothing.
                          replaced +=
                              last.put(key.contains(null) ? new Object() : key, change) == null
                                  ? 0
                                  : 1;
                        }));
    return last.values();
  }

  // Writing on would drop the fields of a newer contract, or those that a RESTORE took away.
  private void requireSameDefinition(Snapshot snapshot) {
    if (!schema.equals(snapshot.getSchema())
        || !TableMarks.of(DeltaSnapshot.of(snapshot)).equals(Optional.of(marks))) {
      throw new Refusal(
          "The table's definition has changed, so it is checked against the contract again.");
    }
  }

  private Optional<Long> offset(Snapshot snapshot, TopicPartition partition) {
    return Append.progress(snapshot, StreamedTable.progressName(topicId, partition));
  }
}
