package dev.lethe.eraser;

import dev.lethe.fault.StopSignal;
import dev.lethe.settings.Settings;
import dev.lethe.topics.Clients;
import dev.lethe.topics.TopicAdmin;
import dev.lethe.topics.Topics;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/**
 * Picks the active eraser: the one that Kafka gives partition 0 of the requests. This only avoids
 * contention. Safety comes from the epochs in the ledger.
 */
final class Leadership implements ConsumerRebalanceListener {
  private static final TopicPartition FIRST = new TopicPartition(Topics.REQUESTS, 0);

  private final Settings settings;
  private final StopSignal stop;
  private volatile boolean leading;
  private volatile boolean decided;

  Leadership(Settings settings, StopSignal stop) {
    this.settings = settings;
    this.stop = stop;
  }

  boolean isLeading() {
    return leading;
  }

  boolean isDecided() {
    return decided;
  }

  void run() {
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      topics.ensureRequests();
    }
    Map<String, Object> group =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            Topics.ERASER_GROUP,
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "latest",
            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            CooperativeStickyAssignor.class.getName());
    try (KafkaConsumer<byte[], byte[]> consumer = new Clients(settings).consumer(group)) {
      consumer.subscribe(List.of(Topics.REQUESTS), this);
      while (!stop.isStopped()) {
        consumer.pause(consumer.assignment());
        consumer.poll(Duration.ofMillis(200));
      }
    } finally {
      leading = false;
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    if (partitions.contains(FIRST)) {
      leading = true;
    } else if (!decided) {
      LoggerFactory.getLogger(Leadership.class)
          .info("Another eraser is active. This one stands by.");
    }
    decided = true;
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    if (partitions.contains(FIRST)) {
      leading = false;
    }
  }
}
