package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lethe.json.Json;
import dev.lethe.record.Rejection;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The JSON value on {@code <table>.rejected}: where a record is and why it was rejected, and none
 * of its content.
 *
 * @param timestamp the raw record's, by which a redrive knows that it has the same record
 * @param epoch the stream's at the time, if it has change data
 */
public record RejectedRecord(
    int format,
    String topic,
    int partition,
    long offset,
    long timestamp,
    Rejection.Code code,
    @Nullable String field,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer epoch) {

  static RejectedRecord of(RawRecord raw, Rejection rejection, @Nullable Integer epoch) {
    return new RejectedRecord(
        1,
        raw.topic(),
        raw.partition(),
        raw.offset(),
        raw.timestamp(),
        rejection.code(),
        rejection.field(),
        epoch);
  }

  /** Its key on the rejected topic, and on the redriven one. */
  public String key() {
    return key(topic, partition, offset, timestamp);
  }

  static String keyOf(RawRecord raw) {
    return key(raw.topic(), raw.partition(), raw.offset(), raw.timestamp());
  }

  private static String key(String topic, int partition, long offset, long timestamp) {
    return topic + "/" + partition + "/" + offset + "/" + timestamp;
  }

  byte[] encode() {
    return Json.write(this).getBytes(UTF_8);
  }

  ProducerRecord<byte[], byte[]> on(String destination) {
    return new ProducerRecord<>(destination, key().getBytes(UTF_8), encode());
  }
}
