package dev.lethe.stream.debezium;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives Debezium's numbers, base64 and JSON text the meaning that their schema or the contract
 * tells.
 */
final class ConnectValues {
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  private static final int ZONED_DAY_LENGTH = "2026-01-02Z".length();
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
  private static final Set<FieldType> NUMBERS =
      Set.of(
          FieldType.Primitive.INT,
          FieldType.Primitive.LONG,
          FieldType.Primitive.FLOAT,
          FieldType.Primitive.DOUBLE);

  private ConnectValues() {}

  /** A copy in which the declared fields are plain values. The others are dropped later, unread. */
  static Map<String, @Nullable Object> struct(
      Map<?, ?> record, ConnectType type, List<Field> fields) {
    Map<String, @Nullable Object> plain = new LinkedHashMap<>();
    record.forEach((name, value) -> plain.put((String) name, value));
    Function<String, ConnectType> members = type.members();
    for (Field field : fields) {
      Object value = plain.get(field.name());
      if (value != null && isRead(field)) {
        plain.put(field.name(), value(value, members.apply(field.name()), field));
      }
    }
    return plain;
  }

  /** False where the masking gives the same for every value. */
  static boolean isRead(Field field) {
    return !field.isMaskedBy(Masking.Strategy.NULLIFY)
        && !field.isMaskedBy(Masking.Strategy.REDACT);
  }

  /** A number or a decimal in any of its forms. */
  static Optional<Number> asNumber(@Nullable Object value, ConnectType type) {
    Object digits = value instanceof Map<?, ?> variable ? variable.get("value") : value;
    Object scale = value instanceof Map<?, ?> variable ? variable.get("scale") : type.scale();
    if (digits instanceof String text
        && scale != null
        && text.length() % 4 == 0
        && BASE64.matcher(text).matches()) {
      digits = Base64.getDecoder().decode(text);
    }
    if (digits instanceof byte[] bytes) {
      return decimal(bytes, scale).map(Number.class::cast);
    }
    return digits instanceof Number number ? Optional.of(number) : Optional.empty();
  }

  private static @Nullable Object value(@Nullable Object value, ConnectType type, Field field) {
    FieldType wanted = field.type();
    if (value instanceof String text) {
      return text(text, type, field);
    }
    if (value instanceof Long number) {
      return isNumber(wanted) ? number : time(number, type, field);
    }
    // JSON's numbers of 19 digits are read as decimals, and a time in nanoseconds has that many.
    if (value instanceof BigDecimal number
        && number.scale() == 0
        && number.unscaledValue().bitLength() < Long.SIZE) {
      return value(number.longValue(), type, field);
    }
    if (value instanceof byte[] digits && type.name().equals(DECIMAL)) {
      return decimal(digits, type.scale(), field);
    }
    if (value instanceof List<?> items) {
      Field element = wanted instanceof FieldType.ListOf list ? list.element() : field;
      return items.stream().map(item -> value(item, type.element(), element)).toList();
    }
    return value instanceof Map<?, ?> map ? map(map, type, field) : value;
  }

  private static Object map(Map<?, ?> map, ConnectType type, Field field) {
    if (field.type() instanceof FieldType.Struct struct) {
      return struct(map, type, struct.fields());
    }
    if (field.type() instanceof FieldType.MapOf entries) {
      Map<Object, @Nullable Object> plain = new LinkedHashMap<>();
      map.forEach((key, item) -> plain.put(key, value(item, type.element(), entries.value())));
      return plain;
    }
    // A numeric column with no scale of its own.
    if (map.keySet().equals(Set.of("scale", "value"))) {
      Object digits = map.get("value");
      return decimal(
          digits instanceof byte[] bytes ? bytes : base64(String.valueOf(digits), field),
          map.get("scale"),
          field);
    }
    return map;
  }

  private static @Nullable Object text(String text, ConnectType type, Field field) {
    if (type.isBytes() || (!type.isKnown() && field.type() == FieldType.Primitive.BINARY)) {
      return value(base64(text, field), type, field);
    }
    // "1234" is a number, and as base64 it is another.
    if (!type.isKnown()
        && isNumber(field.type())
        && text.length() % 4 == 0
        && BASE64.matcher(text).matches()) {
      throw new Rejection(Rejection.Code.UNKNOWN_UNIT, field.path());
    }
    // As time.precision.mode=isostring writes a day.
    if (field.type() == FieldType.Primitive.DATE
        && text.length() == ZONED_DAY_LENGTH
        && text.endsWith("Z")) {
      return text.substring(0, ZONED_DAY_LENGTH - 1);
    }
    if (field.type().children().isEmpty()) {
      return text;
    }
    try {
      return JsonRecords.readValue(text);
    } catch (Rejection notJson) {
      throw new Rejection(Rejection.Code.TYPE_MISMATCH, field.path());
    }
  }

  private static Object time(long number, ConnectType type, Field field) {
    try {
      return switch (type.name()) {
        case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" ->
            LocalDate.ofEpochDay(number);
        case "io.debezium.time.Time", "org.apache.kafka.connect.data.Time" ->
            ofDay(Math.multiplyExact(number, 1_000_000));
        case "io.debezium.time.MicroTime" -> ofDay(Math.multiplyExact(number, 1000));
        case "io.debezium.time.NanoTime" -> ofDay(number);
        case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" ->
            local(Instant.ofEpochMilli(number));
        case "io.debezium.time.MicroTimestamp" -> local(Values.ofMicros(number));
        case "io.debezium.time.NanoTimestamp" -> local(Instant.EPOCH.plusNanos(number));
        default -> bare(number, type, field);
      };
    } catch (DateTimeException | ArithmeticException outOfRange) {
      throw new Rejection(Rejection.Code.TYPE_MISMATCH, field.path());
    }
  }

  private static Long bare(long number, ConnectType type, Field field) {
    if (!type.isKnown()
        && (field.type() == FieldType.Primitive.DATE
            || field.type() == FieldType.Primitive.TIMESTAMP)) {
      throw new Rejection(Rejection.Code.UNKNOWN_UNIT, field.path());
    }
    return number;
  }

  /** Postgres has a time for the end of the day. */
  private static Object ofDay(long nanos) {
    return nanos == Duration.ofDays(1).toNanos() ? "24:00:00" : LocalTime.ofNanoOfDay(nanos);
  }

  private static LocalDateTime local(Instant time) {
    return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  private static boolean isNumber(FieldType type) {
    return type instanceof FieldType.Decimal
        || (type instanceof FieldType.Primitive && NUMBERS.contains(type));
  }

  private static BigDecimal decimal(byte[] digits, @Nullable Object scale, Field field) {
    return decimal(digits, scale)
        .orElseThrow(() -> new Rejection(Rejection.Code.TYPE_MISMATCH, field.path()));
  }

  private static Optional<BigDecimal> decimal(byte[] digits, @Nullable Object scale) {
    return Optional.of(String.valueOf(scale))
        .filter(text -> text.matches("-?\\d{1,4}"))
        .flatMap(text -> Values.decimal(digits, Integer.parseInt(text)));
  }

  private static byte[] base64(String text, Field field) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException notBase64) {
      throw new Rejection(Rejection.Code.TYPE_MISMATCH, field.path());
    }
  }
}
