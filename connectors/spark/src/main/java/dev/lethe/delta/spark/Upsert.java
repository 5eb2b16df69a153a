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
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One MERGE into a keyed table, with at most one row for each key. */
public record Upsert(
    Place folder, Snapshot on, List<String> key, Optional<String> order, List<Item> items) {
  public static final String LABEL = "lethe upsert";

  /** What becomes of the row with a key. */
  public enum Action {
    /** Replace it, unless the ordering column says that it is newer. */
    UPDATE,
    /** Replace it whatever its order: a tombstone came between. */
    REPLACE,
    DELETE
  }

  /** It never prints. */
  public record Item(Map<String, @Nullable Object> row, Action action) {
    @Override
    public String toString() {
      return "Item[" + action + "]";
    }
  }

  void merge(SparkSession session) {
    DeltaTable table = DeltaTable.forPath(session, folder.toString());
    StructType schema = table.toDF().schema();
    StructType source =
        new StructType().add("action", DataTypes.StringType).add("row", schema.asNullable());
    List<Row> rows =
        items.stream()
            .map(
                item ->
                    RowFactory.create(
                        item.action().name(), SparkValues.toSpark(item.row(), schema)))
            .toList();
    Map<String, Column> whole = new LinkedHashMap<>();
    Arrays.stream(schema.fieldNames())
        .forEach(name -> whole.put(Backticks.around(name), fresh(name)));
    Column deletes = col("s.action").equalTo(Action.DELETE.name());
    Column wins =
        order
            .map(
                name ->
                    col("s.action")
                        .equalTo(Action.REPLACE.name())
                        .or(stored(name).isNull())
                        .or(fresh(name).geq(stored(name))))
            .orElse(not(deletes));
    table
        .as("t")
        .merge(
            session.createDataFrame(rows, source).as("s"),
            key.stream()
                .map(name -> stored(name).equalTo(fresh(name)))
                .reduce(Column::and)
                .orElseThrow())
        .whenMatched(deletes)
        .delete()
        .whenMatched(wins)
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
