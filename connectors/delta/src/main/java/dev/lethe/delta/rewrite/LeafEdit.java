package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;

import dev.lethe.delta.DeltaTypes;
import dev.lethe.table.FileMask;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ClassUtils;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * How a change to a field shows in one of the stored columns inside it. Parquet gives each value a
 * definition level, which says how far down the path it is not null. So making a struct, a list or
 * a map null or empty means writing one lower level in place of all its values, in each of its
 * columns.
 *
 * @param node the field that changes
 * @param level the definition level to write
 * @param value from the old value's bytes to the new value, where that level calls for one
 */
record LeafEdit(
    FileColumns.Node node, int level, @Nullable StoredValue value, boolean sparesStandIns) {
  /** What replaces a value in the row with this number, as the file stores it. */
  interface StoredValue {
    Object apply(byte[] old, int row);
  }

  static final long JULIAN_DAY_OF_1970 = 2_440_588;

  /** Empty where none of the changes reaches this column. The outermost one counts. */
  static Optional<LeafEdit> of(FileColumns.Leaf leaf, List<FieldChange> changes) {
    List<FileColumns.Node> nodes = leaf.nodes();
    return changes.stream()
        .filter(
            change ->
                change.steps().size() <= nodes.size()
                    && nodes.get(change.steps().size() - 1).steps().equals(change.steps()))
        .min(Comparator.comparingInt(change -> change.steps().size()))
        .map(change -> of(leaf, change));
  }

  private static LeafEdit of(FileColumns.Leaf leaf, FieldChange change) {
    int depth = change.steps().size() - 1;
    FileColumns.Node changed = leaf.nodes().get(depth);
    boolean spares = changed.field().getDataType() instanceof StringType && change.sparesStandIns();
    FieldChange.NewValue plain = change.value();
    if (plain == null) {
      return new LeafEdit(changed, nullLevel(changed), null, spares);
    }
    // A struct that may not be null has nulls in the members that take them, and stand-ins in the
    // rest.
    FileColumns.Node node = changed;
    while (node.field().getDataType() instanceof StructType) {
      node = leaf.nodes().get(++depth);
      if (node.field().isNullable()) {
        return new LeafEdit(changed, nullLevel(node), null, false);
      }
    }
    if (!DeltaTypes.children(node.field().getDataType()).isEmpty()) {
      return new LeafEdit(changed, node.present(), null, false);
    }
    StructField column = node.field();
    if (column.getDataType() instanceof StringType
        && leaf.nodes().stream()
            .map(FileColumns.Node::field)
            .anyMatch(NewValues::limitsInnerText)) {
      throw new NeedsSpark();
    }
    StoredValue value =
        (old, row) ->
            stored(
                plain.of(column, old, row), column.getDataType(), leaf.column().getPrimitiveType());
    // Once now, so that a value which the file cannot store is known before anything is written.
    requireNonNull(value.apply(new byte[0], FileMask.NO_ROW));
    return new LeafEdit(changed, node.present(), value, spares);
  }

  private static int nullLevel(FileColumns.Node node) {
    if (!node.stored().isRepetition(Type.Repetition.OPTIONAL)) {
      throw new NeedsSpark();
    }
    return node.present() - 1;
  }

  /** A file that was written before its column's type was widened has no room for the stand-in. */
  private static Object stored(Object value, DataType type, PrimitiveType parquet) {
    Object stored = value;
    if (value instanceof String text) {
      stored = Binary.fromString(text);
    } else if (value instanceof byte[] bytes) {
      stored = Binary.fromConstantByteArray(bytes);
    } else if (value instanceof BigDecimal number) {
      stored = decimal(number, parquet);
    } else if (value instanceof LocalDate day) {
      stored =
          type instanceof DateType ? Integer.valueOf((int) day.toEpochDay()) : time(day, parquet);
    }
    Class<?> wanted = ClassUtils.primitiveToWrapper(parquet.getPrimitiveTypeName().javaType);
    int bits =
        parquet.getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole
            ? whole.getBitWidth()
            : Long.SIZE;
    if (!wanted.isInstance(stored)
        || (stored instanceof Integer number
            && bits < Integer.SIZE
            && number < -(1 << (bits - 1)))) {
      throw new NeedsSpark();
    }
    return stored;
  }

  private static Object decimal(BigDecimal lowest, PrimitiveType parquet) {
    if (!LogicalTypeAnnotation.decimalType(lowest.scale(), lowest.precision())
        .equals(parquet.getLogicalTypeAnnotation())) {
      throw new NeedsSpark();
    }
    byte[] digits = lowest.unscaledValue().toByteArray();
    byte[] fixed = new byte[Math.max(digits.length, parquet.getTypeLength())];
    Arrays.fill(fixed, (byte) -1);
    System.arraycopy(digits, 0, fixed, fixed.length - digits.length, digits.length);
    return switch (parquet.getPrimitiveTypeName()) {
      case INT32 -> Integer.valueOf(lowest.unscaledValue().intValueExact());
      case INT64 -> Long.valueOf(lowest.unscaledValue().longValueExact());
      default -> Binary.fromConstantByteArray(fixed);
    };
  }

  private static Object time(LocalDate day, PrimitiveType parquet) {
    if (parquet.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
      return new NanoTime((int) (day.toEpochDay() + JULIAN_DAY_OF_1970), 0).toBinary();
    }
    if (parquet.getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time
        && time.getUnit() != LogicalTypeAnnotation.TimeUnit.NANOS) {
      return TimeUnit.DAYS.toMillis(day.toEpochDay())
          * (time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS ? 1000 : 1);
    }
    throw new NeedsSpark();
  }
}
