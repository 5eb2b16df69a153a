package dev.lethe.kafka;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.lethe.broker.Clients;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Questions about many consumer groups at once, for the apps whose tables share one. */
public final class Groups {
  private static final Set<GroupState> IDLE = Set.of(GroupState.EMPTY, GroupState.DEAD);

  /**
   * A group that has members.
   *
   * @param topics those that it reads; unknown while it rebalances
   */
  public record Running(String name, Optional<Set<String>> topics) {
    public boolean mayRead(Set<String> some) {
      return topics.map(read -> !Collections.disjoint(read, some)).orElse(true);
    }
  }

  private final Clients clients;
  private final Admin admin;

  Groups(Clients clients, Admin admin) {
    this.clients = clients;
    this.admin = admin;
  }

  public List<Running> running(String prefix) {
    List<String> names =
        clients.await(admin.listGroups().all()).stream()
            .filter(group -> group.groupState().filter(IDLE::contains).isEmpty())
            .map(GroupListing::groupId)
            .filter(name -> name.startsWith(prefix))
            .toList();
    return clients.await(admin.describeConsumerGroups(names).all()).values().stream()
        .filter(group -> !group.members().isEmpty())
        .map(group -> new Running(group.groupId(), topics(group)))
        .toList();
  }

  private static Optional<Set<String>> topics(ConsumerGroupDescription group) {
    return group.groupState() != GroupState.STABLE
        ? Optional.empty()
        : Optional.of(
            group.members().stream()
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .map(TopicPartition::topic)
                .collect(toSet()));
  }

  /**
   * Each group's offsets for some partitions, with an empty one where it has none. A partition is
   * left out while a transaction may still change its offset.
   */
  public Map<String, Map<TopicPartition, Optional<Long>>> settledOffsets(
      Map<String, List<TopicPartition>> partitions) {
    Map<String, ListConsumerGroupOffsetsSpec> asked =
        Maps.transformValues(
            partitions, some -> new ListConsumerGroupOffsetsSpec().topicPartitions(some));
    ListConsumerGroupOffsetsOptions settled =
        new ListConsumerGroupOffsetsOptions().requireStable(true);
    return Maps.transformValues(
        clients.await(admin.listConsumerGroupOffsets(asked, settled).all()), Groups::numbers);
  }

  private static Map<TopicPartition, Optional<Long>> numbers(
      Map<TopicPartition, @Nullable OffsetAndMetadata> offsets) {
    return Maps.transformValues(
        offsets, offset -> Optional.ofNullable(offset).map(OffsetAndMetadata::offset));
  }

  /** Stores offsets that only lag monitors read, and neither waits nor minds a failure. */
  public void publish(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
    admin.alterConsumerGroupOffsets(group, offsets);
  }
}
