package dev.lethe.delta.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.lethe.contract.FieldPath;
import dev.lethe.text.Backticks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Joins a table {@code t} to a view {@code s} on exact values, nulls included. Text is compared as
 * bytes, or a case-blind collation would take in other people.
 */
public record KeyJoin(StructType table, List<FieldPath> keys) {
  public StructType addTo(StructType source) {
    StructType wider = source;
    for (int i = 0; i < keys.size(); i++) {
      wider = wider.add("key" + i, compared(i));
    }
    return wider;
  }

  public Column condition() {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> target(keys.get(i)).cast(compared(i)).eqNullSafe(col("s.key" + i)))
        .reduce(Column::and)
        .orElse(lit(false));
  }

  public static Column target(FieldPath path) {
    return col("t." + path.steps().stream().map(Backticks::around).collect(joining(".")));
  }

  public static List<@Nullable Object> cells(List<@Nullable Object> key) {
    List<@Nullable Object> cells = new ArrayList<>();
    key.forEach(cell -> cells.add(cell instanceof String text ? text.getBytes(UTF_8) : cell));
    return cells;
  }

  private DataType compared(int key) {
    DataType type = table;
    for (String step : keys.get(key).steps()) {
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
