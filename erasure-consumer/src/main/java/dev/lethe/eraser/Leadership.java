package dev.lethe.eraser;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.settings.Settings;
import dev.lethe.topic.Topics;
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
  private final TopicPartition first;
  private final Settings settings;
  private final StopSignal stop;
  private volatile boolean leading;
  private volatile boolean decided;

  Leadership(Settings settings, StopSignal stop) {
    this.settings = settings;
    this.stop = stop;
    this.first = new TopicPartition(Topics.of(settings).requests(), 0);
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
            Topics.of(settings).eraserGroup(),
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "latest",
            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            CooperativeStickyAssignor.class.getName());
    try (KafkaConsumer<byte[], byte[]> consumer = new Clients(settings.kafka()).consumer(group)) {
      consumer.subscribe(List.of(Topics.of(settings).requests()), this);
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
    if (partitions.contains(first)) {
      leading = true;
    } else if (!decided) {
      LoggerFactory.getLogger(Leadership.class)
          .info("Another eraser is active. This one stands by.");
    }
    decided = true;
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    if (partitions.contains(first)) {
      leading = false;
    }
  }
}
