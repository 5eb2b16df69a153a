package dev.lethe.topics;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Refusal;
import dev.lethe.subject.Estate;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Keeps one index for the whole process in step with the suppressions topic. */
public final class SuppressionFeed implements AutoCloseable {
  private final TopicPartition partition;
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final SuppressionIndex index;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Clock clock;
  private volatile long position;
  private volatile Instant readAt = Instant.EPOCH;

  public SuppressionFeed(Estate estate, Clock clock) {
    this.index = new SuppressionIndex(estate.keys().suppression(), clock);
    this.consumer =
        new Clients(estate.settings())
            .consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10));
    this.clock = clock;
    this.partition = new TopicPartition(Topics.of(estate.settings()).suppressions(), 0);
    consumer.assign(List.of(partition));
  }

  public SuppressionIndex index() {
    return index;
  }

  /** The offset up to which the index is complete. */
  public long position() {
    return position;
  }

  /** Reads all that the topic holds now. It throws rather than return with less. */
  public synchronized void readToEnd() {
    Instant began = clock.instant();
    long end = consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
    if (end < position) {
      throw lost(position);
    }
    if (end > position) {
      consumer.seek(partition, position);
    }
    long lastProgress = System.nanoTime();
    while (position < end) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
        index.add(Suppression.decode(requireNonNullElse(record.value(), new byte[0])));
        lastProgress = System.nanoTime();
      }
      position = consumer.position(partition);
      if (System.nanoTime() - lastProgress > PATIENCE.toNanos()) {
        throw new Refusal(partition.topic() + " cannot be read to its end. Check the broker.");
      }
    }
    readAt = began;
  }

  /** Makes sure of every lift that was published before a record of this time was produced. */
  public void readLiftsBefore(Instant produced) {
    if (produced.isAfter(readAt.minus(CLOCK_SKEW))) {
      readToEnd();
    }
  }

  /** Reads at least up to an offset that a table's fence names. */
  public void readTo(long offset) {
    if (position < offset) {
      readToEnd();
    }
    if (position < offset) {
      throw lost(offset);
    }
  }

  private Refusal lost(long offset) {
    return new Refusal(
        partition.topic()
            + " ends before offset "
            + offset
            + ", which it once had, so erased people could return. Restore the topic; see 'A table"
            + " has stopped' in docs/operations.md.");
  }

  @Override
  public synchronized void close() {
    consumer.close();
  }
}
