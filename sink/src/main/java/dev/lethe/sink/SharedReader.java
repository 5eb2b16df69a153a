package dev.lethe.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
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
  private final Map<String, TableBuffer> trays;
  private final Map<String, StreamedTable> tables;
  private final KafkaConsumer<byte[], byte[]> consumer;

  private SharedReader(
      Settings settings,
      Map<StreamedTable, TableBuffer> trays,
      KafkaConsumer<byte[], byte[]> consumer) {
    this.settings = settings;
    this.tables =
        trays.keySet().stream().collect(toMap(StreamedTable::maskedTopic, table -> table));
    this.trays = trays.keySet().stream().collect(toMap(StreamedTable::maskedTopic, trays::get));
    this.consumer = consumer;
  }

  static void run(
      Settings settings, String group, Map<StreamedTable, TableBuffer> trays, StopSignal stop) {
    Map<String, Object> config =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            group,
            // One table that comes or goes leaves the others their partitions.
            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            CooperativeStickyAssignor.class.getName());
    try (KafkaConsumer<byte[], byte[]> consumer = new Clients(settings.kafka()).consumer(config)) {
      new SharedReader(settings, trays, consumer).read(stop);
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
        trays.keySet().stream().filter(topic -> tray(topic).isOpen()).collect(toSet());
    if (!open.equals(consumer.subscription())) {
      consumer.subscribe(open, this);
    }
  }

  private void poll() {
    boolean tight = trays.values().stream().mapToLong(TableBuffer::bytes).sum() >= MOST_BYTES;
    trays.values().forEach(tray -> tray.steer(consumer, tight));
    try {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
      trays.values().forEach(tray -> tray.put(records, consumer::position));
    } catch (OffsetOutOfRangeException gap) {
      gap.partitions()
          .forEach(
              partition ->
                  tray(partition.topic())
                      .fail(BatchBuilder.gap(requireNonNull(tables.get(partition.topic())))));
    } catch (TopicAuthorizationException denied) {
      denied.unauthorizedTopics().forEach(topic -> tray(topic).fail(denied));
      subscribe();
    } catch (RuntimeException failure) {
      UnreadablePartitions.after(failure, consumer, settings)
          .forEach((partition, cause) -> tray(partition.topic()).fail(cause));
      throw failure;
    }
  }

  private TableBuffer tray(String topic) {
    return requireNonNull(trays.get(topic));
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    partitions.forEach(partition -> tray(partition.topic()).lose(partition));
  }

  // Kafka wants a position even for a partition that is paused. The real one comes from the table.
  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    for (TopicPartition partition : partitions) {
      consumer.seek(partition, 0);
      tray(partition.topic()).gain(partition);
    }
  }
}
