package dev.lethe.stream;

import static java.util.Objects.requireNonNull;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableOffsets;
import dev.lethe.table.TableMarks;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Checks where a table's stream stands on its topics, as its apps do and from outside them. */
public final class StreamPosition {
  /** Longer than a sink's batch, and than the first MERGE of a keeper that is warm. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private StreamPosition() {}

  /** The raw partitions that were never read, with their first offsets. Refuses any gap. */
  public static Map<TopicPartition, Long> newPartitions(
      StreamedTable table, TopicAdmin topics, Map<TopicPartition, Long> committed) {
    boolean hasOutput =
        topics.endOffsets(table.maskedTopic()).values().stream().anyMatch(end -> end > 0);
    Map<TopicPartition, Long> ends = topics.endOffsets(table.rawTopic());
    Map<TopicPartition, Long> fresh = new HashMap<>();
    for (Map.Entry<TopicPartition, Long> start : topics.startOffsets(table.rawTopic()).entrySet()) {
      TopicPartition partition = start.getKey();
      Long offset = committed.get(partition);
      if (offset == null) {
        fresh.put(partition, start.getValue());
      } else if (offset < start.getValue()) {
        throw table.gap(
            "The retention of "
                + partition
                + " has passed offset "
                + offset
                + ", which was not yet masked");
      } else if (offset > ends.getOrDefault(partition, offset)) {
        throw table.gap(
            partition + " now ends before offset " + offset + ", which was already masked");
      }
    }
    if (hasOutput && fresh.size() == ends.size()) {
      throw table.gap("Kafka no longer has the offsets of the group " + table.maskerGroup());
    }
    return fresh;
  }

  /** Refuses a table that has stopped. It changes nothing, and passes one that never started. */
  public static void requireMoving(StreamedTable table, TopicAdmin topics, TopicReader reader) {
    LakeTable lakeTable = table.definition().table();
    TableMarks marks = streamedMarks(lakeTable).orElse(null);
    if (marks == null) {
      return;
    }
    table.requireSameTopics(marks, topics);
    newPartitions(table, topics, topics.committed(table.maskerGroup()));
    TableOffsets offsets = new TableOffsets(table, topics, requireNonNull(marks.maskedTopicId()));
    List<TopicPartition> masked = topics.partitions(table.maskedTopic());
    offsets.requireNoneVanished(lakeTable.require(), masked);
    requireMoving(
        table, table.rawTopic(), () -> topics.committed(table.maskerGroup()), topics, reader);
    // An eraser has asked the sink to wait.
    if (!FenceMark.pauses(lakeTable.require(), Instant.now())) {
      requireMoving(
          table,
          table.maskedTopic(),
          () -> offsets.next(lakeTable.require(), masked),
          topics,
          reader);
    }
  }

  /** Empty for a table into which no stream has started. */
  static Optional<TableMarks> streamedMarks(LakeTable table) {
    return table
        .latest()
        .map(DeltaSnapshot::of)
        .flatMap(TableMarks::of)
        .filter(TableMarks::streamed);
  }

  private static void requireMoving(
      StreamedTable table,
      String topic,
      Supplier<Map<TopicPartition, Long>> positions,
      TopicAdmin topics,
      TopicReader reader) {
    boolean ofSink = topic.equals(table.maskedTopic());
    Map<TopicPartition, Long> before = positions.get();
    Map<TopicPartition, Long> ends = topics.endOffsets(topic);
    boolean isRead =
        topics.hasMembers(ofSink ? table.sinkGroup() : table.maskerGroup())
            || isReadByShared(topics, ofSink ? "sink" : "mask", topic);
    Instant deadline = Instant.now().plus(isRead ? PATIENCE : Duration.ZERO);
    for (Map.Entry<TopicPartition, Long> first : topics.startOffsets(topic).entrySet()) {
      TopicPartition partition = first.getKey();
      long start = first.getValue();
      long position = before.getOrDefault(partition, start);
      long end = ends.getOrDefault(partition, position);
      if (position < start || position > end) {
        throw table.offsetsGone(partition.toString());
      }
      if (reader.first(partition, position, end).isPresent()
          && !Retry.until(
              Duration.between(Instant.now(), deadline),
              Duration.ofMillis(250),
              () -> positions.get().getOrDefault(partition, start) != position)) {
        throw new Refusal(
            "It has stopped: records wait at offset "
                + position
                + " of "
                + partition
                + ", and nothing takes them. Start 'lethe "
                + (table.isKeyed() && ofSink ? "keeper" : "stream")
                + "' or, if it runs, see its log for the cause.");
      }
    }
  }

  /** Whether a group that does one job for several tables may be reading a topic. */
  static boolean isReadByShared(TopicAdmin topics, String job, String topic) {
    return topics.groups().running(topics.names().shared(job)).stream()
        .anyMatch(group -> group.mayRead(Set.of(topic)));
  }
}
