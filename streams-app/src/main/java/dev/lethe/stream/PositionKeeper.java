package dev.lethe.stream;

import dev.lethe.broker.Clients;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Stores the positions of partitions that no record has moved. Kafka forgets the offsets of a group
 * with no members after a week, and a new partition has none at all.
 */
final class PositionKeeper implements AutoCloseable {
  private final Map<String, Object> config;
  private final Positions positions;
  private @Nullable SharedProducer producer;

  PositionKeeper(Settings settings, Positions positions) {
    this.config =
        new Clients(settings.kafka())
            .properties(
                Map.of(
                    ProducerConfig.MAX_BLOCK_MS_CONFIG,
                    15_000,
                    ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                    15_000),
                Map.of(
                    ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                    positions.application() + "-positions-" + UUID.randomUUID(),
                    ProducerConfig.ACKS_CONFIG,
                    "all",
                    ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                    true));
    this.positions = positions;
  }

  /** False, with nothing stored, if the member's group has rebalanced in the meantime. */
  boolean store(Map<TopicPartition, Long> offsets, ConsumerGroupMetadata member) {
    if (offsets.isEmpty()) {
      return true;
    }
    if (producer == null) {
      producer = new SharedProducer(config, positions);
      producer.initTransactions();
    }
    Map<TopicPartition, OffsetAndMetadata> stored = new HashMap<>();
    offsets.forEach((partition, offset) -> stored.put(partition, new OffsetAndMetadata(offset)));
    producer.beginTransaction();
    try {
      producer.store(stored, member);
    } catch (CommitFailedException rebalanced) {
      producer.abortTransaction();
      return false;
    }
    producer.commitTransaction();
    return true;
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ofSeconds(2));
    }
  }
}
