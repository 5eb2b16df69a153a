package dev.lethe.delta.spark;

import static org.apache.spark.sql.functions.lit;

import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import io.delta.tables.DeltaTable;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One commit that deletes the rows from before a cutoff. It never prints.
 *
 * @param ages the columns that give a row's time: the first that is not null counts
 * @param spared the values in {@code keys} of the rows that a hold keeps
 */
public record Expiry(
    String id,
    Place folder,
    long version,
    List<FieldPath> ages,
    Instant cutoff,
    List<FieldPath> keys,
    Set<List<@Nullable Object>> spared) {
  // MERGE, so that the ids of held people stay out of the log.
  void merge(SparkSession session) {
    DeltaTable table = DeltaTable.forPath(session, folder.toString());
    KeyJoin join = new KeyJoin(table.toDF().schema(), keys);
    Dataset<Row> held =
        session.createDataFrame(
            spared.stream().map(key -> RowFactory.create(KeyJoin.cells(key).toArray())).toList(),
            join.addTo(new StructType()));
    Column age =
        functions.coalesce(
            ages.stream()
                .map(path -> KeyJoin.target(path).try_cast(DataTypes.TimestampType))
                .toArray(Column[]::new));
    if (spared.isEmpty()) {
      table.as("t").delete(age.lt(lit(cutoff)));
    } else {
      table
          .as("t")
          .merge(held.as("s"), join.condition())
          .whenNotMatchedBySource(age.lt(lit(cutoff)))
          .delete()
          .execute();
    }
  }

  @Override
  public String toString() {
    return "Expiry[" + id + "]";
  }
}
