package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Run;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Finding nothing is not proof. */
class NothingFoundIT extends Scenario {
  private Run find(String id) {
    return lake.lethe("evidence", "find", "--subject", "rider", "--id", id);
  }

  private void table(String name, String columns, String rows) {
    lake.sql("CREATE TABLE @" + name + " USING delta AS VALUES " + rows + " t(" + columns + ")");
  }

  @Test
  void idThatNoColumnCanHoldIsRejectedByTheTablesOwnTypes() {
    lake.configure(RIDER, RIDERS).eraser();
    table("riders", "rider_id, name", "(1,'Mary')");
    for (String id : List.of("mary@example.org", "1.5", "99999999999")) {
      Outcome outcome = lake.await(lake.apply("1", id), Status.REJECTED).outcome();
      assertThat(outcome.reason()).isEqualTo(Reason.IMPOSSIBLE_ID);
      assertThat(outcome.notes().get(0)).contains("1 of the ids", "int").doesNotContain(id);
    }
    assertThat(riders()).containsExactly("1 Mary");
    assertThat(find("mary@example.org").exits(1).out()).startsWith("No erasure");
    assertThat(
            lake.lethe(
                    "hold",
                    "place",
                    "--subject",
                    "rider",
                    "--id",
                    "mary@example.org",
                    "--case",
                    "SUIT")
                .exits(2)
                .err())
        .contains("No id column");
  }

  @Test
  void everyViewSaysFirstThatNobodyMatched() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A Ann");
    assertThat(lake.lethe("erase", "--subject", "rider", "--id", "typo").exits(0).out())
        .startsWith("Nobody matched");
    String request = lake.await(lake.apply("typo"), Status.APPLIED).id();
    purge(0);
    assertThat(lake.await(request, Status.PURGED).outcome().notes().get(0))
        .startsWith("Nobody matched");
    assertThat(lake.lethe("status", request).out()).startsWith("Nobody matched");
    assertThat(lake.lethe("status", "--json").json().at("/requests/0/nobody_matched").asBoolean())
        .isTrue();
    assertThat(find("typo").out()).startsWith("Nobody matched");
    Path page = lake.folder.resolve("report.html");
    lake.lethe("report", request, "--out", page.toString()).exits(0);
    assertThat(Files.readString(page))
        .containsSubsequence(">Nobody matched", "No personal values were found");

    assertThat(lake.await(lake.apply("A", "stranger"), Status.APPLIED).outcome().notes())
        .satisfiesExactly(
            note -> assertThat(note).startsWith("1 of the 2 subjects matched no row"),
            note -> assertThat(note).startsWith("The deep search had little to look for"));
    assertThat(find("stranger").out()).startsWith("Nobody matched");
    assertThat(find("A").exits(0).out()).startsWith("Yes");
  }

  @Test
  void idsAreFoundAndSuppressedInTheFormsThatPeopleWrite() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.eraser();
    String[] records =
        Stream.of(
                "cy@mail.example",
                "di@mail.example\u00A0",
                "\uFEFFr-1",
                "42.0",
                "43",
                "007",
                "7",
                "42.5",
                "0f8fad5bd9cb469fa16570867728950e")
            .map(id -> "{'rider_id':'" + id + "','name':'N'}")
            .toArray(String[]::new);
    lake.land("riders", records);
    RequestState request =
        lake.await(
            lake.apply(
                "cy@mail.example\u00A0",
                "Di <di@mail.example>",
                "r-1",
                "42",
                "43.0",
                "007",
                "0F8FAD5B-D9CB-469F-A165-70867728950E"),
            Status.APPLIED);
    assertThat(summary(request)).containsExactly("riders applied 7 7");
    lake.land("riders", records);
    assertThat(riders())
        .filteredOn(row -> row.endsWith(" N"))
        .containsExactlyInAnyOrder("7 N", "7 N", "42.5 N", "42.5 N");
    find("cy@mail.example").exits(0);
    lake.lethe("lift", "--subject", "rider", "--id", "43", "--case", "BACK", "--confirm", "LIFT")
        .exits(0);
  }

  @Test
  void hashedPhonesAreFoundInTheirUsualSpellingsAndTheRestIsOwnedUpTo() {
    lake
        .configure(
            "streams: {calls: {topic: ~raw, clear: all}}\n"
                + "subjects: {rider: {id: [rider_id], links: {phone: {from: riders.name, columns:"
                + " [phone], match: phone}}}}",
            RIDERS,
            contract("calls", "name: phone, type: string, pii: true, masking: hash", NAME))
        .stream();
    writeOwnRiders("riders", "A +14155550123");
    lake.land(
        "calls",
        Stream.of(
                "415-555-0123",
                "(415) 555-0123",
                "415.555.0123",
                "1-415-555-0123",
                "4155550123",
                "415-555-0124")
            .map(phone -> "{'phone':'" + phone + "','name':'N'}")
            .toArray(String[]::new));
    lake.eraser();
    RequestState request = lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(summary(request)).contains("calls applied 5 5");
    assertThat(request.tables().get(0).notes().toString()).contains("any other way is missed");
    assertThat(lake.lethe("check").out()).contains("[hashed-phone]");
  }

  @Test
  void checkDoctorAndTheOutcomeNameWhatTheContractDoesNotKnow() {
    lake.configure(
            RIDER,
            contract("riders", ID, NAME, "name: home.city, type: string"),
            contract("plain", ID, "name: note, type: string, classification: maybe PII"))
        .eraser();
    table(
        "riders",
        "rider_id, name, backup_email, home",
        "('A','Ann','a@x.org',named_struct('city','Hull','street','Elm'))");
    table("plain", "rider_id, note, phone", "('A','','1')");
    assertThat(lake.lethe("check").out())
        .contains(
            "riders.backup_email: The table has",
            "riders.home.street",
            "plain.phone",
            "[unread-mark]");
    assertThat(lake.lethe("doctor").exits(1).out())
        .contains(
            "does not know backup_email, home.street",
            "does not know phone",
            "mentions personal data");
    RequestState request = lake.await(lake.apply("A"), Status.INCOMPLETE);
    assertThat(request.tables().get(0).notes().get(0)).contains("backup_email, home.street");
    assertThat(request.outcome().notCovered())
        .contains(
            new Outcome.Gap("found_undeclared", "riders.backup_email"),
            new Outcome.Gap("undeclared_columns", "riders"),
            new Outcome.Gap("undeclared_columns", "plain"),
            new Outcome.Gap("unread_mark", "plain.note"));
  }

  @Test
  void clearRowsUnderANewMaskAreNamed() {
    String settings = "streams: {remasked: {topic: ~raw, clear: all}}\n" + RIDER;
    lake.configure(settings, contract("remasked", ID, NAME)).stream();
    lake.land("remasked", "{'rider_id':'A','name':'Ann'}");
    lake.lethe("doctor").exits(0);
    lake.stopApps();
    lake.configure(settings, contract("remasked", ID, NAME + ", masking: encrypt")).stream();
    String said = "name is masked by encrypt, and some rows hold it in clear";
    assertThat(Servers.log()).contains("remasked." + said);
    assertThat(lake.lethe("check").out()).contains(said, "[unmasked-rows]");
    assertThat(lake.lethe("doctor").exits(1).out()).contains(said);
  }

  @Test
  void planListsEachColumnThatWillChange() {
    lake.configure(
            "subjects: {rider: {id: [rider_id], links: {address: {from: riders.address_id, columns:"
                + " [address.address_id]}}}}",
            contract("riders", ID, NAME, "name: address_id, type: long"),
            contract(
                    "address",
                    "name: address_id, type: long",
                    "name: street, type: string, pii: true")
                + "primary_key: [address_id]")
        .eraser();
    table("riders", "rider_id, name, address_id", "('A','Ann',5L)");
    table("address", "address_id, street", "(5L,'Elm')");
    assertThat(lake.lethe("erase", "--subject", "rider", "--id", "A").exits(0).out())
        .contains(
            "address: An apply changes address_id (the primary key), street.",
            "riders: An apply changes name.");
  }

  @Test
  void lateStaysLateAndTheFutureIsRejected() {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A Ann");
    String late =
        lake.await(lake.applyWith("'requested_at':'2020-01-01'", "A"), Status.APPLIED).id();
    assertThat(lake.lethe("status", "--all").out())
        .contains("2020-01-31T00:00:00Z LATE, applied 2");
    assertThat(lake.lethe("status", late).out())
        .contains("It was applied late, at 2", "due at 2020-01-31");
    assertThat(
            lake.await(lake.applyWith("'requested_at':'2999-01-01'", "A"), Status.REJECTED)
                .outcome()
                .notes()
                .get(0))
        .contains("future");
  }
}
