package dev.lethe.stream;

import dev.lethe.delta.TableDefinition;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.Groups;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.sink.StreamedTable;
import dev.lethe.table.TableMarks;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Runs one table's own Kafka Streams application, from a position that it has checked. */
final class Masker {
  static final Duration TOPIC_CHECK = Duration.ofSeconds(2);

  private final StreamedTable table;
  private final Clock clock;
  private final TopicAdmin topics;
  private final DuplicateMaskerGuard rivals;
  private final Supplier<RecordMasking> masking;
  private final StopSignal stop;
  private final Runnable started;

  Masker(
      StreamedTable table,
      Clock clock,
      TopicAdmin topics,
      Groups groups,
      Supplier<RecordMasking> masking,
      StopSignal stop,
      Runnable started) {
    this.table = table;
    this.clock = clock;
    this.topics = topics;
    this.rivals =
        new DuplicateMaskerGuard(
            groups, table.names(), table.maskerGroup(), Set.of(table.rawTopic()));
    this.masking = masking;
    this.stop = stop;
    this.started = started;
  }

  void run() {
    TableMarks marks = table.prepare(topics);
    if (!rivals.awaitNone(stop, started)) {
      return;
    }
    Map<TopicPartition, Long> fresh =
        StreamPosition.newPartitions(table, topics, topics.committed(table.maskerGroup()));
    // Kafka's own reset would skip a gap, or start over, in silence. It is off, so a partition that
    // is really new gets its first offset here.
    if (!fresh.isEmpty()) {
      topics.moveGroup(table.maskerGroup(), fresh);
    }
    RecordMasking connected = masking.get();
    try (MaskingApplication application =
        new MaskingApplication(
            table.deployment().settings(),
            table.maskerGroup(),
            MaskingTopology.build(table, connected, clock),
            table.personColumns().isEmpty() ? Map.of() : RowPeople.TUNING,
            new DefaultKafkaClientSupplier() {
              @Override
              public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
                return table.personColumns().isEmpty()
                    ? new MaskerConsumer(config, rivals)
                    : new LookaheadConsumer(config, rivals, connected.people());
              }
            })) {
      application.start();
      watch(application, marks);
    }
  }

  private void watch(MaskingApplication application, TableMarks marks) {
    long checked = System.nanoTime();
    TableDefinition definition = table.definition();
    while (stop.pause(Duration.ofMillis(100))) {
      application.requireAlive();
      if (application.isRunning()) {
        started.run();
      }
      if (System.nanoTime() - checked > TOPIC_CHECK.toNanos()) {
        table.requireSameTopics(marks, topics);
        // Another instance may have started with a newer contract, which masks more.
        definition.checkFit();
        checked = System.nanoTime();
      }
    }
  }
}
