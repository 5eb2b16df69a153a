package dev.lethe.kafka;

import dev.lethe.broker.Clients;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads stretches of topics outside any consumer group. */
public final class TopicReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final KafkaConsumer<byte[], byte[]> consumer;

  public TopicReader(Settings settings) {
    this.consumer =
        new Clients(settings.kafka()).consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10));
  }

  /** Every committed record that a topic now holds. */
  public void readAll(
      TopicAdmin admin, String topic, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    Map<TopicPartition, Long> ends = admin.endOffsets(topic);
    admin
        .startOffsets(topic)
        .forEach(
            (partition, start) ->
                readEach(partition, start, ends.getOrDefault(partition, start), action));
  }

  void readEach(
      TopicPartition partition,
      long from,
      long end,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    read(
        partition,
        from,
        end,
        record -> {
          action.accept(record);
          return true;
        });
  }

  /** The first committed record in a stretch, if there is one. */
  public Optional<ConsumerRecord<byte[], byte[]>> first(
      TopicPartition partition, long from, long end) {
    List<ConsumerRecord<byte[], byte[]>> found = new ArrayList<>();
    read(partition, from, end, record -> !found.add(record));
    return found.stream().findFirst();
  }

  /**
   * Passes on records for as long as the action answers true. The end is told by the position, not
   * by the last record: markers and aborted records leave gaps.
   */
  public void read(
      TopicPartition partition,
      long from,
      long end,
      Predicate<ConsumerRecord<byte[], byte[]>> action) {
    if (from >= end) {
      return;
    }
    consumer.assign(List.of(partition));
    consumer.seek(partition, from);
    long lastProgress = System.nanoTime();
    for (long position = from; position < end; ) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (record.offset() >= end || !action.test(record)) {
          return;
        }
      }
      if (consumer.position(partition) > position) {
        position = consumer.position(partition);
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > PATIENCE.toNanos()) {
        throw new Refusal(
            partition
                + " does not serve offset "
                + position
                + ". Check the broker, and look for a producer's open transaction.");
      }
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
