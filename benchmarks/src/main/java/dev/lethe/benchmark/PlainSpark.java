package dev.lethe.benchmark;

import dev.lethe.delta.PublishingLogStore;
import dev.lethe.settings.Place;
import dev.lethe.storage.PlainLocalFileSystem;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Spark as a team without Lethe would set it up for two cores. */
final class PlainSpark {
  private PlainSpark() {}

  static SparkSession session(Path scratch) {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.local.dir", scratch.toString())
        .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
        .config("spark.sql.artifact.isolation.enabled", false)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.databricks.delta.writeChecksumFile.enabled", false)
        // Lethe's own help against the processes that Hadoop forks on each commit.
        .config("spark.hadoop.fs.file.impl", PlainLocalFileSystem.class.getName())
        .config("spark.delta.logStore.file.impl", PublishingLogStore.class.getName())
        .config(
            "spark.sql.streaming.checkpointFileManagerClass",
            "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager")
        .config("spark.sql.streaming.checkpoint.fileChecksum.enabled", false)
        .getOrCreate();
  }

  /** The sum of {@link Rides#checksum} over a table. */
  static long checksum(SparkSession spark, Place table) {
    return spark
        .read()
        .format("delta")
        .load(table.toString())
        .selectExpr("sum(crc32(concat_ws('|', " + String.join(", ", Rides.FIELDS) + ")))")
        .first()
        .getLong(0);
  }
}
