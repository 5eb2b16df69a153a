package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The direct rewriter on seeded tables that Spark wrote, held to what Spark's MERGE makes of a
 * twin.
 */
@Order(3)
class ForeignRewriteIT extends Scenario {
  /**
   * Columns that may not be null get stand-ins. Each is a type, and a value from the row's number.
   */
  private static final List<List<String>> PERSONAL =
      List.of(
          List.of("STRING", "concat('Aaplanted', id)"),
          List.of("VARCHAR(12)", "concat('v', id)"),
          List.of("CHAR(20)", "concat('c', id)"),
          List.of("BINARY", "cast(concat('b', id) AS BINARY)"),
          List.of("BOOLEAN", "true"),
          List.of("TINYINT", "id % 100"),
          List.of("SMALLINT", "id"),
          List.of("INT", "id"),
          List.of("BIGINT", "id"),
          List.of("FLOAT", "id / 3"),
          List.of("DOUBLE", "id / 7"),
          List.of("DECIMAL(5,2)", "id / 4"),
          List.of("DECIMAL(30,4)", "id / 8"),
          List.of("DATE", "date_add(date'2001-01-01', int(id))"),
          List.of("TIMESTAMP", "timestamp_seconds(id)"),
          List.of("TIMESTAMP_NTZ", "cast(timestamp_seconds(id) AS TIMESTAMP_NTZ)"),
          List.of("ARRAY<ARRAY<STRING>>", "array(array('a', null), array(), null)"),
          List.of("MAP<INT,STRUCT<x:STRING>>", "map(1, named_struct('x', 'm'), 2, null)"),
          List.of("STRUCT<a:STRING,b:ARRAY<INT>>", "named_struct('a', 's', 'b', array(1, 2))"));

  private static final String STOPS =
      "CASE id % 4 WHEN 0 THEN null WHEN 1 THEN array() ELSE array(named_struct('place',"
          + " concat('p', id), 'tags', array('t', 'u'), 'fare', id), null, named_struct('place',"
          + " null, 'tags', array(), 'fare', 0L)) END";

  @ParameterizedTest
  @CsvSource({
    "1,nullify,none,snappy,n",
    "2,redact,name,zstd,country",
    "3,hash,id,gzip,country",
    "4,delete,name,lz4_raw,n"
  })
  void givesTheRowsThatMergeGivesAndKeepsTheStatisticsTrue(
      long seed, String strategy, String mapping, String codec, String partition) {
    writeTwins(seed, strategy, mapping, codec, partition);
    lake.eraser();

    RequestState request =
        lake.await(
            lake.apply("r0", "r1", "r7", "r149"), state -> state.status() != Status.ACCEPTED);

    assertThat(summary(request))
        .as(request.tables().toString())
        .containsExactly("direct applied 15 15", "merged applied 15 15");
    assertThat(request.tables()).extracting(Outcome::rewriter).containsExactly("direct", "spark");
    assertThat(rows("direct")).containsExactlyElementsOf(rows("merged"));
    // Spark answers these from the log's statistics, and skips files by them.
    for (String query :
        List.of(
            "SELECT min(k), max(k), count(*) FROM @%s",
            "SELECT count(*), sum(k) FROM @%s WHERE k > 500 AND seen < timestamp_seconds(590) AND"
                + " rider_id < 'r5'",
            "SELECT count(*) FROM @%s WHERE c0 IS NULL OR country IS NULL")) {
      assertThat(lake.sql(query.formatted("direct")))
          .isEqualTo(lake.sql(query.formatted("merged")));
    }
    assertThat(TableScan.files(lake.table("direct").require()))
        .allSatisfy(
            file ->
                assertThat(
                        Json.read(file.action().get("stats").asText(), JsonNode.class, "Statistics")
                            .path("minValues")
                            .size())
                    .isGreaterThanOrEqualTo(2));
  }

  private void writeTwins(
      long seed, String strategy, String mapping, String codec, String partition) {
    Random random = new Random(seed);
    List<String> fields =
        new ArrayList<>(
            List.of(
                ID,
                "name: country, type: string, pii: true",
                "name: 'stops[].place', type: string, pii: true",
                "name: 'stops[].tags', type: 'array<string>', pii: true"));
    StringBuilder columns =
        new StringBuilder(
            "rider_id STRING, k BIGINT, seen TIMESTAMP, n INT, country STRING, stops"
                + " ARRAY<STRUCT<place:STRING,tags:ARRAY<STRING>,fare:BIGINT>>");
    StringBuilder values =
        new StringBuilder(
            "concat('r', id % 150), id, timestamp_seconds(id), id % 2, if(id % 3 = 0, 'a b:c%',"
                + " 'UK'), "
                + STOPS);
    for (int i = 0; i < PERSONAL.size(); i++) {
      boolean required = random.nextBoolean();
      fields.add("name: c" + i + ", type: string, pii: true");
      columns.append(", c" + i + " " + PERSONAL.get(i).get(0) + (required ? " NOT NULL" : ""));
      values.append(
          ", "
              + (required
                  ? PERSONAL.get(i).get(1)
                  : "if(id % 7 = 0, null, " + PERSONAL.get(i).get(1) + ")"));
    }
    String[] declared = fields.toArray(String[]::new);
    lake.configure(
        RIDER,
        contract("direct", declared) + Setups.strategy(strategy),
        contract("merged", declared) + Setups.strategy(strategy));
    SparkSession writer = Servers.SPARK.session().newSession();
    writer.conf().set("spark.sql.parquet.compression.codec", codec);
    writer
        .conf()
        .set("spark.sql.parquet.outputTimestampType", seed % 2 == 0 ? "INT96" : "TIMESTAMP_MICROS");
    writer.conf().set("parquet.block.size", "2000");
    writer.conf().set("parquet.writer.version", seed > 2 ? "v2" : "v1");
    for (String table : List.of("direct", "merged")) {
      lake.sql(
          "CREATE TABLE @"
              + table
              + " ("
              + columns
              + ") USING delta PARTITIONED BY ("
              + partition
              + ") TBLPROPERTIES (delta.enableDeletionVectors = true, delta.columnMapping.mode = '"
              + mapping
              + "')");
      writer.sql(
          "INSERT INTO delta.`"
              + lake.table(table).folder()
              + "` SELECT "
              + values
              + " FROM range(0, 600, 1, 1)");
      lake.sql("DELETE FROM @" + table + " WHERE k IN (2, 151, 598)");
    }
    lake.sql("ALTER TABLE @merged SET TBLPROPERTIES (delta.enableChangeDataFeed = true)");
  }

  // Stand-ins are random, so each is shown by its kind alone.
  private List<String> rows(String table) {
    return lake.sql("SELECT to_json(struct(*)) FROM @" + table + " ORDER BY k").stream()
        .map(
            row ->
                row.replaceAll(
                    "erased:[0-9a-f]+|ZXJhc2VkO[\\w+/=]+|9\\d{3}-\\d\\d-\\d\\d|-2[01]\\d{8}\\b|-92\\d{17}",
                    "STAND-IN"))
        .toList();
  }

  @Test
  void decimalBoundsKeepEveryDigit() {
    lake.configure(RIDER, RIDERS).eraser();
    lake.sql(
        "CREATE TABLE @riders USING delta AS SELECT /*+ COALESCE(1) */ * FROM VALUES"
            + " ('A','Ann',0.5), ('B','Bob',1.000000000000000001) t(rider_id,name,amount)");
    assertThat(lake.await(lake.apply("A"), Status.APPLIED).tables().get(0).rewriter())
        .isEqualTo("direct");
    assertThat(
            TableScan.files(lake.table("riders").require()).get(0).action().get("stats").asText())
        .contains("1.000000000000000001");
    assertThat(lake.sql("SELECT name FROM @riders WHERE amount > 1")).containsExactly("Bob");
  }
}
