package dev.lethe.rewrite;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.LinkingLogStore;
import dev.lethe.lake.PlainLocalFileSystem;
import io.delta.tables.DeltaTable;
import java.io.File;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The process's Spark session, started when it is first needed. */
public final class Spark implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Spark.class);

  private final Path home;
  private final Path scratch;
  private @Nullable SparkSession session;
  private boolean closed;

  /** False where the process already had a session, which is then not ours to stop. */
  private boolean owned;

  public Spark(Path state) {
    this.home = state.resolve("spark");
    this.scratch = home.resolve(String.valueOf(ProcessHandle.current().pid()));
  }

  public synchronized SparkSession session() {
    if (closed) {
      throw new Refusal("Spark has been stopped.");
    }
    if (session == null) {
      removeAbandonedScratch();
      owned = SparkSession.getDefaultSession().isEmpty();
      session = start();
    }
    return session;
  }

  /** Takes Spark through a first MERGE, which costs many times what later ones do. */
  public void warmUpInBackground() {
    if (SparkSession.getDefaultSession().isDefined()) {
      return;
    }
    Thread thread = new Thread(this::warmUp, "lethe-spark-warm-up");
    thread.setDaemon(true);
    thread.start();
  }

  private void warmUp() {
    try {
      Dataset<Row> rows = session().range(2).selectExpr("id", "cast(id as string) as text");
      String folder = scratch.resolve("warm-up-" + UUID.randomUUID()).toString();
      rows.coalesce(1).write().format("delta").save(folder);
      DeltaTable.forPath(session(), folder)
          .as("t")
          .merge(rows.as("s"), "t.id = s.id")
          .whenMatched()
          .updateAll()
          .execute();
    } catch (Exception failure) {
      LOG.debug("Spark was not warmed up: {}", Faults.describe(failure));
    }
  }

  private SparkSession start() {
    return SparkSession.builder()
        .appName("lethe")
        .master("local[*]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.local.dir", scratch.toString())
        .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .config("spark.sql.artifact.isolation.enabled", false)
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.delta.logStore.file.impl", LinkingLogStore.class.getName())
        .config("spark.hadoop.fs.file.impl", PlainLocalFileSystem.class.getName())
        .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.databricks.delta.writeChecksumFile.enabled", false)
        // Shuffles and spills hold rows. Their key lives in memory only, and they go when a query
        // ends.
        .config("spark.io.encryption.enabled", true)
        .config("spark.sql.classic.shuffleDependency.fileCleanup.enabled", true)
        // A deletion vector would hide the row and leave its bytes in a live file.
        .config("spark.databricks.delta.merge.deletionVectors.persistent", false)
        // Other people's times must come through a rewrite as they were.
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.datetime.java8API.enabled", true)
        .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .getOrCreate();
  }

  // A process that was killed leaves its shuffle files, and rows in them.
  private void removeAbandonedScratch() {
    for (File folder : requireNonNullElse(home.toFile().listFiles(), new File[0])) {
      if (folder.getName().matches("\\d{1,18}")
          && ProcessHandle.of(Long.parseLong(folder.getName())).isEmpty()) {
        FileUtils.deleteQuietly(folder);
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (session != null && owned) {
      session.stop();
      FileUtils.deleteQuietly(scratch.toFile());
    }
  }
}
