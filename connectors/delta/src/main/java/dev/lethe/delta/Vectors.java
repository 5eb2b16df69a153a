package dev.lethe.delta;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.record.Values;
import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.VariantType;
import io.delta.kernel.utils.CloseableIterator;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Moves between Kernel's column vectors and plain values. */
final class Vectors {
  private Vectors() {}

  public static <T> CloseableIterator<T> iterator(List<T> items) {
    return Utils.toCloseableIterator(items.iterator());
  }

  public static ColumnarBatch batch(StructType schema, List<Map<String, @Nullable Object>> rows) {
    ColumnVector whole = new ValueVector(schema, rows);
    ColumnVector[] columns =
        IntStream.range(0, schema.length()).mapToObj(whole::getChild).toArray(ColumnVector[]::new);
    return new DefaultColumnarBatch(rows.size(), schema, columns);
  }

  /** A struct comes as a map of lower-case names, and a map as a sorted map. */
  public static @Nullable Object read(ColumnVector vector, int row) {
    return read(vector, row, vector.getDataType());
  }

  /** The same with the table's own type, since with column mapping a file has other names. */
  public static @Nullable Object read(ColumnVector vector, int row, DataType type) {
    if (vector.isNullAt(row)) {
      return null;
    }
    if (type instanceof StructType struct) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (int i = 0; i < struct.length(); i++) {
        fields.put(
            struct.at(i).getName().toLowerCase(Locale.ROOT),
            read(vector.getChild(i), row, struct.at(i).getDataType()));
      }
      return fields;
    }
    if (type instanceof ArrayType list) {
      ArrayValue array = vector.getArray(row);
      ColumnVector elements = array.getElements();
      return IntStream.range(0, array.getSize())
          .mapToObj(i -> read(elements, i, list.getElementType()))
          .toList();
    }
    if (type instanceof MapType pairs) {
      MapValue map = vector.getMap(row);
      Map<String, @Nullable Object> entries = new TreeMap<>();
      for (int i = 0; i < map.getSize(); i++) {
        entries.put(
            Values.text(requireNonNull(read(map.getKeys(), i, pairs.getKeyType()))),
            read(map.getValues(), i, pairs.getValueType()));
      }
      return entries;
    }
    if (type instanceof VariantType) {
      // One zero byte is a variant's own null, which stands in where a column takes no other.
      boolean isNull =
          read(vector.getChild(0), row) instanceof byte[] value
              && Arrays.equals(value, new byte[1]);
      return isNull ? null : read(vector, row, UnreadTypes.VARIANT);
    }
    return single(vector, row, type);
  }

  private static Object single(ColumnVector vector, int row, DataType type) {
    if (type instanceof StringType) {
      return vector.getString(row);
    }
    if (type instanceof DecimalType) {
      return vector.getDecimal(row);
    }
    return switch (type.toString()) {
      case "boolean" -> vector.getBoolean(row);
      case "byte" -> vector.getByte(row);
      case "short" -> vector.getShort(row);
      case "integer" -> vector.getInt(row);
      case "long" -> vector.getLong(row);
      case "float" -> vector.getFloat(row);
      case "double" -> vector.getDouble(row);
      case "binary" -> vector.getBinary(row);
      case "date" -> LocalDate.ofEpochDay(vector.getInt(row));
      case "timestamp" -> Values.ofMicros(vector.getLong(row));
      case "timestamp_ntz" ->
          LocalDateTime.ofInstant(Values.ofMicros(vector.getLong(row)), ZoneOffset.UTC);
      default ->
          throw new Refusal(
              "Lethe cannot read a column of the type " + type + ". Store it as text or binary.");
    };
  }
}
