package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import org.junit.jupiter.api.Test;

class FindingIT extends Scenario {
  private static final String LINKED =
      """
      subjects:
        rider:
          id: [rider_id]
          links:
            email: {from: riders.email, columns: [to_email], match: email}
            phone: {from: riders.phone, columns: [to_phone], match: phone}
      """;
  private static final String PROFILES =
      contract(
          "riders",
          ID,
          "name: email, type: string, pii: true",
          "name: phone, type: string, pii: true");

  @Test
  void saltThatComesWhileTheProfileIsKeptFinishesTheRequest() {
    lake.configure(RIDER, RIDERS).eraser();
    writeRiders("riders", "A Ann", "B Bob");
    String old = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.stopApps();
    lake.configure(RIDER + "existing_hashes: {salt: pepper}", RIDERS, contract("silver", ID, NAME))
        .eraser();
    writeRiders("silver", Hmac.sha256("pepperA") + " Ann", Hmac.sha256("pepperB") + " Bob");
    lake.lethe("recheck");
    lake.lethe("purge", "--confirm", "PURGE");
    lake.await(
        old,
        state ->
            summary(state).stream().anyMatch(line -> line.matches("silver (applied|purged) 1 1")));
    assertThat(lake.rows("silver", "name")).containsExactlyInAnyOrder("null", "Bob");
  }

  @Test
  void saltThatComesAfterAnErasureWithNoProfileCallsForANewRequest() {
    lake.configure(RIDER + "erasure: {deep_search: false}", RIDERS).eraser();
    writeRiders("riders", "A Ann", "B Bob");
    String old = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.stopApps();
    lake.configure(RIDER + "existing_hashes: {salt: pepper}", RIDERS, contract("silver", ID, NAME))
        .eraser();
    writeRiders("silver", Hmac.sha256("pepperA") + " Ann", Hmac.sha256("pepperB") + " Bob");
    assertThat(lake.lethe("recheck").exits(1).out()).contains("new request");
    lake.lethe("purge", "--confirm", "PURGE").exits(1);
    lake.await(old, state -> summary(state).contains("silver unreachable 0 0"));
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.await(old, Status.APPLIED);
  }

  @Test
  void keyThatIsRedactedOrHashedAnotherWayIsUnreachable() {
    lake
        .configure(
            "streams: {riders: {topic: ~raw, clear: all}}\nexisting_hashes: {salt: pepper}\n"
                + LINKED,
            PROFILES.replaceFirst("pii: true", "pii: true, masking: hash"),
            contract("mail", "name: to_email, type: string, pii: true"),
            contract("redacted", ID + ", masking: redact", NAME))
        .stream();
    lake.land("riders", "{'rider_id':'A','email':'ann@example.com'}");
    lake.sql(
        "CREATE TABLE @mail USING delta AS SELECT sha2('pepperann@example.com', 256) AS to_email");
    writeRiders("redacted", "***REDACTED*** Ann");
    lake.eraser();
    assertThat(lake.await(lake.request("", "A"), Status.PLANNED).tables())
        .extracting(Outcome::reason)
        .containsExactly(Reason.HASH_SCHEMES_DIFFER, Reason.KEY_COLUMN, null);
  }

  @Test
  void nestedFieldsGoAndTheDriversStayAndUnlinkGivesOneStandIn() {
    lake.configure(
            "subjects: {rider: {id: [rider_id], unlink: true, owns: [home.street, 'stops[].place',"
                + " 'tags{}']}, driver: {id: [driver_id], owns: [trips.driver_note]}}",
            contract("counts", ID),
            contract(
                    "trips",
                    ID,
                    "name: driver_id, type: string",
                    "name: driver_note, type: string, pii: true",
                    "name: home.street, type: string, pii: true",
                    "name: home.city, type: string",
                    "name: 'stops[].place', type: string, pii: true",
                    "name: 'tags{}', type: string, pii: true")
                + strategy("delete"))
        .eraser();
    lake.sql(
        "CREATE TABLE @counts USING delta AS VALUES ('A'), ('A'), ('B') t(rider_id)",
        "CREATE TABLE @trips USING delta AS SELECT 'A' rider_id, 'D' driver_id, 'mine' driver_note,"
            + " named_struct('street','Elm','city','Hull') home,"
            + " array(named_struct('place','Gym','n',1), NULL) stops, map('k','v') tags");
    lake.await(lake.apply("A"), Status.APPLIED);
    String standIn = lake.rows("trips", "rider_id").get(0);
    assertThat(standIn).startsWith("erased:");
    assertThat(lake.rows("counts", "rider_id")).containsExactlyInAnyOrder(standIn, standIn, "B");
    assertThat(lake.rows("trips", "driver_id", "driver_note", "home", "stops", "tags"))
        .containsExactly(
            "D mine {\"street\":null,\"city\":\"Hull\"} [{\"place\":null,\"n\":1},null]"
                + " {\"k\":null}");
  }
}
