package dev.lethe.stream;

import dev.lethe.broker.BoundedConsumer;
import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;

/** The consumer of a masking application. It reads no partition that a rival may be reading. */
class MaskerConsumer extends BoundedConsumer {
  private final DuplicateMaskerGuard rivals;

  MaskerConsumer(Map<String, Object> config, DuplicateMaskerGuard rivals) {
    super(config);
    this.rivals = rivals;
  }

  /** Called before Streams hears of the partitions. */
  void gained(Collection<TopicPartition> partitions) {}

  /** Called after Streams has committed what it could. */
  void lost(Collection<TopicPartition> partitions) {}

  @Override
  public void subscribe(Collection<String> topics, ConsumerRebalanceListener streams) {
    super.subscribe(topics, new Listener(streams));
  }

  @Override
  public void subscribe(Pattern topics, ConsumerRebalanceListener streams) {
    super.subscribe(topics, new Listener(streams));
  }

  private final class Listener implements ConsumerRebalanceListener {
    private final ConsumerRebalanceListener streams;

    Listener(ConsumerRebalanceListener streams) {
      this.streams = streams;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      gained(partitions);
      if (!partitions.isEmpty()) {
        rivals.requireNone();
      }
      streams.onPartitionsAssigned(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      try {
        streams.onPartitionsRevoked(partitions);
      } finally {
        lost(partitions);
      }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      try {
        streams.onPartitionsLost(partitions);
      } finally {
        lost(partitions);
      }
    }
  }
}
