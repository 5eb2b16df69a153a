package dev.lethe.stream;

import static java.util.stream.Collectors.toSet;

import dev.lethe.kafka.UnreadablePartitions;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * The consumer of a shared application. It keeps a table's partitions paused until the table is
 * ready, and then starts them where the table's own group stands. Streams sees idle topics.
 */
final class SharedConsumer extends MaskerConsumer {
  private static final Duration ADMIT_EVERY = Duration.ofMillis(500);
  private static final Duration MEND_EVERY = Duration.ofSeconds(30);
  private static final Duration RENEW_EVERY = Duration.ofHours(1);

  private final Settings settings;
  private final Positions positions;
  private final PositionKeeper keeper;
  private final Set<TopicPartition> waiting = new HashSet<>();
  private final Set<TopicPartition> admitted = new HashSet<>();
  private final Set<TopicPartition> pausedByStreams = new HashSet<>();
  private Instant nextAdmission = Instant.MIN;
  private Instant nextMending = Instant.now().plus(MEND_EVERY);
  private Instant nextRenewal = Instant.now().plus(RENEW_EVERY);

  SharedConsumer(
      Map<String, Object> config,
      Settings settings,
      DuplicateMaskerGuard rivals,
      Positions positions) {
    super(config, rivals);
    this.settings = settings;
    this.positions = positions;
    this.keeper = new PositionKeeper(settings, positions);
  }

  // Kafka wants a position even for a partition that is paused. This one is never read from.
  @Override
  void gained(Collection<TopicPartition> partitions) {
    waiting.addAll(partitions);
    super.pause(partitions);
    partitions.forEach(partition -> seek(partition, 0));
  }

  @Override
  void lost(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      waiting.remove(partition);
      pausedByStreams.remove(partition);
      positions.tableOf(partition).forget(partition);
      if (admitted.remove(partition)) {
        positions.sought().remove(partition);
      }
    }
  }

  @Override
  public void pause(Collection<TopicPartition> partitions) {
    super.pause(partitions);
    pausedByStreams.addAll(partitions);
  }

  /** It takes effect at the next poll. */
  @Override
  public void resume(Collection<TopicPartition> partitions) {
    partitions.forEach(pausedByStreams::remove);
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    Instant now = Instant.now();
    if (now.isAfter(nextAdmission)) {
      admit();
      nextAdmission = now.plus(ADMIT_EVERY);
    }
    if (now.isAfter(nextMending)) {
      keepStored(now);
    }
    Map<Boolean, List<TopicPartition>> flows =
        admitted.stream().collect(Collectors.partitioningBy(this::mayFlow));
    super.resume(flows.get(true));
    super.pause(flows.get(false));
    try {
      return untilNewSchemas(super.poll(timeout));
    } catch (OffsetOutOfRangeException gap) {
      gap.partitions().forEach(partition -> positions.blame(partition.topic(), gap));
      throw gap;
    } catch (TopicAuthorizationException denied) {
      denied.unauthorizedTopics().forEach(topic -> positions.blame(topic, denied));
      throw denied;
    } catch (RuntimeException failure) {
      UnreadablePartitions.after(failure, this, settings)
          .forEach((partition, cause) -> positions.blame(partition.topic(), cause));
      throw failure;
    }
  }

  private boolean mayFlow(TopicPartition partition) {
    SharedTable table = positions.tableOf(partition);
    return !pausedByStreams.contains(partition) && table.isReady() && !table.lookups().areOpen();
  }

  private void admit() {
    // Streams resumes a partition once its task runs, and moves it no more after that.
    List<TopicPartition> ready = waiting.stream().filter(this::mayFlow).toList();
    if (ready.isEmpty()) {
      return;
    }
    Set<SharedTable> taken =
        ready.stream()
            .map(positions::tableOf)
            .distinct()
            .filter(SharedTable::hasOwnMasker)
            .collect(toSet());
    Map<TopicPartition, Long> from = new HashMap<>();
    for (Map.Entry<TopicPartition, Positions.Stored> stored : positions.read(ready).entrySet()) {
      TopicPartition partition = stored.getKey();
      SharedTable table = positions.tableOf(partition);
      Optional<Long> offset = stored.getValue().offset().or(() -> table.firstOffset(partition));
      if (offset.isPresent() && !taken.contains(table)) {
        from.put(partition, offset.get());
      } else {
        table.checkAgain();
      }
    }
    if (keeper.store(from, groupMetadata())) {
      from.forEach(
          (partition, offset) -> {
            positions.tableOf(partition).setAdmitted(true);
            seek(partition, offset);
            waiting.remove(partition);
            admitted.add(partition);
            positions.sought().add(partition);
          });
    }
  }

  // Streams commits on this thread too, so no commit of these partitions can come between.
  private void keepStored(Instant now) {
    boolean all = now.isAfter(nextRenewal);
    Map<TopicPartition, Long> offsets = new HashMap<>();
    if (!admitted.isEmpty()) {
      positions
          .read(List.copyOf(admitted))
          .forEach(
              (partition, stored) ->
                  stored
                      .offset()
                      .filter(offset -> all || !stored.atHome())
                      .ifPresent(offset -> offsets.put(partition, offset)));
    }
    if (keeper.store(offsets, groupMetadata()) && all) {
      nextRenewal = now.plus(RENEW_EVERY);
    }
    nextMending = now.plus(MEND_EVERY);
  }

  /**
   * Cuts each partition's records short where one needs the registry, and reads those again later.
   */
  private ConsumerRecords<byte[], byte[]> untilNewSchemas(ConsumerRecords<byte[], byte[]> polled) {
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> kept = new HashMap<>();
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>(polled.nextOffsets());
    for (TopicPartition partition : polled.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
      int ready = positions.tableOf(partition).lookups().countReady(records);
      if (ready > 0) {
        kept.put(partition, records.subList(0, ready));
        positions.tableOf(partition).expect(records.subList(0, ready));
      }
      if (ready < records.size()) {
        ConsumerRecord<byte[], byte[]> first = records.get(ready);
        next.put(partition, new OffsetAndMetadata(first.offset(), first.leaderEpoch(), ""));
        seek(partition, first.offset());
      }
    }
    return new ConsumerRecords<>(kept, next);
  }

  @Override
  public void close() {
    try (keeper) {
      super.close();
    }
  }

  @Override
  public void close(org.apache.kafka.clients.consumer.CloseOptions options) {
    try (keeper) {
      super.close(options);
    }
  }
}
