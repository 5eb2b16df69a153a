package dev.lethe.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.lethe.broker.Clients;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.settings.Settings;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.LoggerFactory;

/** Creates the topics that are missing, and answers questions about those that exist. */
public final class TopicAdmin implements AutoCloseable {
  private static final Duration EVIDENCE_RETENTION = Duration.ofDays(365);

  private final Clients clients;
  private final Admin admin;
  private final Topics names;
  private final Settings.TopicDefaults defaults;

  public TopicAdmin(Settings settings) {
    this.clients = new Clients(settings.kafka());
    this.admin = clients.admin();
    this.defaults = settings.topics();
    this.names = Topics.of(settings);
  }

  public Topics names() {
    return names;
  }

  /** They use this connection, and end with it. */
  public Groups groups() {
    return new Groups(clients, admin);
  }

  public void ensureRaw(String topic) {
    ensure(topic, defaults.partitions(), bounded(defaults.retention()));
  }

  public void ensureStream(String table, String rawTopic) {
    ensureRaw(rawTopic);
    ensure(names.masked(table), partitions(rawTopic).size(), bounded(defaults.retention()));
    // Rejections name no one, and should outlast the raw records that they point to.
    ensure(names.rejected(table), 1, bounded(defaults.retention().plus(Duration.ofDays(30))));
    ensureSuppressions();
  }

  public void ensureRedriven(String table) {
    ensure(names.redriven(table), 1, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, "compact"));
  }

  public void ensureRequests() {
    ensure(names.requests(), 1, bounded(defaults.retention()));
  }

  public void ensureEvidence() {
    ensure(names.evidence(), 1, bounded(EVIDENCE_RETENTION));
    ensure(names.retentionEvidence(), 1, bounded(EVIDENCE_RETENTION));
  }

  public void ensureSuppressions() {
    String topic = names.suppressions();
    ensure(
        topic,
        1,
        Map.of(
            TopicConfig.RETENTION_MS_CONFIG,
            "-1",
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1",
            TopicConfig.CLEANUP_POLICY_CONFIG,
            "delete"));
    Map<String, String> config = config(topic);
    boolean keptForEver =
        "-1".equals(config.get(TopicConfig.RETENTION_MS_CONFIG))
            && "-1".equals(config.get(TopicConfig.RETENTION_BYTES_CONFIG))
            && "delete".equals(config.get(TopicConfig.CLEANUP_POLICY_CONFIG));
    if (partitions(topic).size() != 1 || !keptForEver) {
      throw new Refusal(
          topic
              + " must have one partition, cleanup.policy=delete, retention.ms=-1 and"
              + " retention.bytes=-1, or erased people could return. Change the topic.");
    }
  }

  /** Kafka's id for the topic, which changes when the topic is created again. */
  public String id(String topic) {
    return existing(topic).topicId().toString();
  }

  public boolean exists(String topic) {
    return describe(topic).isPresent();
  }

  public List<TopicPartition> partitions(String topic) {
    return existing(topic).partitions().stream()
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }

  public Map<String, String> config(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Config config =
        clients.await(
            requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource)));
    return config.entries().stream()
        .filter(entry -> entry.value() != null)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }

  public Map<TopicPartition, Long> startOffsets(String topic) {
    return offsets(topic, OffsetSpec.earliest());
  }

  /** The high watermarks, which are past every record of a transaction that is still open. */
  public Map<TopicPartition, Long> endOffsets(String topic) {
    return offsets(topic, OffsetSpec.latest());
  }

  public Map<TopicPartition, Long> committed(String group) {
    return new HashMap<>(Maps.transformValues(stored(group), OffsetAndMetadata::offset));
  }

  /** The text that {@link #note} last left with a group, if Kafka still has it. */
  public Optional<String> noted(String group) {
    return stored(group).values().stream().map(OffsetAndMetadata::metadata).findFirst();
  }

  private Map<TopicPartition, OffsetAndMetadata> stored(String group) {
    return Maps.filterValues(
        clients.await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()),
        Objects::nonNull);
  }

  /** Leaves a short text in Kafka, with the offsets of a group that has no members. */
  public void note(String group, String text) {
    store(group, Map.of(new TopicPartition(names.requests(), 0), new OffsetAndMetadata(0, text)));
  }

  public boolean hasMembers(String group) {
    return clients
        .await(
            unless(
                admin.describeConsumerGroups(List.of(group)).all(), GroupIdNotFoundException.class))
        .map(found -> found.get(group))
        .filter(found -> !found.members().isEmpty())
        .isPresent();
  }

  /** Moves a group that has no running member. */
  public void moveGroup(String group, Map<TopicPartition, Long> offsets) {
    store(group, Maps.transformValues(offsets, OffsetAndMetadata::new));
  }

  private void store(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
    clients.await(admin.alterConsumerGroupOffsets(group, offsets).all());
  }

  private Map<TopicPartition, Long> offsets(String topic, OffsetSpec spec) {
    Map<TopicPartition, OffsetSpec> asked = Maps.toMap(partitions(topic), partition -> spec);
    return new HashMap<>(
        Maps.transformValues(
            clients.await(admin.listOffsets(asked).all()), ListOffsetsResultInfo::offset));
  }

  // Kafka removes whole segments only, so retention means little unless segments roll too.
  private static Map<String, String> bounded(Duration retention) {
    long segment =
        Math.max(1000, Math.min(retention.toMillis() / 4, Duration.ofDays(1).toMillis()));
    return Map.of(
        TopicConfig.RETENTION_MS_CONFIG, String.valueOf(retention.toMillis()),
        TopicConfig.SEGMENT_MS_CONFIG, String.valueOf(segment),
        TopicConfig.CLEANUP_POLICY_CONFIG, "delete",
        TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Clients.MESSAGE_BYTES));
  }

  private void ensure(String topic, int partitions, Map<String, String> config) {
    if (exists(topic)) {
      return;
    }
    Map<String, String> accepted = create(topic, partitions, config);
    // The controller knows of a topic a moment before the brokers do.
    Retry.until(Duration.ofSeconds(10), Duration.ofMillis(50), () -> exists(topic));
    if (!accepted.equals(config)) {
      Map<String, String> has = config(topic);
      LoggerFactory.getLogger(TopicAdmin.class)
          .warn(
              "The broker limits its topics, so {} has max.message.bytes={} and segment.ms={}."
                  + " Larger records are refused.",
              topic,
              has.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG),
              has.get(TopicConfig.SEGMENT_MS_CONFIG));
    }
  }

  private Map<String, String> create(String topic, int partitions, Map<String, String> wanted) {
    String objection = "";
    for (Map<String, String> config : TopicPolicy.fallbacks(wanted)) {
      NewTopic fresh =
          new NewTopic(
                  topic, Optional.of(partitions), defaults.replication().map(Integer::shortValue))
              .configs(config);
      KafkaFuture<Void> created = admin.createTopics(List.of(fresh)).all();
      Optional<String> refused =
          created
              .toCompletionStage()
              .handle(
                  (done, failure) -> Optional.ofNullable(failure).flatMap(TopicPolicy::objection))
              .toCompletableFuture()
              .join();
      if (refused.isEmpty()) {
        clients.await(unless(created, TopicExistsException.class));
        return config;
      }
      objection = refused.get();
    }
    throw new Refusal(
        "The broker does not let Lethe create "
            + topic
            + ": "
            + objection
            + " Create it yourself, or change the 'topics' settings.");
  }

  private TopicDescription existing(String topic) {
    return describe(topic)
        .orElseThrow(
            () ->
                new Refusal(
                    "The topic "
                        + topic
                        + " does not exist. Create it, or start the app that does."));
  }

  private Optional<TopicDescription> describe(String topic) {
    return clients
        .await(
            unless(
                admin.describeTopics(List.of(topic)).allTopicNames(),
                UnknownTopicOrPartitionException.class))
        .map(found -> found.get(topic));
  }

  private static <T> Future<Optional<T>> unless(KafkaFuture<T> answer, Class<?> expected) {
    return answer
        .toCompletionStage()
        .thenApply(Optional::ofNullable)
        .exceptionallyCompose(
            failure ->
                Faults.find(failure, expected).isPresent()
                    ? CompletableFuture.completedFuture(Optional.empty())
                    : CompletableFuture.failedFuture(failure))
        .toCompletableFuture();
  }

  @Override
  public void close() {
    admin.close(Duration.ofSeconds(2));
  }
}
