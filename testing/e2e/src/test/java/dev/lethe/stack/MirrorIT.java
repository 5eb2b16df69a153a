package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A mirror equals its source, or says why not. */
@Order(3)
class MirrorIT extends Scenario {
  private void start(int epoch) {
    lake.stopApps();
    lake
        .configure(
            RIDER
                + "topics: {prefix: ~, partitions: 1}\n"
                + "streams: {riders: {topic: ~raw, envelope: debezium, epoch: "
                + epoch
                + "}}\n",
            contract("riders", ID + ", pii: true, masking: hash", "name: city, type: string")
                + "primary_key: [rider_id]\nmaterialization: {strategy: merge}\n")
        .stream();
    lake.keeper();
  }

  private void change(String operation, String source, String id, String city) {
    lake.send(
        "riders",
        "{'op':'%s','source':{%s},'%s':{'rider_id':'%s','city':'%s'}}"
            .formatted(operation, source, operation.equals("d") ? "before" : "after", id, city));
  }

  private List<String> cities() {
    lake.land("riders");
    return lake.rows("riders", "city");
  }

  @Test
  void stopsOnAnUnknownPositionAndPrunesAfterANewSnapshot() {
    start(1);
    change("r", "'lsn':50,'snapshot':'true'", "Ann@mail.example", "Bath");
    change("r", "'lsn':50,'snapshot':'true'", "ann@mail.example", "Hull");
    change("r", "'lsn':50,'snapshot':'true'", "held", "Ely");
    change("r", "'lsn':50,'snapshot':'last'", "gone", "York");
    assertThat(cities()).containsExactlyInAnyOrder("Bath", "Hull", "Ely", "York");
    lake.lethe("doctor").exits(0);

    change("u", "'connector':'vitess','vgtid':'[]'", "gone", "Rye");
    eventually(
        () -> lake.lethe("doctor").out().contains("no log position that Lethe can read"),
        () -> "doctor does not name the cause");
    assertThat(lake.rows("riders", "city")).doesNotContain("Rye");

    start(2);
    change("r", "'lsn':7,'snapshot':'last'", "Ann@mail.example", "Leeds");
    assertThat(cities()).containsExactlyInAnyOrder("Leeds", "Hull", "Ely", "Rye");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("did not confirm 3 rows");
    lake.lethe("hold", "place", "--subject", "rider", "--id", "held", "--case", "SUIT").exits(0);
    assertThat(lake.lethe("table", "prune", "riders").exits(1).out())
        .contains("Would remove 2 rows", "hold keeps 1 other row");
    assertThat(cities()).hasSize(4);
    lake.lethe("table", "prune", "riders", "--confirm", "PRUNE").exits(1);
    change("c", "'lsn':8", "new", "Wells");
    assertThat(cities()).containsExactlyInAnyOrder("Leeds", "Ely", "Wells");
    lake.lethe("doctor").exits(0);
    assertThat(lake.lethe("table", "resume", "riders", "--from", "start").err())
        .contains("take a new snapshot");
  }
}
