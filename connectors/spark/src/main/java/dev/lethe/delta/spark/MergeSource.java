package dev.lethe.delta.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.lethe.contract.FieldPath;
import dev.lethe.text.Backticks;
import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The view {@code s} that a MERGE joins to a table {@code t}, on exact values, nulls included. Text
 * is compared as bytes, or a case-blind collation would take in other people.
 *
 * @param <T> what each row of the view is made from
 */
final class MergeSource<T> {
  private final List<StructField> columns = new ArrayList<>();
  private final List<Function<T, @Nullable Object>> cells = new ArrayList<>();
  private final List<Column> equalities = new ArrayList<>();

  MergeSource(StructType table, List<FieldPath> keys, Function<T, List<@Nullable Object>> keyOf) {
    for (int i = 0; i < keys.size(); i++) {
      int part = i;
      DataType type = compared(table, keys.get(part));
      Column key = add("key", type, row -> asBytesIfText(keyOf.apply(row).get(part)));
      equalities.add(target(keys.get(part)).cast(type).eqNullSafe(key));
    }
  }

  Column add(String kind, DataType type, Function<T, @Nullable Object> cell) {
    String name = kind + columns.size();
    columns.add(DataTypes.createStructField(name, type, true));
    cells.add(cell);
    return col("s." + name);
  }

  DeltaMergeBuilder mergeInto(DeltaTable table, SparkSession session, Collection<T> rows) {
    List<Row> view =
        rows.stream()
            .map(row -> RowFactory.create(cells.stream().map(cell -> cell.apply(row)).toArray()))
            .toList();
    Column condition = equalities.stream().reduce(Column::and).orElse(lit(false));
    return table
        .as("t")
        .merge(
            session.createDataFrame(view, DataTypes.createStructType(columns)).as("s"), condition);
  }

  static Column target(FieldPath path) {
    return col("t." + path.steps().stream().map(Backticks::around).collect(joining(".")));
  }

  private static @Nullable Object asBytesIfText(@Nullable Object cell) {
    return cell instanceof String text ? text.getBytes(UTF_8) : cell;
  }

  private static DataType compared(StructType table, FieldPath key) {
    DataType type = table;
    for (String step : key.steps()) {
      type =
          Arrays.stream(((StructType) type).fields())
              .filter(found -> found.name().equalsIgnoreCase(step))
              .map(StructField::dataType)
              .findFirst()
              .orElseThrow();
    }
    return type instanceof StringType ? DataTypes.BinaryType : type;
  }
}
