package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.record.Rejection;
import dev.lethe.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * The JSON value on {@code <table>.rejected}: where a record is and why it was rejected, and none
 * of its content.
 *
 * @param timestamp the raw record's, by which a redrive knows that it has the same record
 */
public record RejectedRecord(
    int format,
    String topic,
    int partition,
    long offset,
    long timestamp,
    Rejection.Code code,
    @Nullable String field) {
  static RejectedRecord of(RawRecord raw, Rejection rejection) {
    return new RejectedRecord(
        1,
        raw.topic(),
        raw.partition(),
        raw.offset(),
        raw.timestamp(),
        rejection.code(),
        rejection.field());
  }

  /** Its key on the rejected topic, and on the redriven one. */
  public String key() {
    return topic + "/" + partition + "/" + offset + "/" + timestamp;
  }

  byte[] encode() {
    return Json.write(this).getBytes(UTF_8);
  }
}
