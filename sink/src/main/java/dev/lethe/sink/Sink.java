package dev.lethe.sink;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/** One table's own sink. It reads the masked topic, and says when a batch is due. */
public final class Sink implements ConsumerRebalanceListener {
  /** The points at which a test can stall or crash a sink. */
  public enum Step {
    FILTERED,
    COMMITTED
  }

  private static final long MOST_BYTES = 16 << 20;
  private static final long MOST_KEYED_BYTES = 256 << 20;

  private static final long LONGEST_WAIT = Duration.ofMillis(500).toNanos();

  /** After a slow commit, records have waited long enough. This is time to fetch them. */
  private static final long SHORTEST_WAIT = Duration.ofMillis(100).toNanos();

  /** Behind a backlog nobody gains from small files. */
  private static final long LONGEST_WAIT_BEHIND = Duration.ofSeconds(3).toNanos();

  private static final int FLOOD = 20_000;
  private static final long LULL = Duration.ofMillis(500).toNanos();

  private final StreamedTable table;
  private final BatchCommitter committer;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final long mostBytes;
  private long batchBegan = System.nanoTime();
  private long lastArrival;
  private long lastCommitNanos;

  private Sink(
      StreamedTable table, BatchCommitter committer, KafkaConsumer<byte[], byte[]> consumer) {
    this.table = table;
    this.committer = committer;
    this.consumer = consumer;
    // Each upsert writes stored rows again, so behind a backlog its batches are as large as the
    // heap allows.
    long share = Runtime.getRuntime().maxMemory() / 8 / table.settings().streams().size();
    this.mostBytes =
        table.isKeyed() ? Math.max(MOST_BYTES, Math.min(MOST_KEYED_BYTES, share)) : MOST_BYTES;
  }

  /** After any failure, an unknown commit outcome too, the next run starts from the table's log. */
  static void run(StreamedTable table, BatchCommitter committer, StopSignal stop) {
    Map<String, Object> group = Map.of(ConsumerConfig.GROUP_ID_CONFIG, table.sinkGroup());
    try (KafkaConsumer<byte[], byte[]> consumer =
        new Clients(table.settings().kafka()).consumer(group)) {
      new Sink(table, committer, consumer).read(stop);
    } catch (OffsetOutOfRangeException gap) {
      throw table.offsetsGone(table.maskedTopic());
    }
  }

  private void read(StopSignal stop) {
    consumer.subscribe(List.of(table.maskedTopic()), this);
    while (!stop.isStopped()) {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
      records.forEach(committer.batch()::add);
      lastArrival = records.isEmpty() ? lastArrival : System.nanoTime();
      // A full poll shows that more records are waiting.
      long wait = waitNanos(records.count() >= Clients.RECORDS_PER_POLL || isFlooded());
      if (committer.batch().bytes() >= mostBytes || System.nanoTime() - batchBegan >= wait) {
        flush(stop);
      }
    }
    flush(stop);
  }

  /** An upsert can catch up with its masker between two polls, though a backlog is still coming. */
  private boolean isFlooded() {
    return table.isKeyed()
        && committer.batch().size() >= FLOOD
        && System.nanoTime() - lastArrival < LULL;
  }

  /**
   * Behind a backlog a batch fills for twice as long as the last commit took, so that commits do
   * not take all the time.
   */
  private long waitNanos(boolean behind) {
    return behind
        ? Math.max(LONGEST_WAIT_BEHIND, 2 * lastCommitNanos)
        : Math.max(SHORTEST_WAIT, LONGEST_WAIT - Math.max(0, lastCommitNanos - LONGEST_WAIT));
  }

  private void flush(StopSignal stop) {
    long began = System.nanoTime();
    Consumer<Map<TopicPartition, OffsetAndMetadata>> landed =
        offsets -> {
          lastCommitNanos = System.nanoTime() - began;
          consumer.commitAsync(offsets, (committed, failure) -> {});
        };
    if (committer.flush(consumer::position, stop, landed)) {
      batchBegan = System.nanoTime();
    } else {
      rewind();
    }
  }

  private void rewind() {
    committer.rewind(consumer.assignment()).forEach(consumer::seek);
    batchBegan = System.nanoTime();
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    committer.dropBatch();
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    rewind();
  }
}
