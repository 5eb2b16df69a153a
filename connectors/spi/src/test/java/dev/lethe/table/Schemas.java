package dev.lethe.table;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.table.ColumnType.Simple;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Schemas for tables in memory. */
public final class Schemas {
  private Schemas() {}

  public static Schema ofText(String... names) {
    return new Schema(
        Arrays.stream(names).map(name -> new Column(name, Simple.STRING, true)).toList());
  }

  /** A contract's columns, and the time of ingestion. */
  public static Schema of(Contract contract) {
    List<Column> columns = new ArrayList<>(columns(contract.fields()));
    columns.add(new Column(Schema.INGESTED_AT, Simple.TIMESTAMP, true));
    return new Schema(columns);
  }

  private static List<Column> columns(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                new Column(
                    field.name(),
                    field.masking().isPresent() ? Simple.STRING : type(field.type()),
                    true))
        .toList();
  }

  private static ColumnType type(FieldType type) {
    if (type instanceof FieldType.Struct struct) {
      return new ColumnType.Struct(columns(struct.fields()));
    }
    if (type instanceof FieldType.ListOf list) {
      return new ColumnType.ListOf(type(list.element().type()), true);
    }
    if (type instanceof FieldType.MapOf map) {
      return new ColumnType.MapOf(Simple.STRING, type(map.value().type()), true);
    }
    if (type instanceof FieldType.Decimal decimal) {
      return new ColumnType.Decimal(decimal.precision(), decimal.scale());
    }
    return type == FieldType.Primitive.JSON
        ? Simple.STRING
        : type == FieldType.Primitive.INT
            ? Simple.INTEGER
            : Simple.valueOf(((FieldType.Primitive) type).name());
  }
}
