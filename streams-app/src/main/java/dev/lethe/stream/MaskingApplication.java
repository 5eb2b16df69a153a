package dev.lethe.stream;

import dev.lethe.broker.Clients;
import dev.lethe.fault.Faults;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** A Kafka Streams application that masks, exactly once. After any failure it is of no more use. */
final class MaskingApplication implements AutoCloseable {
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final KafkaStreams streams;

  /** {@code tuning} outranks the usual tuning, and the user's settings outrank both. */
  MaskingApplication(
      Settings settings,
      String id,
      Topology topology,
      Map<String, Object> tuning,
      KafkaClientSupplier clients) {
    this.streams =
        new KafkaStreams(topology, new StreamsConfig(config(settings, id, tuning)), clients);
    streams.setUncaughtExceptionHandler(
        cause -> {
          failure.complete(cause);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
  }

  void start() {
    streams.start();
  }

  boolean isRunning() {
    return streams.state() == KafkaStreams.State.RUNNING;
  }

  /** Throws what has ended the application, if anything has. */
  void requireAlive() {
    if (failure.isDone()) {
      // Streams catches Errors too, and those must end the process.
      Optional<VirtualMachineError> error = Faults.find(failure.join(), VirtualMachineError.class);
      if (error.isPresent()) {
        throw error.get();
      }
      throw new IllegalStateException(failure.join());
    }
  }

  private static Map<String, Object> config(Settings settings, String id, Map<String, Object> own) {
    Map<String, Object> tuning = new HashMap<>(Clients.PRODUCER_TUNING);
    tuning.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 200);
    tuning.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    tuning.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
    tuning.putAll(own);
    Map<String, Object> config =
        new Clients(settings.kafka())
            .properties(
                tuning,
                Map.of(
                    StreamsConfig.APPLICATION_ID_CONFIG,
                    id,
                    StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                    StreamsConfig.EXACTLY_ONCE_V2,
                    StreamsConfig.STATE_DIR_CONFIG,
                    settings.state().resolve("streams").toString(),
                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                    "none",
                    ProducerConfig.ACKS_CONFIG,
                    "all"));
    // A handler could skip a record, and Streams' dead letters copy it in clear.
    config
        .keySet()
        .removeIf(key -> key.endsWith(".exception.handler") || key.startsWith("errors."));
    return config;
  }

  @Override
  public void close() {
    streams.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(Duration.ofSeconds(15)));
  }
}
