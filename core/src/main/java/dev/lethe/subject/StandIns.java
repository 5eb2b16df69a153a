package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.FieldType;
import dev.lethe.masking.RecordShaper;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What stands where a value was erased and null will not do. Stand-ins are random within ranges
 * that real data does not use, so that a later query can tell them from a person's values.
 */
public final class StandIns {
  public static final String PREFIX = "erased:";

  /** The first stand-in date, as days since 1970: 9000-01-01. */
  public static final long FIRST_DAY = 2_567_655;

  public static final long DAYS = 300_000;
  public static final long LONGS = 1L << 52;
  public static final int INTS = 1 << 26;

  /** The stand-in for every floating-point number. */
  public static final float REAL = -Float.MAX_VALUE;

  /** A stand-in for text. It is shorter only where its column is. */
  public static final Pattern TEXT = Pattern.compile(PREFIX + "[0-9a-f]{1,64}");

  private StandIns() {}

  /** Whether a value is one that an erasure or redaction wrote. Null is not asked about. */
  public static boolean isErased(Object value) {
    if (value instanceof String text) {
      // A CHAR column pads what it is given.
      return (text.startsWith(RecordShaper.REDACTED)
              && text.stripTrailing().equals(RecordShaper.REDACTED))
          || (text.startsWith(PREFIX) && TEXT.matcher(text.stripTrailing()).matches());
    }
    if (value instanceof byte[] bytes) {
      return bytes.length <= 80 && isErased(new String(bytes, UTF_8));
    }
    if (value instanceof Long number) {
      return number < Long.MIN_VALUE + LONGS;
    }
    if (value instanceof Integer number) {
      return number < Integer.MIN_VALUE + INTS;
    }
    if (value instanceof Instant time) {
      return isErased(LocalDate.ofInstant(time, ZoneOffset.UTC));
    }
    if (value instanceof LocalDateTime time) {
      return isErased(time.toLocalDate());
    }
    if (value instanceof LocalDate date) {
      return date.toEpochDay() >= FIRST_DAY && date.toEpochDay() < FIRST_DAY + DAYS;
    }
    if (value instanceof BigDecimal number) {
      return number.signum() < 0 && number.unscaledValue().toString().matches("-9{4,}");
    }
    return value.equals(Short.MIN_VALUE)
        || value.equals(Byte.MIN_VALUE)
        || value.equals(REAL)
        || value.equals((double) REAL);
  }

  /**
   * Whether nothing of a person is left in a value. A map (sorted, unlike a struct) has to be
   * empty, since its keys are data too.
   *
   * @param neverNull whether a stand-in is expected, so that false and small decimals count too
   */
  public static boolean isEmptied(@Nullable Object value, boolean neverNull) {
    if (value instanceof Map<?, ?> map) {
      return map instanceof SortedMap
          ? map.isEmpty()
          : map.values().stream().allMatch(item -> isEmptied(item, neverNull));
    }
    if (value instanceof List<?> list) {
      return list.isEmpty();
    }
    if (value == null || value instanceof String) {
      return value == null || isErased(value);
    }
    return neverNull
        && (isErased(value)
            || value.equals(false)
            || (value instanceof BigDecimal number
                && number.unscaledValue().toString().matches("-9+")));
  }

  /** The stand-in that random bits give for a type. */
  public static @Nullable Object of(FieldType type, byte[] random) {
    long bits = ByteBuffer.wrap(random).getLong() >>> 12;
    String text = PREFIX + HexFormat.of().formatHex(random);
    LocalDate day = LocalDate.ofEpochDay(FIRST_DAY + bits % DAYS);
    if (type instanceof FieldType.Decimal decimal) {
      return lowestDecimal(decimal.precision(), decimal.scale());
    }
    if (type instanceof FieldType.Primitive primitive) {
      return switch (primitive) {
        case STRING, JSON -> text;
        case BINARY -> text.getBytes(UTF_8);
        case BOOLEAN -> false;
        case INT -> Integer.MIN_VALUE + (int) (bits % INTS);
        case LONG -> Long.MIN_VALUE + bits % LONGS;
        case FLOAT -> REAL;
        case DOUBLE -> (double) REAL;
        case DATE -> day;
        case TIMESTAMP -> day.atStartOfDay().toInstant(ZoneOffset.UTC);
      };
    }
    return type instanceof FieldType.ListOf
        ? List.of()
        : type instanceof FieldType.Unknown ? null : Map.of();
  }

  public static BigDecimal lowestDecimal(int precision, int scale) {
    return new BigDecimal(BigInteger.ONE.subtract(BigInteger.TEN.pow(precision)), scale);
  }
}
