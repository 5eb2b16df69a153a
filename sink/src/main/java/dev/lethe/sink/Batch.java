package dev.lethe.sink;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;

/** Masked records that have been read, and the offsets that the table held when reading began. */
final class Batch {
  private static final int MOST_ROWS = 50_000;
  private static final long MOST_BYTES = 8 << 20;
  private static final Duration LONGEST_WAIT = Duration.ofMillis(500);

  private final Map<TopicPartition, Optional<Long>> stored;
  private final Map<TopicPartition, Long> from;
  private final List<Change> items = new ArrayList<>();
  private final long began = System.nanoTime();
  private long bytes;

  Batch(Map<TopicPartition, Optional<Long>> stored, Map<TopicPartition, Long> from) {
    this.stored = stored;
    this.from = from;
  }

  void add(Change item, int size) {
    items.add(item);
    bytes += size;
  }

  List<Change> items() {
    return items;
  }

  boolean isDue() {
    return items.size() >= MOST_ROWS
        || bytes >= MOST_BYTES
        || System.nanoTime() - began >= LONGEST_WAIT.toNanos();
  }

  /** The partitions that have moved, and where to. */
  Map<TopicPartition, Long> ends(ToLongFunction<TopicPartition> position) {
    Map<TopicPartition, Long> ends = new HashMap<>();
    from.keySet().forEach(partition -> ends.put(partition, position.applyAsLong(partition)));
    ends.entrySet().removeAll(from.entrySet());
    return ends;
  }

  /** Whether a table's offset is still the one that this batch follows. */
  boolean follows(TopicPartition partition, Optional<Long> inTable) {
    return inTable.equals(stored.get(partition));
  }

  Batch next(Map<TopicPartition, Long> committed) {
    Batch next = new Batch(new HashMap<>(stored), new HashMap<>(from));
    committed.forEach((partition, offset) -> next.stored.put(partition, Optional.of(offset)));
    next.from.putAll(committed);
    return next;
  }
}
