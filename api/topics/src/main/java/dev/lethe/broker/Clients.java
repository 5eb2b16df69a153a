package dev.lethe.broker;

import static java.util.stream.Collectors.joining;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka clients of raw bytes. The user's properties outrank our tuning, but not our guarantees. */
public final class Clients {
  /** Room for a record at the limit, after encryption has grown it. */
  public static final int MESSAGE_BYTES = Limits.RECORD_BYTES * 3 / 2;

  public static final int RECORDS_PER_POLL = 5000;

  public static final Map<String, Object> PRODUCER_TUNING =
      Map.of(
          ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
          MESSAGE_BYTES,
          ProducerConfig.BATCH_SIZE_CONFIG,
          256 << 10,
          ProducerConfig.COMPRESSION_TYPE_CONFIG,
          "lz4");

  private static final Map<String, Object> CONSUMER_TUNING =
      Map.of(
          ConsumerConfig.MAX_POLL_RECORDS_CONFIG, RECORDS_PER_POLL,
          ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000,
          ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000,
          ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 15_000,
          ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);

  private static final String REFUSED =
      "Kafka refused a request. Check the client properties and its access rules";

  private final Map<String, String> kafka;

  /** From Kafka's own client properties, such as {@code bootstrap.servers}. */
  public Clients(Map<String, String> kafka) {
    this.kafka = kafka;
  }

  public Admin admin() {
    Map<String, Object> tuning =
        Map.of(
            AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
            15_000,
            AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
            10_000);
    Map<String, Object> properties = properties(tuning, Map.of());
    if (kafka.containsKey(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG)) {
      properties.remove(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 15_000);
    }
    return create(() -> Admin.create(properties));
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, Object> fixed) {
    Map<String, Object> properties = properties(PRODUCER_TUNING, fixed);
    properties.put(ProducerConfig.ACKS_CONFIG, "all");
    properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    return create(
        () ->
            new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer()));
  }

  /** A consumer of committed records that neither commits nor skips anything by itself. */
  public KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> fixed) {
    Map<String, Object> properties =
        properties(
            CONSUMER_TUNING,
            Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false,
                ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none"));
    properties.putAll(fixed);
    return create(() -> new BoundedConsumer(properties));
  }

  /** Names a group for a transaction, without joining it. Only a consumer may make such a name. */
  public ConsumerGroupMetadata unjoined(String group) {
    try (KafkaConsumer<byte[], byte[]> idle =
        consumer(Map.of(ConsumerConfig.GROUP_ID_CONFIG, group))) {
      return idle.groupMetadata();
    }
  }

  public Map<String, Object> properties(Map<String, Object> tuning, Map<String, Object> fixed) {
    Map<String, Object> properties = new HashMap<>(tuning);
    properties.putAll(kafka);
    // These tell clients apart, so one value cannot serve them all.
    properties.keySet().removeAll(Set.of("group.id", "group.instance.id", "transactional.id"));
    properties.putAll(fixed);
    return properties;
  }

  /** Waits for a broker's answer, and turns a failure into a message that names the way out. */
  public <T> T await(Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof RetriableException) {
        throw new Unavailable(kafka, failure);
      }
      throw isForbidden(failure) ? new Forbidden(failure) : new Refusal(REFUSED, failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new Unavailable(kafka, interrupted);
    }
  }

  private <T> T create(Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException failure) {
      // Kafka's text quotes the value, which may be a password.
      String text =
          Faults.find(failure, ConfigException.class).map(Throwable::getMessage).orElse("");
      String names = kafka.keySet().stream().filter(text::contains).collect(joining(", "));
      throw new Refusal(
          "Kafka does not accept the 'kafka' settings. Check " + (names.isEmpty() ? "them" : names),
          failure);
    }
  }

  /** Whether Kafka's access rules are the cause of a failure. */
  public static boolean isForbidden(Throwable failure) {
    return Faults.find(failure, AuthorizationException.class).isPresent()
        || Faults.find(failure, Forbidden.class).isPresent();
  }

  /** Kafka's access rules deny a request. */
  private static final class Forbidden extends Refusal {
    Forbidden(Throwable cause) {
      super(REFUSED, cause);
    }
  }

  /** The broker did not answer, and may later. */
  public static final class Unavailable extends Refusal {
    private Unavailable(Map<String, String> kafka, Throwable cause) {
      super(
          "Kafka at "
              + kafka.get("bootstrap.servers")
              + " does not answer. Start it ('lethe dev' runs one), or check"
              + " kafka.bootstrap.servers",
          cause);
    }
  }
}
