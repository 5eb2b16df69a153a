package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.record.Rejection;
import dev.lethe.subject.Deployment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a table's rejected topic. Records that no masker wrote there are counted and passed. */
public final class Rejections {
  /** How many of a partition's newest records say whether the stream is well. */
  private static final int RECENT = 100;

  private static final int FEWEST_TO_ALARM = 5;
  private static final int MOST_OFFSETS = 10;
  private static final Comparator<TopicPartition> BY_NUMBER =
      Comparator.comparingInt(TopicPartition::partition).thenComparing(TopicPartition::topic);

  /** The rejections on one partition. {@code offsets} are the newest ten. */
  public record Partition(
      String topic, int partition, long count, long firstOffset, List<Long> offsets) {}

  public record Reason(
      Rejection.Code code, @Nullable String field, long count, List<Partition> partitions) {}

  /** What {@code lethe rejected} shows. The reasons count only what has not been redriven. */
  public record Summary(
      String table, long rejected, long redriven, long unreadable, List<Reason> reasons) {}

  private final Deployment deployment;
  private final String table;
  private final TopicAdmin topics;
  private final TopicReader reader;
  private long redriven;
  private long unreadable;

  public Rejections(Deployment deployment, String table, TopicAdmin topics, TopicReader reader) {
    this.deployment = deployment;
    this.table = table;
    this.topics = topics;
    this.reader = reader;
  }

  public static boolean areMost(long rejected, long all) {
    return rejected >= FEWEST_TO_ALARM && rejected > all / 2;
  }

  public static String alarm(String table, long rejected, long all) {
    return rejected
        + " of the newest "
        + all
        + " records of "
        + table
        + " were rejected. 'lethe rejected "
        + table
        + "' gives the reasons.";
  }

  /** Passes on each rejection that has not been redriven, oldest first. */
  public void forEachOpen(Consumer<RejectedRecord> action) {
    Set<String> done = new HashSet<>();
    read(
        topics.names().redriven(table),
        mark -> done.add(mark.key() == null ? "" : new String(mark.key(), UTF_8)));
    read(
        topics.names().rejected(table),
        record -> {
          Optional<RejectedRecord> rejected = decode(record.value());
          if (rejected.isEmpty()) {
            unreadable++;
          } else if (done.contains(rejected.get().key())) {
            redriven++;
          } else {
            action.accept(rejected.get());
          }
        });
  }

  private void read(String topic, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    if (topics.exists(topic)) {
      reader.readAll(topics, topic, action);
    }
  }

  private static Optional<RejectedRecord> decode(byte @Nullable [] value) {
    try {
      return Optional.ofNullable(value)
          .map(bytes -> Json.read(new String(bytes, UTF_8), RejectedRecord.class, "A rejection"))
          .filter(
              rejected ->
                  rejected.format() == 1 && rejected.topic() != null && rejected.code() != null);
    } catch (Refusal garbage) {
      return Optional.empty();
    }
  }

  public Summary summary() {
    record Kind(Rejection.Code code, @Nullable String field) {}
    Map<Kind, Map<TopicPartition, Partition>> kinds = new LinkedHashMap<>();
    forEachOpen(
        one ->
            kinds
                .computeIfAbsent(
                    new Kind(one.code(), one.field()), kind -> new TreeMap<>(BY_NUMBER))
                .compute(
                    new TopicPartition(one.topic(), one.partition()),
                    (source, earlier) -> plus(earlier, one)));
    List<Reason> reasons = new ArrayList<>();
    kinds.forEach(
        (kind, partitions) -> {
          long count = partitions.values().stream().mapToLong(Partition::count).sum();
          reasons.add(
              new Reason(kind.code(), kind.field(), count, List.copyOf(partitions.values())));
        });
    reasons.sort(Comparator.comparingLong(Reason::count).reversed());
    return new Summary(
        table, reasons.stream().mapToLong(Reason::count).sum(), redriven, unreadable, reasons);
  }

  private static Partition plus(@Nullable Partition earlier, RejectedRecord one) {
    if (earlier == null) {
      return new Partition(one.topic(), one.partition(), 1, one.offset(), List.of(one.offset()));
    }
    List<Long> offsets = new ArrayList<>(earlier.offsets());
    offsets.add(one.offset());
    if (offsets.size() > MOST_OFFSETS) {
      offsets.remove(0);
    }
    return new Partition(
        one.topic(), one.partition(), earlier.count() + 1, earlier.firstOffset(), offsets);
  }

  /** Refuses a stream that has rejected most of the newest records that it has read. */
  public void requireFew() {
    String raw = deployment.rawTopic(table);
    if (!topics.exists(raw)) {
      return;
    }
    Set<String> recent = new HashSet<>();
    RawRecord.readNewest(
        reader,
        topics.startOffsets(raw),
        topics.committed(topics.names().client("mask-" + table)),
        RECENT,
        record -> recent.add(RejectedRecord.keyOf(record)));
    Set<String> rejected = new HashSet<>();
    forEachOpen(
        one -> {
          if (recent.contains(one.key())) {
            rejected.add(one.key());
          }
        });
    if (areMost(rejected.size(), recent.size())) {
      throw new Refusal(alarm(table, rejected.size(), recent.size()));
    }
  }
}
