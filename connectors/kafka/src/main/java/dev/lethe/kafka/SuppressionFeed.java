package dev.lethe.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.broker.Clients;
import dev.lethe.fault.Refusal;
import dev.lethe.subject.Deployment;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/**
 * Keeps one index for the whole process in step with the suppressions topic. The index gets no
 * lifts: the topic's records are not signed, so only the ledger says who has come back.
 */
public final class SuppressionFeed implements AutoCloseable {
  private final TopicPartition partition;
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final SuppressionIndex index;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final String key;
  private final LongSummaryStatistics passed = new LongSummaryStatistics();
  private long reported;
  private long firstUnderAnotherKey = -1;
  private volatile long position;

  public SuppressionFeed(Deployment deployment, Clock clock) {
    this.index = new SuppressionIndex(deployment.keys().suppression(), clock);
    this.consumer =
        new Clients(deployment.settings().kafka())
            .consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10));
    this.key = deployment.keys().suppression().fingerprint();
    this.partition = new TopicPartition(Topics.of(deployment.settings()).suppressions(), 0);
    consumer.assign(List.of(partition));
  }

  public SuppressionIndex index() {
    return index;
  }

  /** Reads all that the topic holds now. It throws rather than return with less. */
  public synchronized void readToEnd() {
    long end = consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
    if (end < position) {
      throw lost(position);
    }
    if (end > position) {
      consumer.seek(partition, position);
    }
    long lastProgress = System.nanoTime();
    while (position < end) {
      for (ConsumerRecord<byte[], byte[]> record : poll()) {
        take(record);
        position = record.offset() + 1;
        lastProgress = System.nanoTime();
      }
      position = consumer.position(partition);
      if (System.nanoTime() - lastProgress > PATIENCE.toNanos()) {
        throw new Refusal(partition.topic() + " cannot be read to its end. Check the broker.");
      }
    }
    if (firstUnderAnotherKey >= 0 && index.isEmpty()) {
      throw new Refusal(
          "The suppressions were written under another suppression key, from offset "
              + firstUnderAnotherKey
              + " of "
              + partition.topic()
              + " on, so nobody would be recognised. Restore suppression.key from your backup. If"
              + " nobody has been erased yet, delete the topic instead.");
    }
    if (passed.getCount() > reported) {
      reported = passed.getCount();
      LoggerFactory.getLogger(SuppressionFeed.class).warn("{}", passedOver().orElseThrow());
    }
  }

  private ConsumerRecords<byte[], byte[]> poll() {
    try {
      return consumer.poll(Duration.ofMillis(100));
    } catch (OffsetOutOfRangeException truncated) {
      throw new Refusal(
          partition.topic()
              + " no longer has offset "
              + position
              + ", so erased people could return. Restore the topic; see 'A table has stopped' in"
              + " docs/operations.md.");
    }
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    byte[] value = requireNonNullElse(record.value(), new byte[0]);
    Optional<Suppression> read = Suppression.tryDecode(value);
    if (read.isEmpty() && Suppression.isOfANewerFormat(value)) {
      throw new Refusal(
          "Offset "
              + record.offset()
              + " of "
              + partition.topic()
              + " has a format that this Lethe does not know. Upgrade it.");
    }
    if (read.isEmpty() || !key.equals(read.get().key())) {
      passed.accept(record.offset());
      firstUnderAnotherKey =
          read.isPresent() && firstUnderAnotherKey < 0 ? record.offset() : firstUnderAnotherKey;
    } else {
      index.add(read.get());
    }
  }

  /** An account of the records that were no suppressions of ours, if there were any. */
  public synchronized Optional<String> passedOver() {
    return passed.getCount() == 0
        ? Optional.empty()
        : Optional.of(
            partition.topic()
                + " has "
                + Words.count(passed.getCount(), "record")
                + " that no eraser wrote, from offset "
                + passed.getMin()
                + " to "
                + passed.getMax()
                + ". They are passed over. Let only the eraser write to that topic.");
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
