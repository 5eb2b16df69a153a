package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.SchemaRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a masked topic from the offsets that the table holds, and hands over batches to land. */
public final class Sink implements ConsumerRebalanceListener {
  /** The points at which a test can stall or crash a sink. */
  public enum Step {
    FILTERED,
    COMMITTED
  }

  /** A poll that brings this many records shows that more are waiting. */
  private static final int BACKLOG = Clients.RECORDS_PER_POLL;

  private final StreamedTable table;
  private final StopSignal stop;
  private final Supplier<BatchCommitter> landings;

  private @Nullable Session session;

  private record Session(KafkaConsumer<byte[], byte[]> consumer, BatchBuilder filling) {}

  public Sink(
      StreamedTable table,
      TableWriter writer,
      Clock clock,
      TopicAdmin topics,
      SchemaRegistry registry,
      RowFilterFactory suppressors,
      StopSignal stop,
      Consumer<Step> observer) {
    this.table = table;
    this.stop = stop;
    this.landings =
        () ->
            new BatchCommitter(table, writer, clock, topics, registry, suppressors, stop, observer);
  }

  /** After any failure, an unknown commit outcome too, the next run starts from the table's log. */
  public void run() {
    BatchBuilder filling = new BatchBuilder(table, landings.get());
    Map<String, Object> group = Map.of(ConsumerConfig.GROUP_ID_CONFIG, table.sinkGroup());
    try (KafkaConsumer<byte[], byte[]> consumer =
        new Clients(table.deployment().settings().kafka()).consumer(group)) {
      session = new Session(consumer, filling);
      consumer.subscribe(List.of(table.maskedTopic()), this);
      while (!stop.isStopped()) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
        records.forEach(filling::add);
        if (filling.isDue(records.count() >= BACKLOG)) {
          flush(consumer, filling);
        }
      }
      flush(consumer, filling);
    } catch (OffsetOutOfRangeException gap) {
      throw BatchBuilder.gap(table);
    }
  }

  private void flush(KafkaConsumer<byte[], byte[]> consumer, BatchBuilder filling) {
    if (!filling.flush(
        consumer::position, offsets -> consumer.commitAsync(offsets, (committed, failure) -> {}))) {
      rewind();
    }
  }

  private void rewind() {
    Session current = requireNonNull(session);
    current.filling().rewind(current.consumer().assignment()).forEach(current.consumer()::seek);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    requireNonNull(session).filling().drop();
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    rewind();
  }
}
