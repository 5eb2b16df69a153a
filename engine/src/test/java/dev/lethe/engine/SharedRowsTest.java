package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import org.junit.jupiter.api.Test;

/** Rows that are about two people, or about one person in two ways. */
class SharedRowsTest extends MemoryDeployment {
  private static final String DRIVER_ID = "name: driver_id, type: string";
  private static final String AS_DRIVER = "'subject_type':'driver'";

  @Test
  void eachPersonTakesOnlyTheColumnsThatTheyOwn() {
    configure(
        "subjects: {rider: {id: [rider_id], owns: [name]}, driver: {id: [driver_id], owns:"
            + " [plate]}}",
        contract("trips", ID, DRIVER_ID, NAME, "name: plate, type: string, pii: true"));
    write("trips", "{'rider_id':'A','driver_id':'D','name':'Ann','plate':'X1'}");

    reach(apply("A"), Status.APPLIED);
    assertThat(rows("trips", "name", "plate")).containsExactly("null X1");
    reach(send(AS_DRIVER, "D"), Status.APPLIED);
    assertThat(rows("trips", "name", "plate")).containsExactly("null null");
  }

  @Test
  void sharedRowThatBothHaveLeftReopensNothing() {
    configure(
        "subjects: {rider: {id: [rider_id], owns: [name]}, driver: {id: [driver_id], owns:"
            + " [name]}}",
        contract("trips", ID, DRIVER_ID, NAME) + strategy("delete"));
    write("trips", "{'rider_id':'A','driver_id':'D','name':'Ann'}");
    reach(apply("A"), Status.APPLIED);
    reach(send(AS_DRIVER, "D"), Status.APPLIED);

    Event.Rechecked result = recheck();

    assertThat(result.reopened()).isEmpty();
    assertThat(result.tables())
        .extracting(Event.Checked::rowsFound, Event.Checked::problem)
        .containsExactly(tuple(0L, null));
  }

  @Test
  void twoIdsOfOneTypeShareARowToo() {
    configure(
        "subjects: {rider: {id: [rider_id, referred_by]}}",
        contract("riders", ID, NAME, "name: referred_by, type: string"));
    writeRiders("riders", "A Ann");

    assertThat(reach(apply("A"), Status.INCOMPLETE).tables().get(0).notes().get(0))
        .contains("owns: [riders.name]", "a type of their own");
    assertThat(riders()).containsExactly("A Ann");
  }

  @Test
  void twoTypesForOnePersonEachEraseTheWholeRowOnce() {
    configure(
        "subjects: {rider: {id: [rider_id]}, by_email: {id: [email], links: {rider: {from:"
            + " riders.rider_id, columns: [rider_id]}}}}",
        contract("riders", ID, NAME, EMAIL),
        contract("trips", ID, NAME));
    write(
        "riders",
        "{'rider_id':'A','name':'Ann','email':'ann@x.org'}",
        "{'rider_id':'B','name':'Bob','email':'bob@x.org'}",
        "{'rider_id':'C','name':'Cy','email':'cy@x.org'}");
    writeRiders("trips", "A Ann", "C Cy");

    assertThat(summary(after(TICK, send("'subject_type':'by_email'", "ann@x.org"))))
        .containsExactly("riders applied 1 1", "trips applied 1 1");
    reach(apply("B"), Status.APPLIED);

    assertThat(rows("riders", "rider_id", "name", "email"))
        .containsExactlyInAnyOrder("A null null", "B null null", "C Cy cy@x.org");
    assertThat(rows("trips", "rider_id", "name")).containsExactlyInAnyOrder("A null", "C Cy");
  }
}
