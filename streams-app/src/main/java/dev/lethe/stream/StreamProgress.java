package dev.lethe.stream;

import dev.lethe.delta.LakeTable;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.sink.TableOffsets;
import dev.lethe.subject.Deployment;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Tells, from outside the stream, when what was produced has reached its table. */
public final class StreamProgress {
  private StreamProgress() {}

  /** Waits until every record that the raw topic holds now is landed, rejected or suppressed. */
  public static boolean await(Deployment deployment, String table, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    LakeTable lakeTable = LakeTable.of(deployment, deployment.table(table).contract());
    String masked = Topics.of(deployment.settings()).masked(table);
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      Function<TopicPartition, Optional<Long>> maskedUpTo =
          partition ->
              Optional.ofNullable(
                  topics.committed(topics.names().client("mask-" + table)).get(partition));
      Function<TopicPartition, Optional<Long>> landedUpTo =
          partition ->
              lakeTable
                  .latest()
                  .flatMap(snapshot -> TableOffsets.stored(snapshot, topics.id(masked), partition));
      return drained(topics, reader, deployment.rawTopic(table), maskedUpTo, deadline)
          && drained(topics, reader, masked, landedUpTo, deadline);
    }
  }

  // A position may rest short of the end for good, with only markers and aborted records between.
  private static boolean drained(
      TopicAdmin topics,
      TopicReader reader,
      String topic,
      Function<TopicPartition, Optional<Long>> position,
      long deadline) {
    if (!topics.exists(topic)) {
      return false;
    }
    Map<TopicPartition, Long> starts = topics.startOffsets(topic);
    StopSignal waiting = new StopSignal();
    for (Map.Entry<TopicPartition, Long> end : topics.endOffsets(topic).entrySet()) {
      TopicPartition partition = end.getKey();
      long start = starts.getOrDefault(partition, 0L);
      while (reader
          .first(
              partition, Math.max(start, position.apply(partition).orElse(start)), end.getValue())
          .isPresent()) {
        if (System.nanoTime() > deadline || !waiting.pause(Duration.ofMillis(150))) {
          return false;
        }
      }
    }
    return true;
  }
}
