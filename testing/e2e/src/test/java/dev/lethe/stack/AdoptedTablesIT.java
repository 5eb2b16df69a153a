package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.TableScan;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import io.delta.kernel.types.StructType;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class AdoptedTablesIT extends Scenario {
  @Test
  void deleteLeavesOtherIdsAndNullAndRevivesNothingBehindAVector() {
    lake.configure(RIDER, RIDERS + strategy("delete")).eraser();
    lake.sql(
        "CREATE TABLE @riders USING delta TBLPROPERTIES (delta.enableDeletionVectors = true) AS"
            + " SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','Ann'), ('B','Bob'), (NULL,'Anon'),"
            + " ('a','Al'), ('X','Gone') t(rider_id,name)",
        "DELETE FROM @riders WHERE rider_id = 'X'");
    assertThat(TableScan.files(lake.table("riders").require()))
        .singleElement()
        .matches(TableScan.DataFile::hasDeletionVector);
    assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED)))
        .containsExactly("riders applied 1 1");
    assertThat(riders()).containsExactlyInAnyOrder("B Bob", "null Anon", "a Al");
    assertThat(lake.sql("SELECT * FROM @riders")).containsExactlyInAnyOrderElementsOf(riders());
  }

  @Test
  void neighboursKeepTheirExactValuesAndTypes() {
    lake.configure(RIDER, contract("riders", "name: rider_id, type: long", NAME)).eraser();
    SparkSession int96 = Servers.SPARK.session().newSession();
    int96.conf().set("spark.sql.parquet.outputTimestampType", "INT96");
    int96
        .sql(
            "SELECT id rider_id, 'Ann' name, timestamp'2026-01-02 03:04:05.123456' at,"
                + " timestamp_ntz'1969-12-31 23:59:59.999999' ntz, date'1900-01-01' day,"
                + " 12345678901234567890.123456789012345678 exact, float('NaN') real, X'00FF'"
                + " bytes, array(map(1, named_struct('x', 0.10))) nested FROM range(1, 4, 1, 1)")
        .write()
        .format("delta")
        .save(lake.table("riders").folder().toString());
    String others =
        "SELECT to_json(struct(*), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS',"
            + " 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')) FROM @riders WHERE rider_id !="
            + " 2";
    List<String> before = lake.sql(others);
    StructType schema = lake.table("riders").require().getSchema();
    assertThat(summary(lake.await(lake.apply("2"), Status.APPLIED)))
        .containsExactly("riders applied 1 1");
    assertThat(lake.sql(others)).hasSize(2).containsExactlyInAnyOrderElementsOf(before);
    assertThat(lake.table("riders").require().getSchema()).isEqualTo(schema);
    assertThat(lake.rows("riders", "rider_id", "name", "at"))
        .contains("2 null 2026-01-02T03:04:05.123456Z");
  }

  @Test
  void mappedPartitionedAndConstrainedHistoryRowsAreErased() {
    lake.configure(
            RIDER,
            contract(
                    "riders",
                    ID,
                    "name: full name, type: string, pii: true",
                    "name: born, type: date, pii: true",
                    "name: zip, type: string, pii: true",
                    "name: email, type: string, pii: true")
                + "materialization: {strategy: scd2}")
        .eraser();
    lake.sql(
        "CREATE TABLE @riders (rider_id STRING, old STRING NOT NULL, born DATE NOT NULL, zip"
            + " VARCHAR(5) NOT NULL, email STRING, is_current BOOLEAN) USING delta PARTITIONED BY"
            + " (is_current) TBLPROPERTIES (delta.columnMapping.mode = 'name',"
            + " delta.enableChangeDataFeed = true)",
        "ALTER TABLE @riders RENAME COLUMN old TO `full name`",
        "ALTER TABLE @riders ADD CONSTRAINT reachable CHECK (email IS NOT NULL)",
        "INSERT INTO @riders VALUES ('A','Ann',date'1990-01-01','12345','a@x.org',false),"
            + " ('A','Anne',date'1990-01-01','12345','a@x.org',true),"
            + " ('B','Bob',date'1980-01-01','54321','b@x.org',true)");
    assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED)))
        .containsExactly("riders applied 2 2");
    assertThat(lake.rows("riders", "rider_id", "full name", "born", "zip", "email"))
        .hasSize(3)
        .contains("B Bob 1980-01-01 54321 b@x.org")
        .filteredOn(row -> row.startsWith("A"))
        .allMatch(row -> row.matches("A erased:\\w{64} 9\\d{3}-..-.. erase erased:\\w{64}"));
  }

  @Test
  void tableThatCannotBeRewrittenIsIncompleteAndHoldsUpNoOtherRequest() {
    lake.configure(RIDER, RIDERS, contract("frozen", ID, NAME), contract("renamed", ID, NAME));
    lake.sql(
        "CREATE TABLE @riders USING delta AS VALUES ('A','Ann'), ('B','Bob') t(rider_id,name)",
        "ALTER TABLE @riders ADD CONSTRAINT named CHECK (rider_id != 'A' OR name <=> 'Ann')",
        "CREATE TABLE @frozen USING delta TBLPROPERTIES (delta.appendOnly = true) AS SELECT 'A'"
            + " rider_id, 'Ann' name",
        "CREATE TABLE @renamed USING delta AS SELECT 'A' rider_id, 'Ann' full_name");
    String stuck = lake.apply("A");
    String free = lake.apply("B");
    lake.eraser();
    RequestState request = lake.await(stuck, Status.INCOMPLETE);
    assertThat(request.tables())
        .extracting(Outcome::reason)
        .containsExactly(Reason.APPEND_ONLY, Reason.CONTRACT_MISMATCH, Reason.CONSTRAINT);
    assertThat(request.tables().toString()).doesNotContain("Ann");
    assertThat(summary(lake.await(free, Status.INCOMPLETE))).contains("riders applied 1 1");
    assertThat(riders()).containsExactlyInAnyOrder("A Ann", "B null");
  }
}
