package dev.lethe.stream;

import dev.lethe.delta.TableDefinition;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.sink.Connections;
import dev.lethe.sink.StreamedTable;
import dev.lethe.table.TableMarks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Runs one table's own Kafka Streams application, from a position that it has checked. */
final class Masker {
  static final Duration TOPIC_CHECK = Duration.ofSeconds(2);

  private final StreamedTable table;
  private final Connections connections;
  private final DuplicateMaskerGuard rivals;
  private final StopSignal stop;
  private final Runnable started;

  Masker(StreamedTable table, Connections connections, StopSignal stop, Runnable started) {
    this.table = table;
    this.connections = connections;
    this.rivals =
        new DuplicateMaskerGuard(connections.topics(), table.maskerGroup(), List.of(table));
    this.stop = stop;
    this.started = started;
  }

  void run() {
    TopicAdmin topics = connections.topics();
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
    RecordMasking masking = RecordMasking.connect(table, connections);
    try (MaskingApplication application =
        new MaskingApplication(
            table.settings(),
            table.maskerGroup(),
            MaskingTopology.build(table, masking, connections.clock()),
            table.personColumns().isEmpty() ? Map.of() : RowPeople.TUNING,
            new DefaultKafkaClientSupplier() {
              @Override
              public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
                return table.personColumns().isEmpty()
                    ? new MaskerConsumer(config, rivals)
                    : new LookaheadConsumer(config, rivals, masking.people());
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
        table.requireUnchanged(marks, definition, connections.topics());
        checked = System.nanoTime();
      }
    }
  }
}
