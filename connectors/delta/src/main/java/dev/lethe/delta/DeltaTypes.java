package dev.lethe.delta;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.FieldType.Primitive;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The Delta types of contract fields. */
public final class DeltaTypes {
  private DeltaTypes() {}

  /** Every column takes nulls: the masker enforces {@code required}, and erasure needs room. */
  static StructType struct(List<Field> storedFields) {
    return new StructType(
        storedFields.stream()
            .map(field -> new StructField(field.name(), of(field.type()), true))
            .toList());
  }

  static DataType of(FieldType type) {
    if (type instanceof FieldType.Struct struct) {
      return struct(struct.fields());
    }
    if (type instanceof FieldType.ListOf list) {
      return new ArrayType(of(list.element().type()), true);
    }
    if (type instanceof FieldType.MapOf map) {
      return new MapType(StringType.STRING, of(map.value().type()), true);
    }
    if (type instanceof FieldType.Decimal decimal) {
      return new DecimalType(decimal.precision(), decimal.scale());
    }
    return switch ((Primitive) type) {
      case STRING, JSON -> StringType.STRING;
      case BOOLEAN -> BooleanType.BOOLEAN;
      case INT -> IntegerType.INTEGER;
      case LONG -> LongType.LONG;
      case FLOAT -> FloatType.FLOAT;
      case DOUBLE -> DoubleType.DOUBLE;
      case BINARY -> BinaryType.BINARY;
      case DATE -> DateType.DATE;
      case TIMESTAMP -> TimestampType.TIMESTAMP;
    };
  }

  public static List<Column> columns(List<StructField> fields) {
    return fields.stream()
        .map(field -> new Column(field.getName(), neutral(field.getDataType()), field.isNullable()))
        .toList();
  }

  private static ColumnType neutral(DataType type) {
    if (type instanceof StructType struct) {
      return new ColumnType.Struct(columns(struct.fields()));
    }
    if (type instanceof ArrayType array) {
      return new ColumnType.ListOf(neutral(array.getElementType()), array.containsNull());
    }
    if (type instanceof MapType map) {
      return new ColumnType.MapOf(
          neutral(map.getKeyType()), neutral(map.getValueType()), map.isValueContainsNull());
    }
    if (type instanceof DecimalType decimal) {
      return new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale());
    }
    // Text with a collation prints that too.
    String name = type instanceof StringType ? "string" : type.toString();
    return Arrays.stream(ColumnType.Simple.values())
        .filter(simple -> simple.toString().equals(name))
        .findFirst()
        .orElse(ColumnType.Simple.OTHER);
  }

  /** The table's column at a contract's path, whatever its letter case. */
  public static Optional<StructField> find(StructType schema, FieldPath path) {
    Optional<StructField> found = Optional.of(new StructField("", schema, false));
    for (String step : path.steps()) {
      found = found.flatMap(parent -> child(parent.getDataType(), step));
    }
    return found;
  }

  /** The columns one step down, an array's element and a map's value among them. */
  public static List<StructField> children(DataType type) {
    if (type instanceof ArrayType array) {
      return List.of(
          new StructField(FieldPath.ELEMENT, array.getElementType(), array.containsNull()));
    }
    if (type instanceof MapType map) {
      return List.of(
          new StructField(FieldPath.VALUE, map.getValueType(), map.isValueContainsNull()));
    }
    return type instanceof StructType struct ? struct.fields() : List.of();
  }

  static Optional<StructField> child(DataType parent, String step) {
    return children(parent).stream()
        .filter(field -> field.getName().equalsIgnoreCase(step))
        .findFirst();
  }
}
