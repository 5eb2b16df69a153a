package dev.lethe.stream;

import static java.util.stream.Collectors.joining;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.StopSignal;
import dev.lethe.settings.Settings;
import dev.lethe.sink.Connections;
import dev.lethe.sink.StreamedTable;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Runs one Kafka Streams application for many tables. When a table fails, it starts the application
 * again, and that table stays paused in it until its checks pass.
 */
final class SharedMasker {
  private static final Map<String, Object> TUNING =
      Map.of(
          StreamsConfig.NUM_STREAM_THREADS_CONFIG,
          Math.min(8, Runtime.getRuntime().availableProcessors()),
          // A commit costs two requests for each table that has moved.
          StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
          1000,
          // A pattern finds a topic that was created later only through fresh metadata.
          ConsumerConfig.METADATA_MAX_AGE_CONFIG,
          5000,
          ProducerConfig.BATCH_SIZE_CONFIG,
          64 << 10);

  /** With many tables, each is checked less often, so that the broker is asked no more. */
  private static final Duration CHECK_PER_TABLE = Duration.ofMillis(50);

  private final Settings settings;
  private final String application;
  private final List<SharedTable> tables;
  private final Connections connections;
  private final DuplicateMaskerGuard rivals;
  private final StopSignal stop;
  private final Consumer<String> started;

  SharedMasker(
      List<StreamedTable> streamed,
      Connections connections,
      StopSignal stop,
      Consumer<String> started) {
    Duration checkEvery =
        Collections.max(List.of(Masker.TOPIC_CHECK, CHECK_PER_TABLE.multipliedBy(streamed.size())));
    this.settings = streamed.get(0).settings();
    // Streams needs the same topology in every instance of an application.
    String topology =
        streamed.stream()
            .map(table -> table.name() + " " + table.rawTopic())
            .sorted()
            .collect(joining("\n"));
    this.application = Topics.of(settings).shared("mask") + Hmac.sha256(topology).substring(0, 12);
    this.tables =
        streamed.stream()
            .sorted(Comparator.comparing(StreamedTable::name))
            .map(table -> new SharedTable(table, connections, application, checkEvery))
            .toList();
    this.connections = connections;
    this.rivals = new DuplicateMaskerGuard(connections.topics(), application, streamed);
    this.stop = stop;
    this.started = started;
  }

  List<SharedTable> tables() {
    return tables;
  }

  void run() {
    while (awaitATable() && rivals.awaitNone(stop, () -> reportStarted(true))) {
      Topology topology = MaskingTopology.build(tables, connections.clock());
      try (MaskingApplication running =
          new MaskingApplication(settings, application, topology, tuning(), clients())) {
        running.start();
        watch(running);
      } finally {
        tables.forEach(table -> table.setAdmitted(false));
      }
    }
  }

  private Map<String, Object> tuning() {
    Map<String, Object> tuning = new HashMap<>(TUNING);
    tuning.putAll(settings.usesPersonKeys() ? RowPeople.TUNING : Map.of());
    return tuning;
  }

  // Streams fails if none of its topics exists.
  private boolean awaitATable() {
    while (tables.stream().noneMatch(SharedTable::isReady) && stop.pause(Duration.ofMillis(100))) {
      reportStarted(false);
    }
    return !stop.isStopped();
  }

  private void watch(MaskingApplication running) {
    while (stop.pause(Duration.ofMillis(100))) {
      try {
        running.requireAlive();
      } catch (RuntimeException failure) {
        if (tables.stream().noneMatch(SharedTable::needsRestart)) {
          throw failure;
        }
      }
      if (tables.stream().anyMatch(SharedTable::needsRestart)) {
        return;
      }
      reportStarted(running.isRunning());
    }
  }

  private void reportStarted(boolean readyOnesToo) {
    tables.stream()
        .filter(shared -> shared.isStandingBy() || (readyOnesToo && shared.isReady()))
        .forEach(shared -> started.accept(shared.table().name()));
  }

  private KafkaClientSupplier clients() {
    Positions positions = new Positions(application, tables, connections.topics().groups());
    return new DefaultKafkaClientSupplier() {
      @Override
      public KafkaConsumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return new SharedConsumer(config, settings, rivals, positions);
      }

      @Override
      public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new SharedProducer(config, positions);
      }
    };
  }
}
