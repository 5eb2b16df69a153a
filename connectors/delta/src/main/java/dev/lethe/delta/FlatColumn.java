package dev.lethe.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.parquet.ColumnEncoder;
import dev.lethe.record.Values;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** A top-level column of one value a row, as Parquet stores it. */
record FlatColumn(DataType type, PrimitiveType parquet) {
  private static final int INT_DIGITS = 9;
  private static final int LONG_DIGITS = 18;

  /** Empty for a type that only Kernel and Spark read and write for us. */
  static Optional<FlatColumn> of(StructField field) {
    DataType type = field.getDataType();
    BiFunction<PrimitiveTypeName, @Nullable LogicalTypeAnnotation, Optional<FlatColumn>> stored =
        (physical, logical) ->
            Optional.of(
                new FlatColumn(type, Types.optional(physical).as(logical).named(field.getName())));
    if (type instanceof DecimalType decimal && decimal.getPrecision() <= LONG_DIGITS) {
      return stored.apply(
          decimal.getPrecision() <= INT_DIGITS ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64,
          LogicalTypeAnnotation.decimalType(decimal.getScale(), decimal.getPrecision()));
    }
    return switch (type.toString()) {
      case "string" -> stored.apply(PrimitiveTypeName.BINARY, LogicalTypeAnnotation.stringType());
      case "boolean" -> stored.apply(PrimitiveTypeName.BOOLEAN, null);
      case "integer" -> stored.apply(PrimitiveTypeName.INT32, null);
      case "long" -> stored.apply(PrimitiveTypeName.INT64, null);
      case "float" -> stored.apply(PrimitiveTypeName.FLOAT, null);
      case "double" -> stored.apply(PrimitiveTypeName.DOUBLE, null);
      case "date" -> stored.apply(PrimitiveTypeName.INT32, LogicalTypeAnnotation.dateType());
      case "timestamp" ->
          stored.apply(
              PrimitiveTypeName.INT64,
              LogicalTypeAnnotation.timestampType(true, LogicalTypeAnnotation.TimeUnit.MICROS));
      default -> Optional.empty();
    };
  }

  /** Whether a file holds the column as we would write it, or the same with no nulls. */
  boolean isStoredAs(Type found) {
    return found.isPrimitive()
        && found.getName().equals(parquet.getName())
        && !found.isRepetition(Type.Repetition.REPEATED)
        && found.asPrimitiveType().getPrimitiveTypeName() == parquet.getPrimitiveTypeName()
        && Objects.equals(found.getLogicalTypeAnnotation(), parquet.getLogicalTypeAnnotation());
  }

  long readNumber(ColumnReader in) {
    return switch (parquet.getPrimitiveTypeName()) {
      case INT32 -> in.getInteger();
      case BOOLEAN -> in.getBoolean() ? 1 : 0;
      case FLOAT -> Float.floatToRawIntBits(in.getFloat());
      case DOUBLE -> Double.doubleToRawLongBits(in.getDouble());
      default -> in.getLong();
    };
  }

  static boolean isNull(ColumnReader in) {
    return in.getCurrentDefinitionLevel() < in.getDescriptor().getMaxDefinitionLevel();
  }

  /** The bytes of a number in a page; zero for text and for booleans. */
  int width() {
    return switch (parquet.getPrimitiveTypeName()) {
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      default -> 0;
    };
  }

  boolean isText() {
    return type instanceof StringType;
  }

  void write(ColumnEncoder out, @Nullable Object value) {
    if (value == null) {
      out.none();
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      out.text(bytes, 0, bytes.length);
    } else {
      out.number(number(value));
    }
  }

  private static long number(Object value) {
    if (value instanceof Instant time) {
      return Values.micros(time);
    }
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    }
    if (value instanceof BigDecimal exact) {
      return exact.unscaledValue().longValueExact();
    }
    if (value instanceof Float real) {
      return Float.floatToRawIntBits(real);
    }
    if (value instanceof Double real) {
      return Double.doubleToRawLongBits(real);
    }
    return value instanceof Boolean truth ? (truth ? 1 : 0) : ((Number) value).longValue();
  }

  /** The reader's current value, as {@link Vectors} gives it. */
  @Nullable Object read(ColumnReader in) {
    if (isNull(in)) {
      return null;
    }
    if (isText()) {
      return new String(in.getBinary().getBytes(), UTF_8);
    }
    long number = readNumber(in);
    if (type instanceof DecimalType decimal) {
      return BigDecimal.valueOf(number, decimal.getScale());
    }
    return switch (type.toString()) {
      case "boolean" -> Boolean.valueOf(number == 1);
      case "integer" -> Integer.valueOf((int) number);
      case "float" -> Float.valueOf(Float.intBitsToFloat((int) number));
      case "double" -> Double.valueOf(Double.longBitsToDouble(number));
      case "date" -> LocalDate.ofEpochDay(number);
      case "timestamp" -> Values.ofMicros(number);
      default -> Long.valueOf(number);
    };
  }

  void copy(ColumnReader in, ColumnEncoder out) {
    if (isNull(in)) {
      out.none();
    } else if (isText()) {
      ByteBuffer text = text(in);
      out.text(text.array(), text.arrayOffset() + text.position(), text.remaining());
    } else {
      out.number(readNumber(in));
    }
  }

  /** The current value in UTF-8, or a whole number in decimal, in a buffer that has an array. */
  ByteBuffer text(ColumnReader in) {
    if (!isText()) {
      return ByteBuffer.wrap(Long.toString(readNumber(in)).getBytes(UTF_8));
    }
    ByteBuffer text = in.getBinary().toByteBuffer();
    return text.hasArray() ? text : ByteBuffer.wrap(in.getBinary().getBytes());
  }
}
