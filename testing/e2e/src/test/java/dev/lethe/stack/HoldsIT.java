package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.LakeTable;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A hold protects data, and not a name. */
class HoldsIT extends Scenario {
  private static final String EMAIL = "name: email, type: string, pii: true";
  private static final String TWO_TYPES =
      "streams: {riders: {topic: ~raw, clear: all}}\n"
          + "subjects: {rider: {id: [rider_id], owns: [name]}, by_email: {id: [email], owns:"
          + " [name]}}";

  private String byEmail(String address) {
    return lake.applyWith("'subject_type':'by_email'", address);
  }

  @Test
  void holdFollowsItsTableThroughARenameAndAMove() throws IOException {
    lake.configure(RIDER, contract("tickets", ID, NAME) + "materialization: {location: here}");
    writeOwnRiders("tickets", "A Ann");
    String hold = hold("--table tickets");
    lake.configure(RIDER, RIDERS + "materialization: {location: here}").eraser();
    String request = lake.await(lake.apply("A"), Status.HELD).id();
    lake.lethe("table", "vacuum", "riders").exits(1);

    lake.stopApps();
    Files.move(lake.folder.resolve("lake/here"), lake.folder.resolve("lake/there"));
    lake.configure(RIDER, RIDERS + "materialization: {location: there}").eraser();
    lake.await(lake.apply("A"), Status.HELD);
    lake.lethe("hold", "list").exits(0);
    assertThat(riders()).containsExactly("A Ann");
    release(hold);
    lake.await(request, Status.APPLIED);
  }

  @Test
  void holdWithOnlyANameIsPinnedAndOneWhoseTableIsGoneIsAFinding() {
    lake.configure(RIDER, RIDERS, contract("gone", ID, NAME));
    writeOwnRiders("riders", "A Ann");
    new Ledger(lake.deployment().settings(), Clock.systemUTC(), entry -> {})
        .append(
            () ->
                List.of(
                    new Event.HoldPlaced("old", "SUIT", "riders", null, List.of(), List.of(), "")));
    String lost = hold("--table gone");
    lake.configure(RIDER, RIDERS, contract("other", "name: n, type: long")).eraser();
    assertThat(lake.await(lake.apply("A"), Status.HELD).outcome().notes().toString())
        .contains(lost + " is on gone");
    assertThat(lake.book().holds().active().get(0).placed().tableId())
        .isEqualTo(LakeTable.id(lake.table("riders").require()));
    assertThat(lake.lethe("hold", "list").exits(1).out()).contains("protects nothing");
    assertThat(lake.lethe("doctor").exits(1).out()).contains(lost + " is on gone");
  }

  @Test
  void heldRowStaysWhicheverTypeReachesItInTheTableAndInTheStream() {
    lake.configure(TWO_TYPES, contract("riders", ID, NAME, EMAIL)).stream();
    lake.eraser();
    String[] records = {
      "{'rider_id':'A','name':'Ann','email':'ann@x.org'}", "{'name':'Guest','email':'ann@x.org'}"
    };
    lake.land("riders", records);
    String hold = hold("--subject rider --id A");
    String request = byEmail("ann@x.org");
    assertThat(summary(lake.await(request, Status.HELD))).containsExactly("riders held 2 1");
    lake.land("riders", records);
    assertThat(lake.rows("riders", "name", "email"))
        .containsExactlyInAnyOrder("Ann ann@x.org", "Ann ann@x.org", "null null", "null null");
    release(hold);
    lake.await(request, Status.APPLIED);
    assertThat(lake.rows("riders", "name", "email")).containsOnly("null null");
  }

  @Test
  void holdAfterTheErasureKeepsTheOldFilesWhicheverTypeWasErased() {
    lake.configure(TWO_TYPES, contract("riders", ID, NAME, EMAIL)).stream();
    lake.eraser();
    lake.land("riders", "{'rider_id':'A','name':'" + SECRET + "','email':'ann@x.org'}");
    lake.await(byEmail("ann@x.org"), Status.APPLIED);
    String hold = hold("--subject rider --id A");
    assertThat(purge(1).out()).contains("legal hold");
    assertThat(residue()).isNotEmpty();
    release(hold);
    purge(0);
    assertThat(residue()).isEmpty();
  }
}
