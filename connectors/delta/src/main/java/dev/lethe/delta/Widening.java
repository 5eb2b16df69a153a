package dev.lethe.delta;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Location;
import dev.lethe.table.TableMarks;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Fits a table to its contract by adding columns, and refuses every change that would do harm. */
final class Widening {
  private static final Set<String> SHOWS_NOTHING = Set.of("redact", "nullify");

  private Widening() {}

  static void refuseLosses(Contract contract, Map<String, String> before, Map<String, String> now) {
    before.forEach(
        (path, was) -> {
          String masking = now.get(path);
          Location at = contract.field(path).map(Field::location).orElse(contract.location());
          String column = "'" + path + "' of " + contract.table();
          if (masking == null) {
            throw at.mistake(
                column
                    + " is no longer declared, so its new values would be lost and its old ones"
                    + " never erased. Declare it again; 'masking: nullify' stops filling it.");
          }
          if (!masking.equals(was)
              && !was.equals(TableMarks.UNMASKED)
              && !SHOWS_NOTHING.contains(masking)) {
            throw at.mistake(
                column
                    + " is masked by "
                    + was
                    + " in the table, and '"
                    + masking
                    + "' would unmask"
                    + " it or mix two forms. Put 'masking: "
                    + was
                    + "' back, or use a new table.");
          }
        });
  }

  static StructType widen(StructType table, List<Field> fields) {
    List<StructField> columns = new ArrayList<>(table.fields());
    for (Field field : fields) {
      Optional<StructField> column = DeltaTypes.child(table, field.name());
      if (column.isEmpty()) {
        columns.add(new StructField(field.name(), DeltaTypes.of(field.stored().type()), true));
      } else if (column.get().getName().equals(field.name())) {
        StructField old = column.get();
        columns.set(
            columns.indexOf(old),
            new StructField(old.getName(), widen(old, field), old.isNullable(), old.getMetadata()));
      } else {
        throw field.mistake(
            "the table spells '"
                + field.path()
                + "' as '"
                + column.get().getName()
                + "'. Spell it the same.");
      }
    }
    for (StructField column : table.fields()) {
      if (!column.isNullable()
          && fields.stream().noneMatch(field -> field.name().equals(column.getName()))) {
        throw fields
            .get(0)
            .mistake(
                "the table's column '"
                    + column.getName()
                    + "' takes no nulls, and is not declared. Declare it as required.");
      }
    }
    return new StructType(columns);
  }

  private static DataType widen(StructField column, Field field) {
    if (!column.isNullable() && (!field.required() || field.isMaskedBy(Masking.Strategy.NULLIFY))) {
      throw field.mistake(
          "the table takes no null in '"
              + field.path()
              + "'. Make it required, and do not nullify it.");
    }
    DataType has = column.getDataType();
    FieldType wanted = field.isMaskedToText() ? FieldType.Primitive.STRING : field.type();
    if (has instanceof StructType struct && wanted instanceof FieldType.Struct members) {
      return widen(struct, members.fields());
    }
    if (has instanceof ArrayType array && wanted instanceof FieldType.ListOf list) {
      return new ArrayType(
          widen(DeltaTypes.children(has).get(0), list.element()), array.containsNull());
    }
    if (has instanceof MapType map
        && map.getKeyType() instanceof StringType
        && wanted instanceof FieldType.MapOf entries) {
      return new MapType(
          map.getKeyType(),
          widen(DeltaTypes.children(has).get(0), entries.value()),
          map.isValueContainsNull());
    }
    DataType stored = DeltaTypes.of(field.stored().type());
    if (!has.equals(stored)) {
      String name =
          has instanceof IntegerType
              ? "int32"
              : has instanceof FloatType ? "float32" : has.toString();
      throw field.mistake(
          "'"
              + field.path()
              + "' is "
              + name
              + " in the table, and the contract would write "
              + stored
              + ", which could lose data. Keep the table's type, or add a field under a new"
              + " name.");
    }
    return has;
  }
}
