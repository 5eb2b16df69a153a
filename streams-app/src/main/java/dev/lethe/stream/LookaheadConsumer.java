package dev.lethe.stream;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** The consumer of a table with person keys. It shows each poll to those who make the keys. */
final class LookaheadConsumer extends MaskerConsumer {
  private static final long SMALL_POLL_BYTES = 1 << 20;

  private final RowPeople people;
  private boolean keysAreBeingMade;

  LookaheadConsumer(Map<String, Object> config, DuplicateMaskerGuard rivals, RowPeople people) {
    super(config, rivals);
    this.people = people;
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    keysAreBeingMade |= people.takeMissed();
    // A large poll makes keys cheaper, and all else dearer.
    ConsumerRecords<byte[], byte[]> polled =
        keysAreBeingMade ? super.poll(timeout) : poll(timeout, SMALL_POLL_BYTES);
    keysAreBeingMade &= polled.isEmpty();
    polled.partitions().forEach(partition -> people.expect(polled.records(partition)));
    return polled;
  }

  @Override
  void lost(Collection<TopicPartition> partitions) {
    partitions.forEach(people::forget);
  }
}
