package dev.lethe.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Faults;
import dev.lethe.keys.Hmac;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.CommitGuard;
import dev.lethe.subject.Verdict;
import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.schema.InvariantViolationException;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Changes tables through Spark. Each change lands at a given version, or throws. */
public final class Rewriter {
  private static final String USER_METADATA = "spark.databricks.delta.commitInfo.userMetadata";

  private final Spark spark;

  public Rewriter(Spark spark) {
    this.spark = spark;
  }

  /** MERGE, because UPDATE and DELETE write their predicate, with the ids, to the log. */
  public void erase(Rewrite rewrite) {
    commit(rewrite.version(), Rewrite.label(rewrite.id()), session -> merge(session, rewrite));
  }

  /** For tables whose features Kernel will not write. */
  public void setProperties(Path folder, long version, Map<String, String> properties) {
    String assignments =
        properties.entrySet().stream()
            .map(entry -> literal(entry.getKey()) + " = " + literal(entry.getValue()))
            .collect(joining(", "));
    String sql =
        "ALTER TABLE delta."
            + ErasedValues.quoted(folder.toString())
            + " SET TBLPROPERTIES ("
            + assignments
            + ")";
    commit(version, "lethe fence", session -> session.sql(sql));
  }

  /** Rewrites the files that still hold deleted rows or dropped columns, if there are any. */
  public void dropHiddenData(Path folder, long version) {
    String sql = "REORG TABLE delta." + ErasedValues.quoted(folder.toString()) + " APPLY (PURGE)";
    commit(version, "lethe purge", session -> session.sql(sql).collectAsList());
  }

  /** Writes a checkpoint of the newest version. Spark can do so for every table that it writes. */
  public void checkpoint(Path folder) {
    commit(
        0,
        "lethe checkpoint",
        session ->
            {
  DeltaLog log = DeltaLog.forTable(session, new org.apache.hadoop.fs.Path(folder.toString()));
  log.checkpoint(log.update(false, scala.Option.empty(), scala.Option.empty()), scala.Option.empty());
});
  }

  /** Starts Spark, so that no pause is spent on that. */
  public void prepare() {
    spark.session();
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  private void commit(long version, String label, Consumer<SparkSession> change) {
    SparkSession session = spark.session().newSession();
    session.conf().set(USER_METADATA, label);
    // Variables such as ${env:HOME} in a folder's name must stay text.
    session.conf().set("spark.sql.variable.substitute", false);
    SparkSession.setActiveSession(session);
    try {
      CommitGuard.onlyAt(version, () -> change.accept(session));
    } catch (Exception failure) {
      if (Stream.of(CommitConflict.class, ConcurrentModificationException.class)
          .anyMatch(type -> Faults.find(failure, type).isPresent())) {
        throw new CommitConflict();
      }
      throw new RewriteFailure(
          Faults.find(failure, InvariantViolationException.class).isPresent(), failure);
    } finally {
      SparkSession.clearActiveSession();
    }
  }

  private static void merge(SparkSession session, Rewrite rewrite) {
    DeltaTable table = DeltaTable.forPath(session, rewrite.folder().toString());
    StructType schema = table.toDF().schema();
    List<Field> erased = distinct(rewrite, verdict -> verdict.erase().stream());
    List<Field> unlinked = distinct(rewrite, verdict -> verdict.unlink().keySet().stream());
    StructType source =
        new StructType().add("delete", DataTypes.BooleanType).add("secret", DataTypes.StringType);
    List<Column> sameKey = new ArrayList<>();
    for (FieldPath key : rewrite.keys()) {
      DataType type = typeAt(schema, key);
      // As bytes, or a case-blind collation would take in other people.
      DataType compared = type instanceof StringType ? DataTypes.BinaryType : type;
      String name = "key" + sameKey.size();
      source = source.add(name, compared);
      sameKey.add(
          col("t." + key.steps().stream().map(ErasedValues::quoted).collect(joining(".")))
              .cast(compared)
              .eqNullSafe(col("s." + name)));
    }
    ErasedValues values = new ErasedValues(rewrite, col("s.secret"));
    for (int i = 0; i < erased.size(); i++) {
      source = source.add("erase" + i, DataTypes.BooleanType);
      values.erase(erased.get(i), col("s.erase" + i));
    }
    for (int i = 0; i < unlinked.size(); i++) {
      source = source.add("unlink" + i, DataTypes.StringType);
      values.unlink(unlinked.get(i), col("s.unlink" + i));
    }
    // The key of the hash strategy. It lives in this view, and is thrown away with it.
    String secret = Hmac.randomHex() + Hmac.randomHex();
    List<Row> rows =
        rewrite.rows().stream()
            .map(group -> sourceRow(rewrite, group, secret, erased, unlinked))
            .toList();
    DeltaMergeBuilder merge =
        table
            .as("t")
            .merge(
                session.createDataFrame(rows, source).as("s"),
                sameKey.stream().reduce(Column::and).orElseThrow());
    if (rewrite.rows().stream().anyMatch(group -> group.verdict().delete())) {
      merge = merge.whenMatched(col("s.delete")).delete();
    }
    Map<String, Column> assignments = values.assignments(schema);
    (assignments.isEmpty() ? merge : merge.whenMatched().update(assignments)).execute();
  }

  private static Row sourceRow(
      Rewrite rewrite,
      Rewrite.Rows group,
      String secret,
      List<Field> erased,
      List<Field> unlinked) {
    Verdict verdict = group.verdict();
    List<@Nullable Object> cells = new ArrayList<>(List.of(verdict.delete(), secret));
    group
        .key()
        .forEach(cell -> cells.add(cell instanceof String text ? text.getBytes(UTF_8) : cell));
    erased.forEach(field -> cells.add(verdict.erase().contains(field)));
    unlinked.forEach(
        field ->
            cells.add(
                Optional.ofNullable(verdict.unlink().get(field))
                    .map(rewrite.standIns())
                    .orElse(null)));
    return RowFactory.create(cells.toArray());
  }

  private static List<Field> distinct(Rewrite rewrite, Function<Verdict, Stream<Field>> fields) {
    return rewrite.rows().stream()
        .map(Rewrite.Rows::verdict)
        .filter(verdict -> !verdict.delete())
        .flatMap(fields)
        .distinct()
        .toList();
  }

  private static DataType typeAt(DataType type, FieldPath path) {
    if (path.isEmpty()) {
      return type;
    }
    StructField field =
        Arrays.stream(((StructType) type).fields())
            .filter(found -> found.name().equalsIgnoreCase(path.first()))
            .findFirst()
            .orElseThrow();
    return typeAt(field.dataType(), path.rest());
  }
}
