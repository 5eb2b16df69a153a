package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Status;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a legal hold keeps from an erasure and from its purge. */
class HoldsTest extends MemoryDeployment {
  private void deployTwoTypes() {
    configure(
        "subjects: {rider: {id: [rider_id], owns: [riders.email]}, by_email: {id: [email]}}",
        WITH_EMAIL,
        contract("mail", EMAIL, NAME));
  }

  private String byEmail(String address) {
    return send("'subject_type':'by_email'", address);
  }

  @Test
  void heldTableIsErasedOnRelease() {
    configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
    String hold = holdTable("riders");
    String id = reach(apply("A"), Status.HELD).id();
    assertThat(riders()).containsExactly("A Ann", "B Bob");

    release(hold);

    assertThat(after(Duration.ZERO, id).status()).isEqualTo(Status.APPLIED);
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
  }

  @Test
  void heldPersonStaysAndTheOthersOfTheirRequestGo() {
    configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
    hold("rider", "B");

    assertThat(summary(reach(apply("A", "B"), Status.HELD))).containsExactly("riders held 2 1");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void holdAfterTheErasureKeepsTheOldFiles(boolean onTheTable) {
    configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
    String id = reach(apply("A"), Status.APPLIED).id();
    String hold = onTheTable ? holdTable("riders") : hold("rider", "A");

    assertThat(after(WEEK.plus(TICK), id).status()).isEqualTo(Status.APPLIED);
    assertThat(table("riders").stored()).contains("Ann");

    release(hold);
    pass(TICK);
    assertThat(table("riders").stored()).doesNotContain("Ann");
  }

  @Test
  void holdReachesThroughLinksAndOtherSpellings() {
    deployTwoTypes();
    write("riders", "{'rider_id':'42','email':'ann@x.org'}");
    write("mail", "{'email':'ANN@x.org','name':'Ann'}");
    hold("rider", "42.0\u200B");

    assertThat(summary(reach(byEmail("ann@x.org"), Status.HELD)))
        .containsExactly("mail held 1 0", "riders held 1 0");
    assertThat(summary(reach(apply("42"), Status.HELD))).containsExactly("riders held 1 0");
  }

  @Test
  void holdWhoseOtherIdsCannotBeLearntKeepsThatTypesRows() {
    deployTwoTypes();
    write("mail", "{'email':'ann@x.org','name':'Ann'}");
    hold("rider", "A");

    assertThat(summary(reach(byEmail("ann@x.org"), Status.INCOMPLETE)))
        .containsExactly("mail held 1 0", "riders table_not_found 0 0");
  }

  @Test
  void tableInWhichAHeldPersonCannotBeToldIsLeftAlone() {
    configure(
        "subjects: {rider: {id: [rider_id], owns: [name]}, driver: {id: [driver_id]}}",
        contract("riders", ID, NAME, "name: driver_id, type: string, masking: partial"));
    writeRiders("riders", "A Ann");
    hold("driver", "D");

    assertThat(reach(apply("A"), Status.HELD).tables().get(0).notes().get(0))
        .contains("cannot be told from others");
    assertThat(riders()).containsExactly("A Ann");
  }

  @Test
  void aHeldPersonsRowKeepsItsMentions() {
    configure(
        rider(BY_EMAIL, ", mentions: [notes.body]"),
        WITH_EMAIL,
        contract("notes", ID, "name: body, type: string"));
    write("riders", ANN_AND_BOB);
    write("notes", "{'rider_id':'B','body':'ann@example.com did it'}");
    String hold = holdByLink("email", "bob@example.com");
    String id = reach(apply("A"), Status.HELD).id();
    assertThat(rows("notes", "body")).containsExactly("ann@example.com did it");

    release(hold);

    reach(id, Status.APPLIED);
    assertThat(rows("notes", "body")).containsExactly("[erased] did it");
  }

  @Test
  void valueThatLooksLikeAStandInAndThatAHoldKeptIsReplacedAfterItsRelease() {
    configure(RIDER, contract("riders", ID, "name: n, type: long, pii: true, required: true"));
    write("riders", "{'rider_id':'A','n':5}", "{'rider_id':'B','n':-9223372036854775000}");
    String hold = hold("rider", "B");
    String id = reach(apply("A", "B"), Status.HELD).id();

    release(hold);

    reach(id, Status.APPLIED);
    assertThat(rows("riders", "n")).doesNotContain("5", "-9223372036854775000");
  }
}
