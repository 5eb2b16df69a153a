package dev.lethe.delta.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import dev.lethe.settings.Place;
import dev.lethe.text.Backticks;
import io.delta.kernel.Snapshot;
import io.delta.tables.DeltaTable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One MERGE into a keyed table, with at most one row for each key. */
public record Upsert(Place folder, Snapshot on, List<String> key, List<Item> items) {
  public static final String LABEL = "lethe upsert";

  /** A row that replaces the one with its key, or the key of a row that goes. It never prints. */
  public record Item(Map<String, @Nullable Object> row, boolean deleted) {
    @Override
    public String toString() {
      return "Item[hidden]";
    }
  }

  void merge(SparkSession session) {
    DeltaTable table = DeltaTable.forPath(session, folder.toString());
    StructType schema = table.toDF().schema();
    StructType source =
        new StructType().add("deleted", DataTypes.BooleanType).add("row", schema.asNullable());
    List<Row> rows =
        items.stream()
            .map(item -> RowFactory.create(item.deleted(), SparkValues.toSpark(item.row(), schema)))
            .toList();
    Map<String, Column> whole = new LinkedHashMap<>();
    Arrays.stream(schema.fieldNames())
        .forEach(name -> whole.put(Backticks.around(name), fresh(name)));
    Column deletes = col("s.deleted");
    Column sameKey =
        key.stream()
            .map(name -> stored(name).equalTo(fresh(name)))
            .reduce(Column::and)
            .orElseThrow();
    table
        .as("t")
        .merge(session.createDataFrame(rows, source).as("s"), sameKey)
        .whenMatched(deletes)
        .delete()
        .whenMatched(not(deletes))
        .update(whole)
        .whenNotMatched(not(deletes))
        .insert(whole)
        .execute();
  }

  private static Column stored(String name) {
    return col("t." + Backticks.around(name));
  }

  private static Column fresh(String name) {
    return col("s.row." + Backticks.around(name));
  }
}
