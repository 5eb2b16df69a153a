package dev.lethe.kafka;

import dev.lethe.broker.Clients;
import dev.lethe.registry.SchemaId;
import dev.lethe.settings.Settings;
import dev.lethe.suppression.Suppression;
import dev.lethe.topic.Broker;
import dev.lethe.topic.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Answers the engine's questions from Kafka. Closing it closes its {@link TopicAdmin}. */
public final class KafkaBroker implements Broker {
  private static final int MOST_PARTITIONS = 20;

  private final Settings settings;
  private final TopicAdmin admin;
  private final Clients clients;
  private final String noteGroup;
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  public KafkaBroker(Settings settings, TopicAdmin admin) {
    this.settings = settings;
    this.admin = admin;
    this.clients = new Clients(settings.kafka());
    this.noteGroup = admin.names().client("eraser-ledger");
  }

  public static Message message(ConsumerRecord<byte[], byte[]> record) {
    Header schema = record.headers().lastHeader(SchemaId.VALUE_HEADER);
    return new Message(
        record.partition(),
        record.offset(),
        record.value(),
        schema == null ? null : schema.value());
  }

  @Override
  public Optional<Offsets> starts(String topic) {
    return offsets(topic, admin::startOffsets);
  }

  @Override
  public Optional<Offsets> ends(String topic) {
    return offsets(topic, admin::endOffsets);
  }

  private Optional<Offsets> offsets(String topic, Function<String, Map<TopicPartition, Long>> ask) {
    if (!admin.exists(topic)) {
      return Optional.empty();
    }
    Map<TopicPartition, Long> found =
        new TreeMap<>(Comparator.comparingInt(TopicPartition::partition));
    found.putAll(ask.apply(topic));
    return Optional.of(new Offsets(admin.id(topic), List.copyOf(found.values())));
  }

  @Override
  public Cleanup cleanup(String topic) {
    Map<String, String> config = admin.config(topic);
    return new Cleanup(
        config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "delete"),
        Long.parseLong(config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1")),
        Long.parseLong(config.getOrDefault(TopicConfig.SEGMENT_MS_CONFIG, "0")));
  }

  @Override
  public Optional<String> noted() {
    return admin.noted(noteGroup);
  }

  @Override
  public void note(String text) {
    admin.note(noteGroup, text);
  }

  @Override
  public List<Message> newestEvidence(int each) {
    String topic = admin.names().evidence();
    List<Message> found = new ArrayList<>();
    if (admin.exists(topic)) {
      readNewest(admin.startOffsets(topic), admin.endOffsets(topic).entrySet(), each, found::add);
    }
    return found;
  }

  @Override
  public boolean sample(String topic, int most, Consumer<Message> action) {
    if (!admin.exists(topic)) {
      return false;
    }
    Map<TopicPartition, Long> starts = admin.startOffsets(topic);
    List<Map.Entry<TopicPartition, Long>> ends =
        admin.endOffsets(topic).entrySet().stream()
            .filter(end -> !end.getValue().equals(starts.get(end.getKey())))
            .limit(MOST_PARTITIONS)
            .toList();
    readNewest(starts, ends, most / Math.max(1, ends.size()), action);
    return true;
  }

  private void readNewest(
      Map<TopicPartition, Long> starts,
      Collection<Map.Entry<TopicPartition, Long>> ends,
      int each,
      Consumer<Message> action) {
    try (TopicReader reader = new TopicReader(settings)) {
      for (Map.Entry<TopicPartition, Long> end : ends) {
        long from =
            Math.max(starts.getOrDefault(end.getKey(), end.getValue()), end.getValue() - each);
        reader.readEach(
            end.getKey(), from, end.getValue(), record -> action.accept(message(record)));
      }
    }
  }

  @Override
  public boolean isForbidden(RuntimeException failure) {
    return Clients.isForbidden(failure);
  }

  @Override
  public boolean hasEraser() {
    return admin.hasMembers(admin.names().eraserGroup());
  }

  @Override
  public void ensureSuppressions() {
    admin.ensureSuppressions();
  }

  @Override
  public void readSuppressions(long from, long end, Consumer<Suppression> action) {
    try (TopicReader reader = new TopicReader(settings)) {
      reader.readEach(
          new TopicPartition(admin.names().suppressions(), 0),
          from,
          end,
          record ->
              Optional.ofNullable(record.value())
                  .flatMap(Suppression::tryDecode)
                  .ifPresent(action));
    }
  }

  @Override
  public void appendSuppressions(List<Suppression> suppressions) {
    if (producer == null) {
      producer = clients.producer(Map.of());
    }
    SuppressionTopic.send(clients, producer, admin.names().suppressions(), suppressions);
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close();
    }
    admin.close();
  }
}
