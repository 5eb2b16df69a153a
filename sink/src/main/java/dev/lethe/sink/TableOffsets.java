package dev.lethe.sink;

import com.google.common.collect.Maps;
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
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.kafka.common.TopicPartition;

/** Where a table stands on its masked topic. It commits each offset with the rows before it. */
public final class TableOffsets {
  private record Landed(Instant at, long offset) {}

  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private final StreamedTable table;
  private final TopicAdmin topics;
  private final String topicId;

  public TableOffsets(StreamedTable table, TopicAdmin topics, String topicId) {
    this.table = table;
    this.topics = topics;
    this.topicId = topicId;
  }

  public static Optional<Long> stored(Snapshot snapshot, String topicId, TopicPartition partition) {
    return Append.progress(snapshot, name(topicId, partition));
  }

  public Optional<Long> stored(Snapshot snapshot, TopicPartition partition) {
    return stored(snapshot, topicId, partition);
  }

  /** From 0 where there is none, and not from what the topic still has: that may be past a gap. */
  public Map<TopicPartition, Long> next(Snapshot snapshot, Collection<TopicPartition> partitions) {
    return Maps.toMap(partitions, partition -> stored(snapshot, partition).orElse(0L));
  }

  /** The offsets under the names by which a commit stores them. */
  public Map<String, Long> asProgress(Map<TopicPartition, Long> offsets) {
    Map<String, Long> progress = new HashMap<>();
    offsets.forEach((partition, offset) -> progress.put(name(topicId, partition), offset));
    return progress;
  }

  // A topic that is made again has another id, and so starts afresh.
  private static String name(String topicId, TopicPartition partition) {
    return "lethe/1/" + topicId + "/" + partition.partition();
  }

  /**
   * Where each partition stood, as far as can be told, whose offset the table has lost, as it does
   * under {@code delta.setTransactionRetentionDuration}. Starting it over would double its rows.
   */
  public Map<TopicPartition, Long> vanished(
      Snapshot snapshot, Collection<TopicPartition> partitions) {
    List<TopicPartition> absent =
        partitions.stream().filter(partition -> stored(snapshot, partition).isEmpty()).toList();
    Map<TopicPartition, Long> stood = new HashMap<>();
    if (absent.isEmpty()) {
      return stood;
    }
    Map<Integer, Landed> newest = newestRows(snapshot);
    for (TopicPartition partition : absent) {
      Landed row = newest.get(partition.partition());
      if (row != null && cameFrom(partition, row)) {
        stood.put(partition, row.offset() + 1);
      }
    }
    // The rows may have been deleted since. Kafka's copy of the offset is never ahead of the
    // table's.
    if (!stood.isEmpty()
        || snapshot.getTableProperties().containsKey("delta.setTransactionRetentionDuration")) {
      Map<TopicPartition, Long> copies = topics.committed(table.sinkGroup());
      for (TopicPartition partition : absent) {
        long copy = copies.getOrDefault(partition, 0L);
        if (copy > 0) {
          stood.merge(partition, copy, Math::max);
        }
      }
    }
    return stood;
  }

  public void requireNoneVanished(Snapshot snapshot, Collection<TopicPartition> partitions) {
    Set<TopicPartition> vanished = vanished(snapshot, partitions).keySet();
    if (!vanished.isEmpty()) {
      throw table.gap(
          "The table has landed records of "
              + vanished.iterator().next()
              + ", and its log has lost the offset. Unset"
              + " delta.setTransactionRetentionDuration, which does that");
    }
  }

  // The first release stored no offsets when it accepted a new topic, so a row may be the old
  // one's.
  private boolean cameFrom(TopicPartition partition, Landed row) {
    if (row.offset() < topics.startOffsets(partition.topic()).getOrDefault(partition, 0L)) {
      return true;
    }
    long end = topics.endOffsets(partition.topic()).getOrDefault(partition, 0L);
    try (TopicReader reader = new TopicReader(table.settings())) {
      return reader
          .first(partition, row.offset(), Math.min(row.offset() + 1, end))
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
    for (TableScan.DataFile file : TableScan.files(snapshot)) {
      scan.read(
          file,
          row -> {
            if (row.get(Schema.PARTITION) instanceof Integer partition
                && row.get(Schema.OFFSET) instanceof Long offset
                && row.get(Schema.INGESTED_AT) instanceof Instant at) {
              newest.merge(partition, new Landed(at, offset), later);
            }
          });
    }
    return newest;
  }
}
