package dev.lethe.kafka;

import dev.lethe.broker.BoundedConsumer;
import dev.lethe.fault.Faults;
import dev.lethe.settings.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.CorruptRecordException;

/** Finds out which partition broke a poll of many, where Kafka's failure does not say. */
public final class UnreadablePartitions {
  private UnreadablePartitions() {}

  /** Reads on from each of the consumer's positions alone, and answers those that fail again. */
  public static Map<TopicPartition, RuntimeException> after(
      RuntimeException failure, KafkaConsumer<byte[], byte[]> consumer, Settings settings) {
    Map<TopicPartition, RuntimeException> unreadable = new HashMap<>();
    if (!isAboutRecords(failure)) {
      return unreadable;
    }
    Set<TopicPartition> partitions = new HashSet<>(consumer.assignment());
    partitions.removeAll(consumer.paused());
    consumer
        .endOffsets(partitions)
        .forEach(
            (partition, end) -> {
              try (TopicReader reader = new TopicReader(settings)) {
                reader.first(partition, consumer.position(partition), end);
              } catch (RuntimeException again) {
                if (isAboutRecords(again)) {
                  unreadable.put(partition, again);
                }
              }
            });
    return unreadable;
  }

  private static boolean isAboutRecords(RuntimeException failure) {
    return failure instanceof BoundedConsumer.TooLarge
        || Faults.find(failure, CorruptRecordException.class).isPresent()
        || Faults.find(failure, InvalidRecordException.class).isPresent();
  }
}
