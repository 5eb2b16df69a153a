package dev.lethe.sink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Where the reader that several sinks share leaves one table's records. The reader fills it only
 * from offsets that the table's sink has named, and empties it when its partitions change.
 */
final class TableBuffer {
  /** Records, and the offset up to which each partition has been read. It never prints. */
  record Delivery(
      List<ConsumerRecord<byte[], byte[]>> records,
      Map<TopicPartition, Long> positions,
      boolean full) {
    @Override
    public String toString() {
      return "Delivery[" + records.size() + "]";
    }
  }

  /** The partitions whose first offsets the reader is waiting for. */
  record Question(long round, Set<TopicPartition> partitions) {}

  private static final int BYTES_PER_RECORD = 256;
  private static final long MOST_BYTES = 8 << 20;

  private final StreamedTable table;
  private final Set<TopicPartition> partitions = new HashSet<>();
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
  private long bytes;
  private long round;
  private long roundSought = -1;
  private boolean open;
  private boolean crowded;
  private @Nullable RuntimeException failure;

  TableBuffer(StreamedTable table) {
    this.table = table;
  }

  StreamedTable table() {
    return table;
  }

  synchronized void open() {
    open = true;
  }

  /** The table is not read until it is opened again, and another instance may take it over. */
  synchronized void close() {
    open = false;
    startOver();
  }

  synchronized boolean isOpen() {
    return open;
  }

  synchronized void fail(RuntimeException cause) {
    failure = cause;
    close();
  }

  synchronized void gain(TopicPartition partition) {
    partitions.add(partition);
    startOver();
  }

  synchronized void lose(TopicPartition partition) {
    partitions.remove(partition);
    startOver();
  }

  synchronized void startOver() {
    round++;
    positions.clear();
    records = new ArrayList<>();
    bytes = 0;
  }

  /** Throws what the reader has met in this table's topic. */
  synchronized Optional<Question> question() {
    RuntimeException met = failure;
    failure = null;
    if (met != null) {
      throw met;
    }
    return positions.isEmpty() && !partitions.isEmpty()
        ? Optional.of(new Question(round, Set.copyOf(partitions)))
        : Optional.empty();
  }

  synchronized void answer(Question question, Map<TopicPartition, Long> from) {
    if (question.round() == round) {
      positions.putAll(from);
    }
  }

  /**
   * Readies the consumer for its next poll. With {@code tight}, all buffers together hold too much,
   * so only the empty ones get more.
   */
  synchronized void steer(KafkaConsumer<byte[], byte[]> consumer, boolean tight) {
    if (!positions.isEmpty() && roundSought != round) {
      positions.forEach(consumer::seek);
      roundSought = round;
    }
    crowded = bytes >= MOST_BYTES || (tight && bytes > 0);
    if (isFilling() && !crowded) {
      consumer.resume(partitions);
    } else {
      consumer.pause(partitions);
    }
  }

  /** What was polled for an earlier round is dropped. */
  synchronized void put(
      ConsumerRecords<byte[], byte[]> polled, ToLongFunction<TopicPartition> position) {
    if (isFilling()) {
      for (TopicPartition partition : partitions) {
        for (ConsumerRecord<byte[], byte[]> record : polled.records(partition)) {
          records.add(record);
          bytes +=
              BYTES_PER_RECORD
                  + Math.max(0, record.serializedValueSize())
                  + Math.max(0, record.serializedKeySize());
          for (Header header : record.headers()) {
            bytes += header.value() == null ? 0 : header.value().length;
          }
        }
        positions.put(partition, position.applyAsLong(partition));
      }
    }
  }

  private boolean isFilling() {
    return roundSought == round;
  }

  synchronized long bytes() {
    return bytes;
  }

  /** Empty while nothing is being read. */
  synchronized Optional<Delivery> take() {
    if (!isFilling()) {
      return Optional.empty();
    }
    Delivery delivery = new Delivery(records, Map.copyOf(positions), crowded);
    records = new ArrayList<>();
    bytes = 0;
    return Optional.of(delivery);
  }
}
