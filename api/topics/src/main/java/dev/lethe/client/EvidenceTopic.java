package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.broker.Clients;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.json.Json;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.wire.SignedEvidence;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Waits for a request's evidence. It needs only Kafka and Lethe's public keys. */
public final class EvidenceTopic {
  /** What the eraser has signed of a request as a whole, and of each of its tables. */
  public record Answer(Outcome request, List<Outcome> tables) {}

  /** What an entry says beside its outcome. */
  private record Header(
      String kind, long sequence, Instant occurredAt, @Nullable String requestId) {}

  private static final Duration POLL = Duration.ofMillis(100);

  private final Clients clients;
  private final String topic;
  private final List<VerifyingKey> keys;

  /**
   * Refuses text that holds no public key.
   *
   * @param kafka Kafka's own client properties, such as {@code bootstrap.servers}
   * @param publicKeys the text that {@code lethe keys export-public} writes
   */
  public EvidenceTopic(Map<String, String> kafka, String topic, String publicKeys) {
    this.clients = new Clients(kafka);
    this.topic = topic;
    this.keys = VerifyingKey.fromPem(publicKeys);
    if (keys.isEmpty()) {
      throw new Refusal(
          "The text holds no Ed25519 public key in PEM. 'lethe keys export-public' writes one.");
    }
  }

  /** The request's newest outcome, as soon as it has any. Empty if the time runs out. */
  public Optional<Answer> await(String requestId, Duration patience) {
    return await(requestId, status -> true, patience);
  }

  /**
   * Waits until the request's newest status passes a test. Records that none of the keys has signed
   * are passed over.
   */
  public Optional<Answer> await(String requestId, Predicate<Status> wanted, Duration patience) {
    Instant end = Instant.now().plus(patience);
    Progress progress = new Progress(requestId);
    try (KafkaConsumer<byte[], byte[]> consumer =
        clients.consumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"))) {
      Map<TopicPartition, Long> ends = Map.of();
      do {
        if (ends.isEmpty()) {
          consumer.assign(
              consumer.partitionsFor(topic).stream()
                  .map(found -> new TopicPartition(topic, found.partition()))
                  .toList());
          ends = consumer.endOffsets(consumer.assignment());
        }
        if (ends.isEmpty()) {
          // The first eraser has not made the topic yet.
          new StopSignal().pause(POLL);
          continue;
        }
        consumer.poll(POLL).forEach(progress::read);
        // An answer from the middle of the topic could be an 'applied' that has since been
        // reopened.
        boolean caughtUp =
            ends.entrySet().stream()
                .allMatch(last -> consumer.position(last.getKey()) >= last.getValue());
        if (caughtUp
            && progress.answer != null
            && wanted.test(progress.answer.request().status())) {
          return Optional.of(progress.answer);
        }
      } while (Instant.now().isBefore(end));
    } catch (KafkaException failure) {
      throw new Refusal(
          "The topic "
              + topic
              + " cannot be read. Check the client properties and the access rules",
          failure);
    }
    return Optional.empty();
  }

  private final class Progress {
    private final String requestId;
    private final byte[] key;
    private final Map<String, Outcome> tables = new TreeMap<>();
    private @Nullable Answer answer;
    private Instant time = Instant.MIN;
    private long sequence;

    Progress(String requestId) {
      this.requestId = requestId;
      this.key = requestId.getBytes(UTF_8);
    }

    void read(ConsumerRecord<byte[], byte[]> record) {
      if (Arrays.equals(record.key(), key)) {
        SignedEvidence.entry(keys, record.value()).ifPresent(this::read);
      }
    }

    private void read(String signed) {
      Header header = Json.read(signed, Header.class, "The evidence");
      // A repeat is older by both. A ledger that was restored uses its numbers again, at later
      // times.
      boolean isNew = header.sequence() > sequence || header.occurredAt().isAfter(time);
      if (isNew && header.kind().equals("erasure") && requestId.equals(header.requestId())) {
        sequence = header.sequence();
        time = header.occurredAt();
        Outcome outcome = Json.read(signed, Outcome.class, "The evidence");
        if (outcome.table() == null) {
          answer = new Answer(outcome, List.copyOf(tables.values()));
        } else {
          tables.put(outcome.table(), outcome);
        }
      }
    }
  }
}
