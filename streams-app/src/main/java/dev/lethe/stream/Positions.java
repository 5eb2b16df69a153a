package dev.lethe.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lethe.kafka.Groups;
import dev.lethe.sink.StreamedTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Where the tables of one run of a shared application stand. A table's position counts as its own
 * group has it, as if it had its own application, so that it can change applications at any time.
 */
final class Positions {
  /** {@code atHome} is false if the table's own group has lost the offset, or never had one. */
  record Stored(Optional<Long> offset, boolean atHome) {}

  private final String application;
  private final Map<String, SharedTable> byTopic;
  private final Groups groups;
  private final Set<TopicPartition> sought = ConcurrentHashMap.newKeySet();

  Positions(String application, Collection<SharedTable> tables, Groups groups) {
    this.application = application;
    this.byTopic =
        tables.stream().collect(toMap(shared -> shared.table().rawTopic(), shared -> shared));
    this.groups = groups;
  }

  String application() {
    return application;
  }

  SharedTable tableOf(TopicPartition partition) {
    return requireNonNull(byTopic.get(partition.topic()));
  }

  /** Blames the table that reads or writes a topic. */
  void blame(String topic, RuntimeException failure) {
    for (SharedTable shared : byTopic.values()) {
      StreamedTable table = shared.table();
      String rejected = table.names().rejected(table.name());
      if (List.of(table.rawTopic(), table.maskedTopic(), rejected).contains(topic)) {
        shared.blame(failure);
      }
    }
  }

  /** The partitions that a consumer of this run reads from a position that was stored. */
  Set<TopicPartition> sought() {
    return sought;
  }

  /** It leaves out the partitions whose offsets an open transaction may still change. */
  Map<TopicPartition, Stored> read(List<TopicPartition> partitions) {
    Map<String, List<TopicPartition>> asked =
        new HashMap<>(partitions.stream().collect(Collectors.groupingBy(this::groupOf)));
    asked.put(application, partitions);
    Map<String, Map<TopicPartition, Optional<Long>>> settled = groups.settledOffsets(asked);
    Map<TopicPartition, Stored> stored = new HashMap<>();
    for (TopicPartition partition : partitions) {
      Optional<Long> own = settled.getOrDefault(groupOf(partition), Map.of()).get(partition);
      Optional<Long> copy = settled.getOrDefault(application, Map.of()).get(partition);
      if (own != null && copy != null) {
        stored.put(partition, new Stored(own.or(() -> copy), own.isPresent()));
      }
    }
    return stored;
  }

  /** The offsets by the groups of their tables. */
  Map<ConsumerGroupMetadata, Map<TopicPartition, OffsetAndMetadata>> byGroup(
      Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<ConsumerGroupMetadata, Map<TopicPartition, OffsetAndMetadata>> byGroup = new HashMap<>();
    offsets.forEach(
        (partition, offset) ->
            byGroup
                .computeIfAbsent(tableOf(partition).maskerGroup(), group -> new HashMap<>())
                .put(partition, offset));
    return byGroup;
  }

  private String groupOf(TopicPartition partition) {
    return tableOf(partition).table().maskerGroup();
  }
}
