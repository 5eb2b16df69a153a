package dev.lethe.sink;

import dev.lethe.delta.Append;
import dev.lethe.delta.TableScan;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells a partition that a table has never landed from one whose offset it has lost, as it does
 * under {@code delta.setTransactionRetentionDuration}. Starting that one over would double its
 * rows.
 */
public final class VanishedOffsets {
  private record Landed(Instant at, long offset) {}

  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private VanishedOffsets() {}

  /**
   * For each of these partitions whose offset has vanished, where it stood as far as can be told.
   */
  public static Map<TopicPartition, Long> find(
      StreamedTable table,
      TopicAdmin topics,
      String topicId,
      Snapshot snapshot,
      Collection<TopicPartition> partitions) {
    List<TopicPartition> absent =
        partitions.stream()
            .filter(
                partition ->
                    Append.progress(snapshot, StreamedTable.progressName(topicId, partition))
                        .isEmpty())
            .toList();
    Map<TopicPartition, Long> stood = new HashMap<>();
    if (absent.isEmpty()) {
      return stood;
    }
    Map<Integer, Landed> newest = newestRows(snapshot);
    for (TopicPartition partition : absent) {
      Landed row = newest.get(partition.partition());
      if (row != null && cameFrom(partition, row, table, topics)) {
        stood.put(partition, row.offset() + 1);
      }
    }
    // The rows may have been deleted since. Kafka's copy of the offset is never ahead of the
    // table's.
    if (!stood.isEmpty()
        || snapshot.getTableProperties().containsKey("delta.setTransactionRetentionDuration")) {
      topics
          .committed(table.sinkGroup())
          .forEach(
              (partition, offset) -> {
                if (absent.contains(partition) && offset > 0) {
                  stood.merge(partition, offset, Math::max);
                }
              });
    }
    return stood;
  }

  public static void requireNone(
      StreamedTable table,
      TopicAdmin topics,
      String topicId,
      Snapshot snapshot,
      Collection<TopicPartition> partitions) {
    find(table, topics, topicId, snapshot, partitions).keySet().stream()
        .findFirst()
        .ifPresent(
            partition -> {
              throw table.gap(
                  "The table has landed records of "
                      + partition
                      + ", and its log has lost the offset. Unset"
                      + " delta.setTransactionRetentionDuration, which does that");
            });
  }

  // The first release stored no offsets when it accepted a new topic, so a row may be the old
  // one's.
  private static boolean cameFrom(
      TopicPartition partition, Landed row, StreamedTable table, TopicAdmin topics) {
    if (row.offset() < topics.startOffsets(partition.topic()).getOrDefault(partition, 0L)) {
      return true;
    }
    long end =
        Math.min(
            row.offset() + 1, topics.endOffsets(partition.topic()).getOrDefault(partition, 0L));
    try (TopicReader reader = new TopicReader(table.deployment().settings())) {
      return reader
          .first(partition, row.offset(), end)
          .filter(record -> record.timestamp() <= row.at().plus(CLOCK_SKEW).toEpochMilli())
          .isPresent();
    }
  }

  private static Map<Integer, Landed> newestRows(Snapshot snapshot) {
    Map<Integer, Landed> newest = new HashMap<>();
    TableScan scan =
        new TableScan(snapshot, List.of(Schema.PARTITION, Schema.OFFSET, Schema.INGESTED_AT));
    BinaryOperator<Landed> later =
        BinaryOperator.maxBy(Comparator.comparing(Landed::at).thenComparingLong(Landed::offset));
    TableScan.files(snapshot)
        .forEach(
            file ->
                scan.read(
                    file,
                    row -> {
                      if (row.get(Schema.PARTITION) instanceof Integer partition
                          && row.get(Schema.OFFSET) instanceof Long offset
                          && row.get(Schema.INGESTED_AT) instanceof Instant at) {
                        newest.merge(partition, new Landed(at, offset), later);
                      }
                    }));
    return newest;
  }
}
