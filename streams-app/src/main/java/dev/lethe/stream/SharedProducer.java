package dev.lethe.stream;

import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The producer of a shared application. Its transactions move each table's own group as well. */
final class SharedProducer extends KafkaProducer<byte[], byte[]> {
  private final Positions positions;
  private final AtomicBoolean hasBlamed = new AtomicBoolean();

  SharedProducer(Map<String, Object> config, Positions positions) {
    super(config, new ByteArraySerializer(), new ByteArraySerializer());
    this.positions = positions;
  }

  @Override
  public void sendOffsetsToTransaction(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata member) {
    if (!positions.sought().containsAll(offsets.keySet())) {
      throw new IllegalStateException("An offset that does not follow from a stored one");
    }
    store(offsets, member);
  }

  /**
   * The shared group goes first: it refuses a member that has lost its partitions, and the tables'
   * groups have no members to tell that by.
   */
  void store(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata member) {
    super.sendOffsetsToTransaction(offsets, member);
    positions.byGroup(offsets).forEach((group, own) -> super.sendOffsetsToTransaction(own, group));
  }

  // Streams reports a failed send from whichever table's task comes next.
  @Override
  public Future<RecordMetadata> send(
      ProducerRecord<byte[], byte[]> record, @Nullable Callback streams) {
    String topic = record.topic();
    return super.send(
        record,
        (sent, failure) -> {
          if (failure instanceof TopicAuthorizationException denied) {
            denied.unauthorizedTopics().forEach(one -> positions.blame(one, denied));
          } else if (failure instanceof RecordTooLargeException
              || failure instanceof InvalidRecordException) {
            blameFirst(topic, (RuntimeException) failure);
          }
          if (streams != null) {
            streams.onCompletion(sent, failure);
          }
        });
  }

  // The rest of the transaction then fails with the same exception.
  private void blameFirst(String topic, RuntimeException failure) {
    if (!hasBlamed.getAndSet(true)) {
      positions.blame(topic, failure);
    }
  }
}
