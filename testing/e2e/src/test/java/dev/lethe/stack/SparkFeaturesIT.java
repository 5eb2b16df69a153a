package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import io.delta.tables.DeltaColumnBuilder;
import io.delta.tables.DeltaTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.TableFeature$;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.jdk.javaapi.CollectionConverters;

/** One table for each feature that Spark can write. docs/features.md has the same list. */
@Tag("interop")
@Order(1)
class SparkFeaturesIT extends ForeignTable {
  private static final String MAPPED = "TBLPROPERTIES (delta.columnMapping.mode = 'name')";

  /**
   * The columns after rider_id and name, the rest of the CREATE, and statements after the INSERT.
   */
  private record Recipe(String feature, String columns, String clauses, String... then) {
    @Override
    public String toString() {
      return feature + " " + clauses;
    }
  }

  private static Recipe property(String feature, String property, String... then) {
    return new Recipe(feature, "", "TBLPROPERTIES (" + property + ")", then);
  }

  private static Recipe supported(String feature) {
    return property(feature, "'delta.feature." + feature + "' = 'supported'");
  }

  static Stream<Recipe> erased() {
    return Stream.of(
        new Recipe(
            "allowColumnDefaults",
            ", tier INT DEFAULT 3",
            "TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')"),
        property(
            "changeDataFeed", "delta.enableChangeDataFeed = true", "UPDATE @riders SET n = n + 1"),
        new Recipe(
            "checkConstraints",
            "",
            "",
            "ALTER TABLE @riders ADD CONSTRAINT named CHECK (name IS NOT NULL)"),
        supported("checkpointProtection"),
        new Recipe("clustering", "", "CLUSTER BY (rider_id)", "OPTIMIZE @riders"),
        new Recipe(
            "columnMapping",
            ", old STRING",
            MAPPED,
            "UPDATE @riders SET old = name",
            "ALTER TABLE @riders DROP COLUMN old"),
        new Recipe(
            "columnMapping",
            "",
            "PARTITIONED BY (n) TBLPROPERTIES (delta.columnMapping.mode = 'id')"),
        property(
            "deletionVectors",
            "delta.enableDeletionVectors = true",
            "UPDATE @riders SET n = 9 WHERE n = 1"),
        supported("domainMetadata"),
        property("icebergCompatV1", "delta.enableIcebergCompatV1 = true"),
        property("icebergCompatV2", "delta.enableIcebergCompatV2 = true"),
        property("icebergCompatV3", "delta.enableIcebergCompatV3 = true"),
        property("inCommitTimestamp", "delta.enableInCommitTimestamps = true"),
        new Recipe(
            "invariants",
            ", must INT NOT NULL DEFAULT 1",
            "TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')"),
        new Recipe(
            "materializePartitionColumns",
            "",
            "PARTITIONED BY (n) TBLPROPERTIES ('delta.feature.materializePartitionColumns' ="
                + " 'supported')"),
        property("rowTracking", "delta.enableRowTracking = true"),
        new Recipe(
            "timestampNtz",
            ", seen TIMESTAMP_NTZ",
            "",
            "UPDATE @riders SET seen = timestamp_ntz'2026-01-02 03:04:05.123456'"),
        property(
            "typeWidening",
            "delta.enableTypeWidening = true",
            "ALTER TABLE @riders ALTER COLUMN n TYPE BIGINT"),
        property("v2Checkpoint", "delta.checkpointPolicy = 'v2', delta.checkpointInterval = 1"),
        supported("vacuumProtocolCheck"),
        new Recipe(
            "variantType",
            ", more VARIANT",
            "",
            "UPDATE @riders SET more = parse_json('{\"a\":1}')"),
        new Recipe(
            "variantShredding",
            ", more VARIANT",
            "TBLPROPERTIES (delta.enableVariantShredding = true)",
            "UPDATE @riders SET more = parse_json('{\"a\":1}')"),
        supported("geospatial"),
        supported("typeWidening-preview"),
        supported("variantType-preview"),
        supported("variantShredding-preview"),
        supported("coordinatedCommits-preview"));
  }

  private void create(Recipe recipe) {
    lake.configure(RIDER + REPAIR, RIDERS);
    lake.sql(
        "CREATE TABLE @riders (rider_id STRING, name STRING, n INT"
            + recipe.columns()
            + ") USING delta "
            + recipe.clauses());
    insert();
    lake.sql(recipe.then());
    assertThat(features()).contains(recipe.feature());
  }

  private void insert() {
    lake.sql(
        "INSERT INTO @riders (rider_id, name, n) SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','"
            + SECRET
            + "',1), ('B','Bob',2), ('C','Cy',2)");
  }

  private String features() {
    return lake.sql("DESCRIBE DETAIL @riders").get(0);
  }

  @ParameterizedTest
  @MethodSource
  void erased(Recipe recipe) throws Exception {
    create(recipe);
    eraseAndPurge(
        () ->
            lake.sql(
                "SELECT "
                    + (recipe.feature().equals("rowTracking") ? "_metadata.row_id, " : "")
                    + "* FROM @riders"));
    assertThat(rewriter)
        .isEqualTo(
            recipe
                    .feature()
                    .matches(
                        "changeDataFeed|checkConstraints|icebergCompat.*|rowTracking|materialize.*|geospatial|coordinated.*")
                ? "spark"
                : "direct");
    insert();
    if (rewriter.equals("direct")) {
      lake.sql("VACUUM @riders");
    }
    assertThat(lake.sql("SELECT count(name) >= 5 FROM @riders")).containsExactly("true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"generatedColumns", "identityColumns"})
  void columnsThatSparkFillsAreKept(String feature) throws Exception {
    lake.configure(RIDER + REPAIR, RIDERS);
    DeltaColumnBuilder filled =
        DeltaTable.columnBuilder(Servers.SPARK.session(), "filled").dataType("BIGINT");
    DeltaTable.create(Servers.SPARK.session())
        .location(lake.table("riders").folder().toString())
        .addColumn("rider_id", "STRING")
        .addColumn("name", "STRING")
        .addColumn("n", "INT")
        .addColumn(
            (feature.equals("identityColumns")
                    ? filled.generatedAlwaysAsIdentity()
                    : filled.generatedAlwaysAs("CAST(n AS BIGINT) * 2"))
                .build())
        .execute();
    insert();
    assertThat(features()).contains(feature);
    eraseAndPurge(() -> lake.sql("SELECT * FROM @riders"));
  }

  @Test
  void appendOnlyIsRefused() {
    create(property("appendOnly", "delta.appendOnly = true"));
    isRefused("delta.appendOnly");
  }

  @Test
  void featureThatKernelDoesNotKnowIsRefused() {
    create(supported("geospatial-dev"));
    isRefused("geospatial-dev", "Drop the feature");
  }

  @Test
  void everyFeatureThatSparkKnowsIsInTheManual() throws IOException {
    // Delta leaves out its previews if the thread happens to have a session.
    SparkSession.clearActiveSession();
    assertThat(Files.readString(Setups.root().resolve("docs/features.md")))
        .contains(
            CollectionConverters.asJava(TableFeature$.MODULE$.allSupportedFeaturesMap())
                .values()
                .stream()
                .map(feature -> "`" + feature.name() + "`")
                .toList());
  }
}
