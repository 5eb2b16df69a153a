package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.FieldType;
import dev.lethe.id.Placeholders;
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
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What stands where a value was erased and null will not do. A long text proves that it is ours. A
 * number or a date never does, since real ones lie in the same range.
 */
public final class StandIns {
  public static final String PREFIX = Placeholders.ERASED_PREFIX;

  /** The first stand-in date, as days since 1970: 9000-01-01. */
  public static final long FIRST_DAY = 2_567_655;

  public static final long DAYS = 300_000;
  public static final long LONGS = 1L << 52;
  public static final int INTS = 1 << 26;

  /** The stand-in for every floating-point number. */
  public static final float REAL = -Float.MAX_VALUE;

  public static final Pattern TEXT = Placeholders.ERASED;

  private static final Pattern CUT_TEXT = Pattern.compile(PREFIX + "[0-9a-f]{1,15} *");

  private StandIns() {}

  /** Whether a value can only be one that an erasure or redaction wrote. */
  public static boolean isErased(Object value) {
    if (value instanceof String text) {
      return Placeholders.isOne(text);
    }
    return value instanceof byte[] bytes
        && bytes.length <= 80
        && isErased(new String(bytes, UTF_8));
  }

  /** Whether an erasure could have written a value. It may as well be a real one. */
  public static boolean mayBeErased(Object value) {
    if (value instanceof String text) {
      return isErased(text) || (text.startsWith(PREFIX) && CUT_TEXT.matcher(text).matches());
    }
    if (value instanceof Long number) {
      return number < Long.MIN_VALUE + LONGS;
    }
    if (value instanceof Integer number) {
      return number < Integer.MIN_VALUE + INTS;
    }
    if (value instanceof Instant time) {
      return mayBeErased(LocalDate.ofInstant(time, ZoneOffset.UTC));
    }
    if (value instanceof LocalDateTime time) {
      return mayBeErased(time.toLocalDate());
    }
    if (value instanceof LocalDate date) {
      return date.toEpochDay() >= FIRST_DAY && date.toEpochDay() < FIRST_DAY + DAYS;
    }
    if (value instanceof BigDecimal number) {
      return number.signum() < 0 && number.unscaledValue().toString().matches("-9{4,}");
    }
    return isErased(value) || isLowest(value);
  }

  private static boolean isLowest(Object value) {
    return value.equals(Short.MIN_VALUE)
        || value.equals(Byte.MIN_VALUE)
        || value.equals(REAL)
        || value.equals((double) REAL);
  }

  /**
   * Whether a value is as an erasure may have left it.
   *
   * @param neverNull whether a stand-in is expected, so that false and small decimals count too
   */
  public static boolean isEmptied(@Nullable Object value, boolean neverNull) {
    return hasOnly(
        value,
        leaf ->
            (leaf instanceof String || neverNull)
                && (mayBeErased(leaf)
                    || leaf.equals(false)
                    || (leaf instanceof BigDecimal number
                        && number.unscaledValue().toString().matches("-9+"))));
  }

  /**
   * Whether nothing of a person can be left in a value, whoever wrote it.
   *
   * @param neverNull whether it would get a stand-in, which for some types is always the same
   */
  public static boolean isSurelyEmptied(@Nullable Object value, boolean neverNull) {
    return hasOnly(
        value,
        leaf ->
            (leaf instanceof String || neverNull)
                && (isErased(leaf) || isLowest(leaf) || leaf.equals(false)));
  }

  // A map (sorted, unlike a struct) has to be empty, since its keys are data too.
  private static boolean hasOnly(@Nullable Object value, Predicate<Object> harmless) {
    if (value instanceof Map<?, ?> map) {
      return map instanceof SortedMap
          ? map.isEmpty()
          : map.values().stream().allMatch(item -> hasOnly(item, harmless));
    }
    return value instanceof List<?> list ? list.isEmpty() : value == null || harmless.test(value);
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
