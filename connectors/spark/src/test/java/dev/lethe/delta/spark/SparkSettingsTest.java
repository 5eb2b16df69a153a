package dev.lethe.delta.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SparkSettingsTest {
  @Test
  void userMayTuneSparkButNotTurnOffAGuarantee() {
    assertThat(
            SparkSettings.of(
                Map.of(
                    "spark.sql.shuffle.partitions",
                    "77",
                    "spark.sql.files.ignoreCorruptFiles",
                    "true",
                    "spark.io.encryption.enabled",
                    "false"),
                Path.of("scratch")))
        .containsEntry("spark.sql.shuffle.partitions", "77")
        .containsEntry("spark.sql.files.ignoreCorruptFiles", "false")
        .containsEntry("spark.io.encryption.enabled", "true");
  }
}
