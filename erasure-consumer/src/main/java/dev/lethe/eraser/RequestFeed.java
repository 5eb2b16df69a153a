package dev.lethe.eraser;

import dev.lethe.broker.BoundedConsumer;
import dev.lethe.broker.Clients;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.ledger.Evidence;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads the requests topic, a bounded amount at a time, and keeps the eraser's place in it. */
final class RequestFeed implements AutoCloseable {
  private static final int MOST_AT_ONCE = 2000;
  private static final long MOST_BYTES = 32 << 20;
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

  /** The offsets of a partition, up to but not with {@code to}, that the topic lost unread. */
  record Expired(int partition, long from, long to) {}

  private final Settings settings;
  private final TopicAdmin topics;
  private final BooleanSupplier hasHadRequests;
  private final Deque<ConsumerRecord<byte[], byte[]>> waiting = new ArrayDeque<>();
  private final List<Expired> expired = new ArrayList<>();
  private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
  private KafkaConsumer<byte[], byte[]> consumer;
  private String topicId = "";
  private Instant nextLook = Instant.MIN;
  private Instant pausedUntil = Instant.MIN;
  private volatile @Nullable String problem;

  RequestFeed(Settings settings, TopicAdmin topics, BooleanSupplier hasHadRequests) {
    this.hasHadRequests = hasHadRequests;
    this.settings = settings;
    this.topics = topics;
    this.consumer = connect();
  }

  // Kafka's own reset would pass over lost requests in silence.
  private KafkaConsumer<byte[], byte[]> connect() {
    return new Clients(settings.kafka())
        .consumer(
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                topics.names().client("eraser-requests"),
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "none"));
  }

  /** The records that wait, oldest first. The caller removes those that it has dealt with. */
  Deque<ConsumerRecord<byte[], byte[]>> poll(Duration patience) {
    if (Instant.now().isBefore(pausedUntil)) {
      new StopSignal().pause(patience);
      return waiting;
    }
    followTopic();
    try {
      for (Duration wait = patience; hasRoom(); wait = Duration.ofMillis(20)) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
        if (records.isEmpty()) {
          break;
        }
        records.forEach(waiting::add);
        problem = null;
      }
    } catch (OffsetOutOfRangeException outside) {
      outside.offsetOutOfRangePartitions().forEach(this::startOver);
    } catch (BoundedConsumer.TooLarge tooLarge) {
      // The requests that are already in the ledger must go on.
      problem = Faults.describe(tooLarge);
      LoggerFactory.getLogger(RequestFeed.class).warn("No new request can be read: {}", problem);
      close();
      consumer = connect();
      nextLook = Instant.MIN;
      pausedUntil = Instant.now().plusSeconds(30);
    }
    return waiting;
  }

  private boolean hasRoom() {
    return waiting.size() < MOST_AT_ONCE
        && waiting.stream()
                .mapToLong(
                    record -> (long) record.serializedValueSize() + record.serializedKeySize())
                .sum()
            < MOST_BYTES;
  }

  private void followTopic() {
    if (Instant.now().isBefore(nextLook)) {
      return;
    }
    topics.ensureRequests();
    String id = topics.id(topics.names().requests());
    List<TopicPartition> partitions = topics.partitions(topics.names().requests());
    Set<TopicPartition> unplaced = new HashSet<>(partitions);
    unplaced.removeAll(consumer.assignment());
    boolean remade = !topicId.isEmpty() && !topicId.equals(id);
    consumer.assign(partitions);
    topicId = id;
    if (remade) {
      partitions.forEach(partition -> startOver(partition, 0));
      committed = Map.of();
    } else if (!unplaced.isEmpty()) {
      place(unplaced);
    }
    nextLook = Instant.now().plus(LOOK_EVERY);
  }

  private void place(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> inKafka = consumer.committed(partitions);
    Optional<Map<Integer, Long>> inLake = new RequestCursor(settings, topicId).read();
    // An earlier release noted nothing in the lake, so what it had read can no longer be told.
    long unnoted = inLake.isEmpty() && hasHadRequests.getAsBoolean() ? Long.MAX_VALUE : 0;
    for (TopicPartition partition : partitions) {
      OffsetAndMetadata offset = inKafka.get(partition);
      if (offset != null) {
        consumer.seek(partition, offset.offset());
      } else {
        startOver(partition, inLake.orElse(Map.of()).getOrDefault(partition.partition(), unnoted));
      }
    }
  }

  // Reading a request twice is harmless.
  private void startOver(TopicPartition partition, long readUpTo) {
    long start = consumer.beginningOffsets(List.of(partition)).getOrDefault(partition, 0L);
    if (readUpTo < start) {
      expired.add(new Expired(partition.partition(), readUpTo, start));
    }
    consumer.seek(partition, start);
  }

  /** What the topic has lost unread since the last {@link #commit}. */
  List<Expired> expired() {
    return List.copyOf(expired);
  }

  /** The id under which the ledger records such a loss. */
  String madeUpId(Expired lost) {
    return madeUpId(lost.partition(), -lost.to());
  }

  /** The id for a record that has none of its own. One word, so that it holds no id as a word. */
  String madeUpId(int partition, long offset) {
    return "x" + Hmac.sha256(topicId + "/" + partition + "/" + offset).substring(0, 24);
  }

  /** The record that was rejected under this id, while the topic still has it. */
  Optional<ConsumerRecord<byte[], byte[]>> again(String madeUpId, Evidence.Position at) {
    TopicPartition partition = new TopicPartition(topics.names().requests(), at.partition());
    if (!madeUpId.equals(madeUpId(at.partition(), at.offset()))
        || topics.startOffsets(partition.topic()).getOrDefault(partition, 0L) > at.offset()) {
      return Optional.empty();
    }
    try (TopicReader reader = new TopicReader(settings)) {
      return reader.first(partition, at.offset(), at.offset() + 1);
    } catch (BoundedConsumer.TooLarge neighbour) {
      return Optional.empty();
    }
  }

  /** Notes that the ledger has all that was read and no longer waits, and all that had expired. */
  void commit() {
    expired.clear();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    waiting.forEach(
        record ->
            offsets.putIfAbsent(
                new TopicPartition(record.topic(), record.partition()),
                new OffsetAndMetadata(record.offset())));
    // The position has also passed the markers of transactions, which would count as lost records.
    consumer
        .assignment()
        .forEach(
            partition ->
                offsets.computeIfAbsent(
                    partition, key -> new OffsetAndMetadata(consumer.position(key))));
    if (!consumer.assignment().isEmpty() && !offsets.equals(committed)) {
      Map<Integer, Long> next = new HashMap<>();
      offsets.forEach((partition, offset) -> next.put(partition.partition(), offset.offset()));
      new RequestCursor(settings, topicId).write(next);
      consumer.commitSync(offsets);
      committed = offsets;
    }
  }

  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }
}
