package dev.lethe.delta;

import static java.util.Objects.requireNonNull;

import dev.lethe.record.Values;
import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A list of plain values, as Kernel's Parquet writer wants to see it. */
record ValueVector(DataType type, List<? extends @Nullable Object> values) implements ColumnVector {
  @Override
  public DataType getDataType() {
    return type;
  }

  @Override
  public int getSize() {
    return values.size();
  }

  @Override
  public void close() {}

  @Override
  public boolean isNullAt(int row) {
    return values.get(row) == null;
  }

  @Override
  public boolean getBoolean(int row) {
    return (Boolean) at(row);
  }

  @Override
  public int getInt(int row) {
    return at(row) instanceof LocalDate date ? (int) date.toEpochDay() : (Integer) at(row);
  }

  @Override
  public long getLong(int row) {
    return at(row) instanceof Instant time ? Values.micros(time) : (Long) at(row);
  }

  @Override
  public float getFloat(int row) {
    return (Float) at(row);
  }

  @Override
  public double getDouble(int row) {
    return (Double) at(row);
  }

  @Override
  public byte[] getBinary(int row) {
    return (byte[]) at(row);
  }

  @Override
  public String getString(int row) {
    return (String) at(row);
  }

  @Override
  public BigDecimal getDecimal(int row) {
    return (BigDecimal) at(row);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    StructField field = ((StructType) type).at(ordinal);
    List<@Nullable Object> column = new ArrayList<>(values.size());
    for (Object struct : values) {
      column.add(struct == null ? null : ((Map<?, ?>) struct).get(field.getName()));
    }
    return new ValueVector(field.getDataType(), column);
  }

  @Override
  public ArrayValue getArray(int row) {
    return new Elements(new ValueVector(((ArrayType) type).getElementType(), (List<?>) at(row)));
  }

  @Override
  public MapValue getMap(int row) {
    MapType mapType = (MapType) type;
    Map<?, ?> map = (Map<?, ?>) at(row);
    return new Entries(
        new ValueVector(mapType.getKeyType(), new ArrayList<>(map.keySet())),
        new ValueVector(mapType.getValueType(), new ArrayList<>(map.values())));
  }

  @Override
  public String toString() {
    return "ValueVector[" + type + "]";
  }

  private Object at(int row) {
    return requireNonNull(values.get(row));
  }

  private record Elements(ColumnVector getElements) implements ArrayValue {
    @Override
    public int getSize() {
      return getElements.getSize();
    }
  }

  private record Entries(ColumnVector getKeys, ColumnVector getValues) implements MapValue {
    @Override
    public int getSize() {
      return getKeys.getSize();
    }
  }
}
