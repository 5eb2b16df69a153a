package dev.lethe.delta.spark;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Settings;
import dev.lethe.storage.HadoopSettings;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The process's Spark session, started when it is first needed. */
public final class Spark implements AutoCloseable {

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
