package dev.lethe.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.lethe.json.Json;
import dev.lethe.text.Ascii;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plain values as text and as numbers. */
public final class Values {
  private static final int MOST_DECIMAL_BYTES = 512;
  private static final int MOST_SCALE = 1000;

  private Values() {}

  /** A value's text: plain decimals, ISO 8601 times, base64 for bytes, and JSON for the nested. */
  public static String text(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    if (value instanceof Double || value instanceof Float) {
      return decimal((Number) value).map(BigDecimal::toPlainString).orElseGet(value::toString);
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return isNested(value) ? Json.write(value) : value.toString();
  }

  public static boolean isNested(Object value) {
    return value instanceof Map || value instanceof List;
  }

  /** A number as it is written in decimal; empty for NaN and the infinities. */
  public static Optional<BigDecimal> decimal(Number number) {
    if (number instanceof BigDecimal exact) {
      return Optional.of(exact);
    }
    if (!(number instanceof Double || number instanceof Float)) {
      return Optional.of(BigDecimal.valueOf(number.longValue()));
    }
    if (!Double.isFinite(number.doubleValue())) {
      return Optional.empty();
    }
    // The JDK's own digits changed in version 19, and tokens must not.
    String digits =
        number instanceof Float
            ? NumberOutput.toString(number.floatValue(), true)
            : NumberOutput.toString(number.doubleValue(), true);
    return Optional.of(new BigDecimal(digits));
  }

  /** A decimal from its digits in two's complement; empty if it is absurdly long or fine. */
  public static Optional<BigDecimal> decimal(byte[] digits, long scale) {
    return digits.length == 0
            || digits.length > MOST_DECIMAL_BYTES
            || scale > MOST_SCALE
            || scale < -MOST_SCALE
        ? Optional.empty()
        : Optional.of(new BigDecimal(new BigInteger(digits), (int) scale));
  }

  static boolean isUtf8(byte[] bytes, int offset, int length) {
    return Ascii.isAscii(bytes, offset, length) || utf8(bytes, offset, length).isPresent();
  }

  public static Instant ofMicros(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getLong(ChronoField.MICRO_OF_SECOND);
  }

  /** Empty if the bytes are not UTF-8. */
  public static Optional<String> utf8(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, UTF_8);
    if (text.indexOf('\uFFFD') < 0) {
      return Optional.of(text);
    }
    byte[] again = text.getBytes(UTF_8);
    boolean same = Arrays.equals(again, 0, again.length, bytes, offset, offset + length);
    return same ? Optional.of(text) : Optional.empty();
  }
}
