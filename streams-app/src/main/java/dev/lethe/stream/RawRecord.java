package dev.lethe.stream;

import dev.lethe.kafka.TopicReader;
import dev.lethe.registry.SchemaId;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** A record of a raw topic. It never prints. */
@SuppressWarnings("ArrayRecordComponent")
record RawRecord(
    String topic,
    int partition,
    long offset,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    Headers headers) {
  static RawRecord of(ConsumerRecord<byte[], byte[]> record) {
    return new RawRecord(
        record.topic(),
        record.partition(),
        record.offset(),
        Math.max(0, record.timestamp()),
        record.key(),
        record.value(),
        record.headers());
  }

  /** Passes on all that lies between two sets of offsets, partition by partition. */
  static void read(
      TopicReader reader,
      Map<TopicPartition, Long> from,
      Map<TopicPartition, Long> ends,
      Consumer<RawRecord> action) {
    from.forEach(
        (partition, first) ->
            reader.read(
                partition,
                first,
                ends.getOrDefault(partition, first),
                record -> {
                  action.accept(of(record));
                  return true;
                }));
  }

  /** Passes on the last few records before each of these offsets that the topic still has. */
  static void readNewest(
      TopicReader reader,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      int few,
      Consumer<RawRecord> action) {
    Map<TopicPartition, Long> from = new HashMap<>();
    ends.forEach(
        (partition, end) ->
            from.put(partition, Math.max(end - few, starts.getOrDefault(partition, end))));
    read(reader, from, ends, action);
  }

  byte @Nullable [] valueSchema() {
    return header(SchemaId.VALUE_HEADER);
  }

  byte @Nullable [] keySchema() {
    return header(SchemaId.KEY_HEADER);
  }

  byte @Nullable [] header(String name) {
    Header header = headers.lastHeader(name);
    return header == null ? null : header.value();
  }

  @Override
  public String toString() {
    return "RawRecord[" + topic + "/" + partition + "/" + offset + "]";
  }
}
