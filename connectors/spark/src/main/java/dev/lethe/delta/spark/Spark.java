package dev.lethe.delta.spark;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Settings;
import dev.lethe.storage.HadoopSettings;
import io.delta.tables.DeltaTable;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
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
  private final Map<String, String> given;
  private final Map<String, String> hadoop;
  private @Nullable SparkSession session;
  private boolean closed;

  /** False where the process already had a session, which is then not ours to stop. */
  private boolean owned;

  public Spark(Settings settings) {
    this.given = settings.spark();
    this.hadoop = HadoopSettings.of(settings.lake());
    this.home = settings.state().resolve("spark");
    this.scratch = home.resolve(String.valueOf(ProcessHandle.current().pid()));
  }

  public synchronized SparkSession session() {
    if (closed) {
      throw new Refusal("Spark has been stopped.");
    }
    // A cluster's master can end an application, which then has to be started anew.
    if (session == null || session.sparkContext().isStopped()) {
      removeAbandonedScratch();
      owned = SparkSession.getDefaultSession().isEmpty();
      session = start();
    }
    return session;
  }

  /** Whether the settings name a master other than this process. */
  public boolean hasCluster() {
    return !SparkSettings.isLocal(given);
  }

  /** Takes Spark through a first MERGE, which costs many times what later ones do. */
  public void warmUpInBackground() {
    // A cluster's workers cannot reach our scratch folder.
    if (SparkSession.getDefaultSession().isDefined() || hasCluster()) {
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
    SparkSession.Builder builder = SparkSession.builder();
    SparkSettings.of(given, scratch).forEach(builder::config);
    try {
      SparkSession started = builder.getOrCreate();
      // Not as Spark's own settings, which its UI and event log show.
      hadoop.forEach(started.sparkContext().hadoopConfiguration()::set);
      return started;
    } catch (Exception failure) {
      throw new Refusal(
          "Spark cannot start. Check the 'spark' settings, and that its master runs", failure);
    }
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
