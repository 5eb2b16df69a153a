package dev.lethe.sink;

import dev.lethe.fault.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** The batch that a sink is filling for one table, and the way from there to a commit. */
final class BatchBuilder {
  /** An idle partition's offset is stored again this often, so that no table lets it expire. */
  private static final Duration REFRESH_EVERY = Duration.ofHours(1);

  private static final long MOST_BYTES = 16 << 20;
  private static final long MOST_KEYED_BYTES = 256 << 20;

  private static final int FLOOD = 20_000;
  private static final Duration LULL = Duration.ofMillis(500);

  private final StreamedTable table;
  private final BatchCommitter landing;
  private final long mostBytes;
  private long lastCommitNanos;
  private long lastArrival;
  private Batch batch = new Batch(Map.of(), Map.of());
  private Instant nextRefresh = Instant.MIN;

  BatchBuilder(StreamedTable table, BatchCommitter landing) {
    this.table = table;
    this.landing = landing;
    // Each upsert writes stored rows again, so behind a backlog its batches are as large as the
    // heap allows.
    this.mostBytes =
        table.isKeyed()
            ? Math.max(
                MOST_BYTES,
                Math.min(
                    MOST_KEYED_BYTES,
                    Runtime.getRuntime().maxMemory()
                        / 8
                        / Math.max(1, table.deployment().settings().streams().size())))
            : MOST_BYTES;
  }

  /**
   * Drops the batch, and answers where the table's own offsets say to read these partitions from.
   */
  Map<TopicPartition, Long> rewind(Set<TopicPartition> partitions) {
    Map<TopicPartition, Optional<Long>> stored = landing.offsets(partitions);
    // From 0, and not from what the topic still has: a gap at the start is a gap too.
    Map<TopicPartition, Long> from = new HashMap<>();
    stored.forEach((partition, offset) -> from.put(partition, offset.orElse(0L)));
    batch = new Batch(stored, from);
    nextRefresh = Instant.MIN;
    return from;
  }

  void drop() {
    batch = new Batch(Map.of(), Map.of());
  }

  void add(ConsumerRecord<byte[], byte[]> record) {
    if (table.isKeyed()) {
      lastArrival = System.nanoTime();
    }
    Header deletedKey = table.isKeyed() ? record.headers().lastHeader(RowKey.HEADER) : null;
    byte[] value =
        record.value() == null && deletedKey != null ? deletedKey.value() : record.value();
    Header movedTo =
        record.value() == null && table.isChangeData()
            ? record.headers().lastHeader(RowKey.MOVED_HEADER)
            : null;
    if (value != null && movedTo != null) {
      landing.addMove(
          batch, new Packed(value, record.partition(), record.offset()), movedTo.value());
    } else if (value != null) {
      landing.add(
          batch, new Packed(value, record.partition(), record.offset()), record.value() == null);
    }
  }

  /** For a sink among many, whose buffers would otherwise add up. */
  void releaseBuffers() {
    // A batch that stays empty passes none on.
    batch = batch.next(Map.of());
  }

  boolean isDue(boolean behind) {
    // An upsert can catch up with its masker between two polls, though a backlog is still coming
    // through.
    boolean flooded =
        table.isKeyed()
            && batch.size() >= FLOOD
            && System.nanoTime() - lastArrival < LULL.toNanos();
    return batch.isDue(behind || flooded, mostBytes, lastCommitNanos);
  }

  /**
   * False if the batch was not committed, and must be read again. The offsets of a commit are
   * passed on for lag monitors only: the table's are the ones that count.
   */
  boolean flush(
      ToLongFunction<TopicPartition> position,
      Consumer<Map<TopicPartition, OffsetAndMetadata>> landed) {
    boolean refresh = Instant.now().isAfter(nextRefresh);
    Map<TopicPartition, Long> ends = batch.ends(position, refresh);
    if (!ends.isEmpty()) {
      long began = System.nanoTime();
      if (!landing.land(batch, ends)) {
        return false;
      }
      lastCommitNanos = System.nanoTime() - began;
      nextRefresh = refresh ? Instant.now().plus(REFRESH_EVERY) : nextRefresh;
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      ends.forEach((partition, end) -> offsets.put(partition, new OffsetAndMetadata(end)));
      landed.accept(offsets);
    }
    batch = batch.next(ends);
    return true;
  }

  static Refusal gap(StreamedTable table) {
    return table.gap(table.maskedTopic() + " no longer has the offsets that the table needs next");
  }
}
