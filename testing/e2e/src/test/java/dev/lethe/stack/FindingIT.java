package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.LakeTable;
import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Place;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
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

  private RequestState planUnder(String settings) {
    lake.stopApps();
    lake.configure(settings).eraser();
    return lake.await(lake.request("", "A"), Status.PLANNED);
  }

  @Test
  void missingOrWrongSaltOrKeyIsUnreachableAndNeverNoMatch() throws IOException {
    lake.configure(RIDER, RIDERS, contract("silver", ID, NAME));
    writeRiders("silver", Hmac.sha256("pepperA") + " Ann", Hmac.sha256("pepperB") + " Bob");
    assertThat(
            planUnder(RIDER + "existing_hashes: {salt: guess}")
                .table("silver")
                .orElseThrow()
                .notes()
                .get(0))
        .contains("untested");
    writeRiders("riders", "A Ann", "B Bob");
    assertThat(planUnder(RIDER).table("silver"))
        .get()
        .extracting(Outcome::status, Outcome::reason)
        .containsExactly(Status.UNREACHABLE, Reason.NO_SALT);
    assertThat(planUnder(RIDER + "existing_hashes: {salt: guess}").table("silver"))
        .get()
        .extracting(Outcome::status, Outcome::reason)
        .containsExactly(Status.UNREACHABLE, Reason.WRONG_SALT);

    String request = lake.await(lake.apply("A"), Status.INCOMPLETE).id();
    planUnder(RIDER + "existing_hashes: {salt: pepper}");
    assertThat(summary(lake.await(request, Status.APPLIED)))
        .containsExactly("riders applied 1 1", "silver applied 1 1");
    assertThat(lake.rows("silver", "name")).containsExactlyInAnyOrder("null", "Bob");

    Files.delete(lake.folder.resolve("keys/token.key"));
    assertThat(planUnder(RIDER + "existing_hashes: {salt: pepper}").tables())
        .extracting(Outcome::reason)
        .containsOnly(Reason.WRONG_KEY);
  }

  @Test
  void saltThatComesAfterAnErasureCallsForANewRequest() {
    lake.configure(RIDER, RIDERS).eraser();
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
  void linksAreFollowedAcrossSpellingsButNotWhenShared() {
    lake.configure(
        LINKED,
        PROFILES,
        contract("mail", "name: to_email, type: string, pii: true") + strategy("redact"),
        contract("texts", "name: to_phone, type: string, pii: true", ID, NAME),
        contract("unreached", NAME));
    lake.sql(
        "CREATE TABLE @riders USING delta AS VALUES ('A','home@example.com','+44 20 7946 0018'),"
            + " ('B','HOME@example.com',''), ('C','cy@example.com',NULL) t(rider_id,email,phone)",
        "CREATE TABLE @mail USING delta AS VALUES ('home@example.com'), (' Cy@Example.com '), ('')"
            + " t(to_email)",
        "CREATE TABLE @texts USING delta AS VALUES ('(020) 7946-0018',NULL,'Ann'),"
            + " ('+442079460018','B','Bob'), ('',NULL,'Anon') t(to_phone,rider_id,name)");
    new LakeTable(Place.of(lake.folder.resolve("lake/old/copy")))
        .create(new StructType().add("a", StringType.STRING), List.of(), Map.of());
    lake.eraser();
    RequestState shared = lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(summary(shared))
        .containsExactly("mail link_unknown 0 0", "riders applied 1 1", "texts applied 1 1");
    assertThat(shared.outcome().notCovered())
        .contains(
            new Outcome.Gap("link_unknown", "mail"),
            new Outcome.Gap("no_subject", "unreached"),
            new Outcome.Gap("no_contract", "old/copy"));
    assertThat(summary(lake.await(lake.apply("C"), Status.APPLIED)))
        .containsExactly("mail applied 1 1", "riders applied 1 1", "texts no_match 0 0");
    assertThat(lake.rows("mail", "to_email"))
        .containsExactlyInAnyOrder("home@example.com", "***REDACTED***", "");
    assertThat(lake.rows("texts", "to_phone", "name"))
        .containsExactlyInAnyOrder("null null", "+442079460018 Bob", " Anon");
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
