package dev.lethe.delta.spark;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.lit;

import dev.lethe.delta.CommitGuard;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.delta.rewrite.DirectRewrite;
import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.fault.Faults;
import dev.lethe.settings.Place;
import dev.lethe.table.Cluster;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Expiry;
import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;
import dev.lethe.text.Backticks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelException;
import io.delta.tables.DeltaTable;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.schema.InvariantViolationException;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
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
  public PlannedRewrite plan(MatchedFiles files, Rewrite rewrite) {
    DirectRewrite direct = new DirectRewrite(files, rewrite, cluster);
    return direct.isPossible() ? direct : new SparkRewrite(this, files, rewrite);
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
          String sql = "OPTIMIZE " + named(folder) + order;
          CommitGuard.notAcrossAFence(seen + 1, () -> session.sql(sql).collectAsList());
        });
  }

  private void alter(Place folder, long version, Map<String, String> properties) {
    String assignments =
        properties.entrySet().stream()
            .map(entry -> literal(entry.getKey()) + " = " + literal(entry.getValue()))
            .collect(joining(", "));
    String sql = "ALTER TABLE " + named(folder) + " SET TBLPROPERTIES (" + assignments + ")";
    commit(version, "lethe fence", session -> session.sql(sql));
  }

  @Override
  public void dropHiddenData(Place folder, long version) {
    String sql = "REORG TABLE " + named(folder) + " APPLY (PURGE)";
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

  private static String named(Place folder) {
    return "delta." + Backticks.around(folder.toString());
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  void commit(long version, String label, Consumer<SparkSession> change) {
    run(label, session -> CommitGuard.onlyAt(version, Map.of(), () -> change.accept(session)));
  }

  void run(String label, Consumer<SparkSession> change) {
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

  // MERGE, so that the ids of held people stay out of the log.
  private static void delete(SparkSession session, Expiry expiry) {
    DeltaTable table = DeltaTable.forPath(session, expiry.folder().toString());

    Column age =
        functions.coalesce(
            expiry.ages().stream()
                .map(path -> MergeSource.target(path).try_cast(DataTypes.TimestampType))
                .toArray(Column[]::new));
    if (expiry.spared().isEmpty()) {
      table.as("t").delete(age.lt(lit(expiry.cutoff())));
    } else {
      new MergeSource<List<@Nullable Object>>(table.toDF().schema(), expiry.keys(), key -> key)
          .mergeInto(table, session, expiry.spared())
          .whenNotMatchedBySource(age.lt(lit(expiry.cutoff())))
          .delete()
          .execute();
    }
  }
}
