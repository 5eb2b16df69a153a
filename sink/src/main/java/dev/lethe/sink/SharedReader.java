package dev.lethe.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.UnreadablePartitions;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** One consumer that reads the masked topics of many tables, each into its {@link TableBuffer}. */
final class SharedReader implements ConsumerRebalanceListener {
  private static final long MOST_BYTES = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);

  /**
   * Each change of the topics is a rebalance, so those of tables that start together wait for one.
   */
  private static final Duration SUBSCRIBE_EVERY = Duration.ofSeconds(1);

  private final Settings settings;
  private final Map<String, TableBuffer> buffers;
  private final KafkaConsumer<byte[], byte[]> consumer;

  private SharedReader(
      Settings settings, Map<String, TableBuffer> buffers, KafkaConsumer<byte[], byte[]> consumer) {
    this.settings = settings;
    this.buffers = buffers;
    this.consumer = consumer;
  }

  /** The buffers are by masked topic. */
  static void run(
      Settings settings, String group, Map<String, TableBuffer> buffers, StopSignal stop) {
    Map<String, Object> config =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            group,
            // One table that comes or goes leaves the others their partitions.
            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            CooperativeStickyAssignor.class.getName());
    try (KafkaConsumer<byte[], byte[]> consumer = new Clients(settings.kafka()).consumer(config)) {
      new SharedReader(settings, buffers, consumer).read(stop);
    }
  }

  private void read(StopSignal stop) {
    long subscribed = System.nanoTime() - SUBSCRIBE_EVERY.toNanos();
    try {
      while (!stop.isStopped()) {
        if (System.nanoTime() - subscribed >= SUBSCRIBE_EVERY.toNanos()) {
          subscribe();
          subscribed = System.nanoTime();
        }
        if (consumer.subscription().isEmpty()) {
          stop.pause(Duration.ofMillis(100));
        } else {
          poll();
        }
      }
    } finally {
      onPartitionsRevoked(consumer.assignment());
    }
  }

  private void subscribe() {
    Set<String> open =
        buffers.keySet().stream().filter(topic -> buffer(topic).isOpen()).collect(toSet());
    if (!open.equals(consumer.subscription())) {
      consumer.subscribe(open, this);
    }
  }

  private void poll() {
    boolean tight = buffers.values().stream().mapToLong(TableBuffer::bytes).sum() >= MOST_BYTES;
    buffers.values().forEach(buffer -> buffer.steer(consumer, tight));
    try {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
      buffers.values().forEach(buffer -> buffer.put(records, consumer::position));
    } catch (OffsetOutOfRangeException gap) {
      for (TopicPartition partition : gap.partitions()) {
        TableBuffer buffer = buffer(partition.topic());
        buffer.fail(buffer.table().offsetsGone(partition.topic()));
      }
    } catch (TopicAuthorizationException denied) {
      denied.unauthorizedTopics().forEach(topic -> buffer(topic).fail(denied));
      subscribe();
    } catch (RuntimeException failure) {
      UnreadablePartitions.after(failure, consumer, settings)
          .forEach((partition, cause) -> buffer(partition.topic()).fail(cause));
      throw failure;
    }
  }

  private TableBuffer buffer(String topic) {
    return requireNonNull(buffers.get(topic));
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    partitions.forEach(partition -> buffer(partition.topic()).lose(partition));
  }

  // Kafka wants a position even for a partition that is paused. The real one comes from the table.
  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    for (TopicPartition partition : partitions) {
      consumer.seek(partition, 0);
      buffer(partition.topic()).gain(partition);
    }
  }
}
