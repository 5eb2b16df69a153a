package dev.lethe.delta.rewrite;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.math.LongMath;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.TimestampType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** How the log writes a column's lowest or highest value. What it cuts short, it moves outwards. */
enum LogBounds {
  LOWEST(RoundingMode.FLOOR),
  HIGHEST(RoundingMode.CEILING);

  private static final int LONGEST_TEXT = 64;
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final RoundingMode outwards;

  LogBounds(RoundingMode outwards) {
    this.outwards = outwards;
  }

  /** Empty where the log has no way to write the value. An INT96 is given in microseconds. */
  Optional<JsonNode> of(Object value, FileColumns.Leaf leaf) {
    DataType type = leaf.innermost().field().getDataType();
    PrimitiveType stored = leaf.column().getPrimitiveType();
    if (type instanceof StringType && value instanceof Binary bytes) {
      return text(bytes).map(JSON::textNode);
    }
    if (stored.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      BigInteger digits =
          value instanceof Binary bytes
              ? new BigInteger(bytes.getBytes())
              : BigInteger.valueOf(((Number) value).longValue());
      return Optional.of(JSON.numberNode(new BigDecimal(digits, decimal.getScale())));
    }
    if (value instanceof Boolean truth) {
      return Optional.of(JSON.booleanNode(truth));
    }
    if (!(value instanceof Number number)) {
      return Optional.empty();
    }
    return switch (type.toString()) {
      case "byte", "short", "integer", "long" -> Optional.of(JSON.numberNode(number.longValue()));
      case "float", "double" ->
          Double.isFinite(number.doubleValue())
              ? Optional.of(JSON.numberNode(number.doubleValue()))
              : Optional.empty();
      case "date" ->
          Optional.of(LocalDate.ofEpochDay(number.intValue()))
              .filter(LogBounds::isOrdinary)
              .map(day -> JSON.textNode(day.toString()));
      case "timestamp", "timestamp_ntz" ->
          time(number.longValue(), stored)
              .map(text -> JSON.textNode(type instanceof TimestampType ? text + "Z" : text));
      default -> Optional.empty();
    };
  }

  private Optional<String> text(Binary bytes) {
    String text = bytes.toStringUsingUTF8();
    if (!Binary.fromString(text).equals(bytes)) {
      return Optional.empty();
    }
    if (text.codePointCount(0, text.length()) <= LONGEST_TEXT) {
      return Optional.of(text);
    }
    int end = text.offsetByCodePoints(0, LONGEST_TEXT);
    if (this == LOWEST) {
      return Optional.of(text.substring(0, end));
    }
    return text.codePointAt(end) == Character.MAX_CODE_POINT
        ? Optional.empty()
        : Optional.of(text.substring(0, end) + Character.toString(Character.MAX_CODE_POINT));
  }

  private Optional<String> time(long number, PrimitiveType stored) {
    long perMillisecond = 1000;
    if (stored.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time) {
      perMillisecond =
          switch (time.getUnit()) {
            case MILLIS -> 1;
            case MICROS -> 1000;
            case NANOS -> 1_000_000;
          };
    } else if (stored.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.INT96) {
      return Optional.empty();
    }
    Instant instant = Instant.ofEpochMilli(LongMath.divide(number, perMillisecond, outwards));
    return Optional.of(LocalDateTime.ofInstant(instant, ZoneOffset.UTC))
        .filter(at -> isOrdinary(at.toLocalDate()))
        .map(DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)::format);
  }

  // Engines differ on the calendar before 1900, and on how to write a year past 9999.
  private static boolean isOrdinary(LocalDate day) {
    return day.getYear() >= 1900 && day.getYear() <= 9999;
  }
}
