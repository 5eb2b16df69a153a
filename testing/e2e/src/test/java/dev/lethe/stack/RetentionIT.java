package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.TableScan;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class RetentionIT extends Scenario {
  private static final String WEEK = "compliance: {retention: P7D}\n";
  private static final String AT = "name: _lakelogic_processed_at, type: timestamp";

  @Test
  void checkTellsEachTableApartAndWritesEvidence() {
    lake
        .configure(
            "streams: {old: {topic: ~old, clear: all}, fresh: {topic: ~fresh, clear: all}, empty:"
                + " {topic: ~empty, clear: all}}\n",
            contract("old", ID, AT) + WEEK,
            contract("fresh", ID, AT) + WEEK,
            contract("empty", ID) + WEEK,
            contract("missing", ID) + WEEK,
            contract("ageless", ID, NAME) + WEEK,
            contract("unbounded", ID))
        .stream();
    lake.eraser();
    lake.land("old", "{'rider_id':'A','_lakelogic_processed_at':'2020-01-01'}", "{'rider_id':'B'}");
    lake.land("fresh", "{'rider_id':'B'}");
    writeRiders("ageless", "A Ann");
    JsonNode result = lake.lethe("retention", "check", "--json").exits(1).json();
    assertThat(result.get("tables"))
        .extracting(
            table ->
                table.get("table").asText()
                    + " "
                    + table.get("status").asText()
                    + " "
                    + table.get("rows_expired")
                    + " "
                    + table.get("rows_without_age"))
        .containsExactly(
            "ageless error 0 1",
            "empty no_data 0 0",
            "fresh passed 0 0",
            "missing error 0 0",
            "old breached 1 0");
    assertThat(result.get("no_window").toString()).contains("unbounded");
    lake.await(lake.request("", "A"), Status.REJECTED);
    TestDeployment.eventually(
        () -> lake.read("retention-evidence").size() >= 5, () -> "no evidence");
    assertThat(lake.read("retention-evidence").get(4))
        .containsEntry("window", "P7D")
        .containsEntry("age_column", "_lakelogic_processed_at")
        .containsEntry("oldest", Instant.parse("2020-01-01T00:00:00Z"));
  }

  @Test
  void enforcePlansThenDeletesAroundHoldsAndLeadsToAPurge() {
    lake
        .configure(
            STREAMED,
            contract("riders", ID + ", masking: hash", NAME, "name: seen, type: string")
                + WEEK
                + "extensions: {dev.lethe: {age_column: seen}}")
        .stream();
    lake.eraser();
    lake.land(
        "riders",
        "{'rider_id':'A','name':'Expired','seen':'2020-01-01'}",
        "{'rider_id':'H','name':'Held Planted','seen':'2020-01-01T10:00:00Z'}",
        "{'name':'Anon','seen':'2020-01-01'}",
        "{'rider_id':'B','name':'Recent'}");
    String hold =
        lake.lethe("hold", "place", "--subject", "rider", "--id", "H", "--case", "SUIT", "--json")
            .json()
            .get("hold_id")
            .asText();
    assertThat(lake.lethe("retention", "enforce", "riders").exits(0).out())
        .contains("Would delete 2 rows", "keep 1");
    lake.lethe("retention", "enforce", "riders", "--confirm", "DELETE").exits(2);
    assertThat(lake.rows("riders", "name")).hasSize(4);

    assertThat(
            lake.lethe("retention", "enforce", "riders", "--confirm", "DELETE", "--case", "TIDY")
                .exits(1)
                .out())
        .contains("held: 2 rows deleted");
    assertThat(lake.rows("riders", "name")).containsExactlyInAnyOrder("Held Planted", "Recent");
    lake.lethe("hold", "release", hold, "--case", "SETTLED").exits(0);
    assertThat(
            lake.lethe("retention", "enforce", "riders", "--confirm", "DELETE", "--case", "TIDY")
                .exits(0)
                .out())
        .contains("applied: 1 row deleted");
    lake.lethe("purge", "--confirm", "PURGE").exits(0);
    assertThat(Residue.find(lake.table("riders").folder().path(), "Expired", "Held Planted"))
        .isEmpty();
    lake.lethe("retention", "check").exits(0);
  }

  @Test
  void orphanWithExpiredRowsGoesWithTheDeletion() throws IOException {
    lake.configure(RIDER, RIDERS + "compliance: {retention: P1D}").eraser();
    writeOwnRiders("riders", "A " + SECRET);
    Path file = TableScan.files(lake.table("riders").require()).get(0).path().path();
    Files.copy(file, file.resolveSibling("orphan.parquet"));
    lake.lethe("retention", "enforce", "riders", "--case", "OLD", "--confirm", "DELETE").exits(0);
    purge(0);
    assertThat(residue()).isEmpty();
  }
}
