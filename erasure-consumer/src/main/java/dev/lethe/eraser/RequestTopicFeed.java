package dev.lethe.eraser;

import dev.lethe.broker.BoundedConsumer;
import dev.lethe.broker.Clients;
import dev.lethe.engine.RequestFeed;
import dev.lethe.fault.Faults;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.KafkaBroker;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.settings.Settings;
import dev.lethe.topic.Message;
import java.time.Clock;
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
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads the requests topic, a bounded amount at a time, and keeps the eraser's place in it. */
final class RequestTopicFeed implements RequestFeed, AutoCloseable {
  private static final int MOST_AT_ONCE = 2000;
  private static final long MOST_BYTES = 32 << 20;
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

  private final Settings settings;
  private final Clock clock;
  private final TopicAdmin topics;
  private final BooleanSupplier hasHadRequests;
  private final Deque<Message> waiting = new ArrayDeque<>();
  private final List<Expired> expired = new ArrayList<>();
  private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
  private KafkaConsumer<byte[], byte[]> consumer;
  private String topicId = "";
  private Instant nextLook = Instant.MIN;
  private Instant pausedUntil = Instant.MIN;
  private volatile @Nullable String problem;

  RequestTopicFeed(
      Settings settings, Clock clock, TopicAdmin topics, BooleanSupplier hasHadRequests) {
    this.hasHadRequests = hasHadRequests;
    this.settings = settings;
    this.clock = clock;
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

  @Override
  public Deque<Message> poll(Duration patience) {
    if (clock.instant().isBefore(pausedUntil)) {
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
        records.forEach(record -> waiting.add(KafkaBroker.message(record)));
        problem = null;
      }
    } catch (OffsetOutOfRangeException outside) {
      outside.offsetOutOfRangePartitions().forEach(this::startOver);
    } catch (BoundedConsumer.TooLarge tooLarge) {
      // The requests that are already in the ledger must go on.
      problem = Faults.describe(tooLarge);
      LoggerFactory.getLogger(RequestTopicFeed.class)
          .warn("No new request can be read: {}", problem);
      close();
      consumer = connect();
      nextLook = Instant.MIN;
      pausedUntil = clock.instant().plusSeconds(30);
    }
    return waiting;
  }

  private boolean hasRoom() {
    return waiting.size() < MOST_AT_ONCE
        && waiting.stream()
                .mapToLong(record -> record.value() == null ? 0 : record.value().length)
                .sum()
            < MOST_BYTES;
  }

  private void followTopic() {
    if (clock.instant().isBefore(nextLook)) {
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
    nextLook = clock.instant().plus(LOOK_EVERY);
  }

  private void place(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> inKafka = consumer.committed(partitions);
    // Read even where Kafka has every offset, so that a newer Lethe's file is not written over.
    Optional<Map<Integer, Long>> inLake = new RequestCursor(settings, topicId).read();
    boolean forgotten = partitions.stream().anyMatch(partition -> inKafka.get(partition) == null);
    // An earlier release noted nothing in the lake, so what it had read can no longer be told.
    long unnoted =
        forgotten && inLake.isEmpty() && hasHadRequests.getAsBoolean() ? Long.MAX_VALUE : 0;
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

  @Override
  public List<Expired> expired() {
    return List.copyOf(expired);
  }

  @Override
  public String id() {
    return topicId;
  }

  @Override
  public Optional<Message> again(int number, long offset) {
    TopicPartition partition = new TopicPartition(topics.names().requests(), number);
    if (topics.startOffsets(partition.topic()).getOrDefault(partition, 0L) > offset) {
      return Optional.empty();
    }
    try (TopicReader reader = new TopicReader(settings)) {
      return reader.first(partition, offset, offset + 1).map(KafkaBroker::message);
    } catch (BoundedConsumer.TooLarge neighbour) {
      return Optional.empty();
    }
  }

  @Override
  public void commit() {
    expired.clear();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (Message record : waiting) {
      TopicPartition partition = new TopicPartition(topics.names().requests(), record.partition());
      offsets.putIfAbsent(partition, new OffsetAndMetadata(record.offset()));
    }
    // The position has also passed the markers of transactions, which would count as lost records.
    for (TopicPartition partition : consumer.assignment()) {
      offsets.computeIfAbsent(partition, key -> new OffsetAndMetadata(consumer.position(key)));
    }
    if (!consumer.assignment().isEmpty() && !offsets.equals(committed)) {
      Map<Integer, Long> next = new HashMap<>();
      offsets.forEach((partition, offset) -> next.put(partition.partition(), offset.offset()));
      new RequestCursor(settings, topicId).write(next);
      consumer.commitSync(offsets);
      committed = offsets;
    }
  }

  @Override
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }
}
