package dev.lethe.delta.spark;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.lethe.contract.Field;
import dev.lethe.delta.CommitGuard;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.delta.rewrite.DirectRewriter;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.delta.rewrite.TableRewriter;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.settings.Place;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Cluster;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Expiry;
import dev.lethe.table.Rewrite;
import dev.lethe.text.Backticks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelException;
import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.schema.InvariantViolationException;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Changes tables through Spark. Each change lands at a given version, or throws. */
public final class SparkTables implements SparkWrites {
  private static final String USER_METADATA = "spark.databricks.delta.commitInfo.userMetadata";

  private final Spark spark;
  private final Cluster cluster;

  public SparkTables(Spark spark) {
    this(spark, Cluster.NONE);
  }

  /** The cluster takes files off the rewriter that needs no MERGE. */
  public SparkTables(Spark spark, Cluster cluster) {
    this.spark = spark;
    this.cluster = cluster;
  }

  @Override
  public List<TableRewriter> rewriters() {
    return List.of(new DirectRewriter(cluster), new SparkRewriter(this));
  }

  /** MERGE, because UPDATE and DELETE write their predicate, with the ids, to the log. */
  public void erase(Rewrite rewrite) {
    commit(rewrite.version(), Rewrite.label(rewrite.id()), session -> merge(session, rewrite));
  }

  /**
   * The same, at the rewrite's version or past appends that have taken it.
   *
   * @param harmless whether the append at a version is free of the people who are erased
   */
  public void erasePastAppends(Rewrite rewrite, LongPredicate harmless) {
    run(
        Rewrite.label(rewrite.id()),
        session ->
            CommitGuard.pastAppends(rewrite.version(), harmless, () -> merge(session, rewrite)));
  }

  @Override
  public void setProperties(LakeTable table, Snapshot on, Map<String, String> properties) {
    try {
      table.setProperties(on, properties);
    } catch (KernelException | UnsupportedOperationException featureThatKernelLacks) {
      if (WriterFeatures.allowProperties(on)) {
        new LogWriter(table)
            .publishAt(
                on.getVersion() + 1,
                List.of(
                    LogWriter.info(on, "SET TBLPROPERTIES", "lethe fence"),
                    LogWriter.properties(on, properties)));
      } else {
        alter(table.folder(), on.getVersion() + 1, properties);
      }
    }
  }

  /** Commits the upsert at its version, with the progress. With no change there is no commit. */
  public void upsert(Upsert upsert, Map<String, Long> progress) {
    run(
        Upsert.LABEL,
        session ->
            CommitGuard.onlyAt(
                upsert.on().getVersion() + 1, progress, () -> upsert.merge(session)));
  }

  @Override
  public void deleteExpired(Expiry expiry) {
    commit(expiry.version(), Rewrite.label(expiry.id()), session -> delete(session, expiry));
  }

  /** Compacts the files under a size, in a table that was last seen at a version. */
  public void optimize(Place folder, long seen, List<String> zorderBy, long smallBytes) {
    run(
        "lethe optimize",
        session -> {
          session.conf().set("spark.databricks.delta.optimize.minFileSize", smallBytes);
          session.conf().set("spark.databricks.delta.optimize.maxFileSize", 128L << 20);
          String order =
              zorderBy.isEmpty()
                  ? ""
                  : zorderBy.stream()
                      .map(Backticks::around)
                      .collect(joining(", ", " ZORDER BY (", ")"));
          CommitGuard.notAcrossAFence(
              seen + 1,
              () ->
                  session
                      .sql("OPTIMIZE delta." + Backticks.around(folder.toString()) + order)
                      .collectAsList());
        });
  }

  private void alter(Place folder, long version, Map<String, String> properties) {
    String assignments =
        properties.entrySet().stream()
            .map(entry -> literal(entry.getKey()) + " = " + literal(entry.getValue()))
            .collect(joining(", "));
    String sql =
        "ALTER TABLE delta."
            + Backticks.around(folder.toString())
            + " SET TBLPROPERTIES ("
            + assignments
            + ")";
    commit(version, "lethe fence", session -> session.sql(sql));
  }

  @Override
  public void dropHiddenData(Place folder, long version) {
    String sql = "REORG TABLE delta." + Backticks.around(folder.toString()) + " APPLY (PURGE)";
    commit(version, "lethe purge", session -> session.sql(sql).collectAsList());
  }

  @Override
  public void checkpoint(Place folder) {
    run(
        "lethe checkpoint",
        session -> {
          DeltaLog log = DeltaLog.forTable(session, new Path(folder.toString()));
          log.checkpoint(
              log.update(false, scala.Option.empty(), scala.Option.empty()), scala.Option.empty());
        });
  }

  @Override
  public void prepare() {
    spark.session();
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  private void commit(long version, String label, Consumer<SparkSession> change) {
    run(label, session -> CommitGuard.onlyAt(version, Map.of(), () -> change.accept(session)));
  }

  private void run(String label, Consumer<SparkSession> change) {
    SparkSession session = spark.session().newSession();
    session.conf().set(USER_METADATA, label);
    // Variables such as ${env:HOME} in a folder's name must stay text.
    session.conf().set("spark.sql.variable.substitute", false);
    SparkSession.setActiveSession(session);
    try {
      change.accept(session);
    } catch (Exception failure) {
      if (Stream.of(CommitConflict.class, ConcurrentModificationException.class)
          .anyMatch(type -> Faults.find(failure, type).isPresent())) {
        throw new CommitConflict();
      }
      throw SparkFailures.of(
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
    KeyJoin join = new KeyJoin(schema, rewrite.keys());
    StructType source =
        join.addTo(
            new StructType()
                .add("delete", DataTypes.BooleanType)
                .add("secret", DataTypes.StringType));
    ErasedValues values = new ErasedValues(rewrite, col("s.secret"));
    for (int i = 0; i < erased.size(); i++) {
      source = source.add("erase" + i, DataTypes.BooleanType);
      values.erase(erased.get(i), col("s.erase" + i));
    }
    for (int i = 0; i < unlinked.size(); i++) {
      source = source.add("unlink" + i, DataTypes.StringType);
      values.unlink(unlinked.get(i), col("s.unlink" + i));
    }
    List<Field> cut = distinct(rewrite, verdict -> verdict.newText().keySet().stream());
    for (int i = 0; i < cut.size(); i++) {
      source = source.add("text" + i, DataTypes.StringType);
      values.replace(cut.get(i), col("s.text" + i));
    }
    // The key of the hash strategy. It lives in this view, and is thrown away with it.
    String secret = Hmac.randomHex() + Hmac.randomHex();
    List<Row> rows =
        rewrite.rows().stream()
            .map(group -> sourceRow(rewrite, group, secret, erased, unlinked, cut))
            .toList();
    DeltaMergeBuilder merge =
        table.as("t").merge(session.createDataFrame(rows, source).as("s"), join.condition());
    if (rewrite.rows().stream().anyMatch(group -> group.verdict().delete())) {
      merge = merge.whenMatched(col("s.delete")).delete();
    }
    Map<String, Column> assignments = values.assignments(schema);
    (assignments.isEmpty() ? merge : merge.whenMatched().update(assignments)).execute();
  }

  // MERGE, so that the ids of held people stay out of the log.
  private static void delete(SparkSession session, Expiry expiry) {
    DeltaTable table = DeltaTable.forPath(session, expiry.folder().toString());
    KeyJoin join = new KeyJoin(table.toDF().schema(), expiry.keys());
    Dataset<Row> held =
        session.createDataFrame(
            expiry.spared().stream()
                .map(key -> RowFactory.create(KeyJoin.cells(key).toArray()))
                .toList(),
            join.addTo(new StructType()));
    Column age =
        functions.coalesce(
            expiry.ages().stream()
                .map(path -> KeyJoin.target(path).try_cast(DataTypes.TimestampType))
                .toArray(Column[]::new));
    if (expiry.spared().isEmpty()) {
      table.as("t").delete(age.lt(lit(expiry.cutoff())));
    } else {
      table
          .as("t")
          .merge(held.as("s"), join.condition())
          .whenNotMatchedBySource(age.lt(lit(expiry.cutoff())))
          .delete()
          .execute();
    }
  }

  private static Row sourceRow(
      Rewrite rewrite,
      Rewrite.Rows group,
      String secret,
      List<Field> erased,
      List<Field> unlinked,
      List<Field> cut) {
    Verdict verdict = group.verdict();
    List<@Nullable Object> cells = new ArrayList<>(List.of(verdict.delete(), secret));
    cells.addAll(KeyJoin.cells(group.key()));
    erased.forEach(field -> cells.add(verdict.erase().contains(field)));
    unlinked.forEach(
        field ->
            cells.add(
                Optional.ofNullable(verdict.unlink().get(field))
                    .map(rewrite.standIns())
                    .orElse(null)));
    cut.forEach(field -> cells.add(verdict.newText().get(field)));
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
}
