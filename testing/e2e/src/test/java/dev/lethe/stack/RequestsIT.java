package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RequestsIT extends Scenario {
  @Test
  void missingTableKeepsTheRequestIncompleteUntilItExists() {
    lake.configure(
            RIDER, RIDERS, contract("off", ID, NAME) + "extensions: {dev.lethe: {enabled: false}}")
        .eraser();
    String request = lake.applyWith("'requested_at':'2020-01-01'", "A");
    assertThat(summary(lake.await(request, Status.INCOMPLETE)))
        .containsExactly("off not_applicable 0 0", "riders table_not_found 0 0");
    assertThat(lake.lethe("status").exits(1).out()).contains("2020-01-31T00:00:00Z OVERDUE");
    lake.lethe("table", "create").exits(0);
    assertThat(summary(lake.await(request, Status.APPLIED))).contains("riders no_match 0 0");
    lake.lethe("status").exits(0);
  }

  @Test
  void waitingRequestsShareOneRewriteAndEachGetsItsOwnOutcome() {
    lake.configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "A Anne", "B Bob", "C Cy", "o'; Odd");
    String first = lake.apply("A");
    lake.publish(lake.prefix + "erasure-requests", null, "not a request".getBytes(UTF_8));
    lake.applyWith("'request_id':'" + first + "'", "C");
    String plan = lake.request("", "C");
    String last = lake.apply("B", "o';", "nobody");
    lake.eraser();
    assertThat(summary(lake.await(last, Status.APPLIED))).containsExactly("riders applied 2 2");
    assertThat(summary(lake.await(first, Status.APPLIED))).containsExactly("riders applied 2 2");
    assertThat(summary(lake.await(plan, Status.PLANNED))).containsExactly("riders planned 1 0");
    assertThat(lake.book().all())
        .extracting(RequestState::status)
        .containsExactly(Status.APPLIED, Status.REJECTED, Status.PLANNED, Status.APPLIED);
    assertThat(riders())
        .containsExactlyInAnyOrder("A null", "A null", "B null", "C Cy", "o'; null");
    assertThat(lake.version("riders"))
        .as("create, append, and one rewrite that is its own fence")
        .isEqualTo(2);
    assertThat(lake.lethe("evidence", "find", "--subject", "rider", "--id", "B").exits(0).out())
        .contains(last);
    lake.lethe("evidence", "find", "--subject", "rider", "--id", "C").exits(1);
  }

  @Test
  void longListIsSplitAndReportedAsOne() {
    lake.configure(RIDER, RIDERS).eraser();
    writeRiders("riders", "00000 Ann", "10000 Bob", "0 Cy");
    Path ids =
        Setups.write(
            lake.folder.resolve("ids"),
            IntStream.rangeClosed(0, 10_000).mapToObj("%05d"::formatted).collect(joining("\n")));
    JsonNode plan =
        lake.lethe("erase", "--subject", "rider", "--ids-file", ids.toString(), "--json")
            .exits(0)
            .json();
    assertThat(plan.get("parts")).hasSize(2);
    assertThat(plan.get("subject_count").asInt()).isEqualTo(10_001);
    assertThat(plan.at("/tables/0/rows_matched").asInt()).isEqualTo(2);
  }

  @Test
  void holdsKeepWhatTheyCoverAndTheRestResumesOnRelease() {
    lake.configure(STREAMED, RIDERS, contract("archive", ID, NAME)).stream();
    writeOwnRiders("archive", "RA Ann", "RB Bob_");
    lake.land("riders", "{'rider_id':'RA','name':'Ann'}", "{'rider_id':'RB','name':'Bob_'}");
    String onBob =
        lake.lethe("hold", "place", "--subject", "rider", "--id", "RB", "--case", "SUIT", "--json")
            .exits(0)
            .json()
            .get("hold_id")
            .asText();
    String onTable =
        lake.lethe("hold", "place", "--table", "archive", "--case", "AUDIT", "--json")
            .exits(0)
            .json()
            .get("hold_id")
            .asText();
    lake.eraser();
    String request = lake.apply("RA", "RB");
    assertThat(summary(lake.await(request, Status.HELD)))
        .containsExactly("archive held 2 0", "riders held 2 1");
    lake.land("riders", "{'rider_id':'RA','name':'Ann'}", "{'rider_id':'RB','name':'Bob_'}");
    assertThat(riders()).containsExactlyInAnyOrder("RA null", "RA null", "RB Bob_", "RB Bob_");

    lake.lethe("hold", "release", onBob, "--case", "about RB").exits(2);
    lake.lethe("hold", "release", onBob, "--case", "SETTLED").exits(0);
    lake.lethe("hold", "release", onTable, "--case", "SETTLED").exits(0);
    assertThat(summary(lake.await(request, Status.APPLIED)))
        .containsExactly("archive applied 2 2", "riders applied 4 3");
    assertThat(lake.lethe("hold", "list", "--json").json().get("holds")).isEmpty();
    // The underscore keeps a signature in base64 from spelling the name.
    assertThat(lake.lethe("evidence", "export").out())
        .contains("hold_placed", "SUIT")
        .doesNotContain("\"RB\"", "Bob_");
  }
}
