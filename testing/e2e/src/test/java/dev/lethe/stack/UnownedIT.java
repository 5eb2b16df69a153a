package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Personal columns of shared rows that no subject type owns. */
class UnownedIT extends Keyed {
  private static final String STREAM = "streams: {trips: {topic: ~trips, clear: all}}\n";
  private static final String DRIVER_ID = "name: driver_id, type: string";
  private static final String PHONE = "name: phone, type: string, pii: true";
  private static final String TRIP = "{'rider_id':'A','driver_id':'D','name':'Ann','phone':'555'}";

  private static String subjects(String ofDriver, String ofBoth) {
    return "subjects: {rider: {id: [rider_id], owns: [trips.name]%s}, driver: {id: [driver_id]%<s%s}}\n"
        .formatted(ofBoth, ofDriver);
  }

  @Test
  void theTableItsCopyAndItsStreamWaitUntilTheColumnHasAnOwner() {
    String rest = STREAM + "copies: [{of: trips, files: landing}]\n";
    String trips = contract("trips", ID, DRIVER_ID, NAME, PHONE);
    lake.configure(rest + subjects("", ""), trips).stream();
    lake.land("trips", TRIP);
    String csv = "rider_id,driver_id,name,phone\nA,D,Ann,555\n";
    Path file = Setups.write(lake.folder.resolve("lake/landing/day.csv"), csv);
    lake.eraser();
    String advice = "under subjects.driver write \"owns: [trips.phone]\"";

    assertThat(lake.await(lake.request("", "A"), Status.PLANNED).tables())
        .extracting(Outcome::reason)
        .containsExactly(Reason.UNOWNED_COLUMN, Reason.UNOWNED_COLUMN);
    String request = lake.apply("A");
    assertThat(lake.await(request, Status.INCOMPLETE).tables())
        .allSatisfy(
            table ->
                assertThat(table.notes().get(0))
                    .contains(advice, "owns: [trips.name, trips.phone]"));
    lake.await(lake.apply("no-trips"), Status.APPLIED);
    lake.send("trips", TRIP);
    TestDeployment.eventually(() -> Servers.log().contains("its table waits"), Servers::log);
    assertThat(lake.rows("trips", "name", "phone")).containsExactly("Ann 555");
    assertThat(file).hasContent(csv);

    lake.stopApps();
    lake.configure(rest + subjects(", owns: [trips.phone]", ""), trips).stream();
    lake.land("trips");
    lake.eraser();
    lake.await(request, Status.APPLIED);
    assertThat(lake.rows("trips", "name", "phone")).containsExactly("null 555", "null 555");
    assertThat(file).content().contains("A,D,,555");
  }

  @Test
  void aKeyStaysUntilOtherPeoplesValuesNoLongerLieUnderIt() {
    String keys = ", person_keys: true";
    String trips = contract("trips", ID, DRIVER_ID, SEALED_NAME, PHONE + ", masking: encrypt");
    lake.configure(STREAM + subjects("", keys), trips).stream();
    lake.land("trips", TRIP);
    lake.eraser();
    String request = lake.await(lake.apply("A"), Status.INCOMPLETE).id();
    assertThat(phones()).containsExactly("555");

    lake.stopApps();
    lake.configure(STREAM + subjects(", owns: [trips.phone]", keys), trips).eraser();
    assertThat(
            lake.await(request, state -> state.outcome().reason() == Reason.KEY_STORE)
                .outcome()
                .notes()
                .toString())
        .contains("lethe table remask trips");
    assertThat(phones()).containsExactly("555");

    lake.lethe("table", "remask", "trips", "--case", "FIX", "--confirm", "REMASK").exits(0);
    lake.stopApps();
    lake.eraser();
    assertThat(lake.await(request, Status.APPLIED).shredded()).isPresent();
    assertThat(phones()).containsExactly("555");
  }

  private List<String> phones() {
    return opened(ciphertexts("trips", "driver_id", "phone"));
  }
}
