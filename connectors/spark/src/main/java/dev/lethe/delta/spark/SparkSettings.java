package dev.lethe.delta.spark;

import static java.util.stream.Collectors.joining;

import dev.lethe.delta.PublishingLogStore;
import dev.lethe.storage.PlainLocalFileSystem;
import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Spark's settings. The user's outrank our tuning, but not our guarantees. */
final class SparkSettings {
  private static final String MASTER = "spark.master";

  private SparkSettings() {}

  static boolean isLocal(Map<String, String> given) {
    return given.getOrDefault(MASTER, "local").matches("local(\\[.*)?");
  }

  static Map<String, String> of(Map<String, String> given, Path scratch) {
    Map<String, String> settings = new HashMap<>();
    settings.put(MASTER, "local[*]");
    settings.put("spark.app.name", "lethe");
    settings.put("spark.ui.enabled", "false");
    settings.put("spark.driver.host", "127.0.0.1");
    settings.put("spark.local.dir", scratch.toString());
    settings.put("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString());
    settings.put("spark.sql.artifact.isolation.enabled", "false");
    settings.put("spark.databricks.delta.writeChecksumFile.enabled", "false");
    if (isLocal(given)) {
      settings.put(
          "spark.sql.shuffle.partitions",
          String.valueOf(Runtime.getRuntime().availableProcessors()));
      settings.put("spark.databricks.delta.snapshotPartitions", "1");
      settings.put("spark.hadoop.fs.file.impl", PlainLocalFileSystem.class.getName());
    } else {
      settings.put("spark.jars", jarsThatWorkersLack());
    }
    settings.putAll(given);
    settings.putAll(guarantees());
    return settings;
  }

  /** Workers run a plain Spark, which has neither Delta nor S3A, nor our code and its libraries. */
  private static String jarsThatWorkersLack() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(
            jar ->
                jar.matches(
                    "(?s).*(lethe-(api-values|core|engine|connector-(spi|keystore|parquet|delta|spark))|tink|datafaker|commons-validator|libphonenumber|snakeyaml-engine|io[./]delta[./]|hadoop-aws|software[./]amazon|reactive-streams|httpcomponents).*\\.jar"))
        .map(jar -> Path.of(jar).toUri().toString())
        .collect(joining(","));
  }

  private static Map<String, String> guarantees() {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
    settings.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    settings.put("spark.delta.logStore.file.impl", PublishingLogStore.class.getName());
    settings.put("spark.delta.logStore.s3a.impl", PublishingLogStore.class.getName());

    // Shuffles and spills hold rows. Their key lives in memory only, and they go when a query ends.
    settings.put("spark.io.encryption.enabled", "true");
    settings.put("spark.sql.classic.shuffleDependency.fileCleanup.enabled", "true");
    // A deletion vector would hide the row and leave its bytes in a live file.
    settings.put("spark.databricks.delta.merge.deletionVectors.persistent", "false");
    // A rewrite would drop the rows that it had skipped.
    settings.put("spark.sql.files.ignoreCorruptFiles", "false");
    settings.put("spark.sql.files.ignoreMissingFiles", "false");
    // Text in a CHAR column must be matched, and kept, as it is stored.
    settings.put("spark.sql.readSideCharPadding", "false");

    // Other people's times must come through a rewrite as they were.
    settings.put("spark.sql.session.timeZone", "UTC");
    settings.put("spark.sql.datetime.java8API.enabled", "true");
    settings.put("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    return settings;
  }
}
