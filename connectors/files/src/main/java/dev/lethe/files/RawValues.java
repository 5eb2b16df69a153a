package dev.lethe.files;

import dev.lethe.record.Values;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;

/** The conversions that Avro's and Parquet's values share. */
final class RawValues {
  private RawValues() {}

  /** Writers often store text as plain bytes, and an id must be found there too. */
  static Object ofBytes(byte[] bytes, boolean isUuid) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return isUuid
        ? new UUID(halves.getLong(), halves.getLong()).toString()
        : Values.utf8(bytes, 0, bytes.length)
            .<Object>map(text -> text)
            .orElse(ByteBuffer.wrap(bytes));
  }

  static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  /** The unit is millis, micros or nanos, in any letter case. */
  static Instant time(long sinceEpoch, String unit) {
    return Instant.EPOCH.plus(sinceEpoch, ChronoUnit.valueOf(unit.toUpperCase(Locale.ROOT)));
  }

  /** As a decimal, these bytes are -1 in its last place. */
  static byte[] ones(int length) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) -1);
    return bytes;
  }
}
