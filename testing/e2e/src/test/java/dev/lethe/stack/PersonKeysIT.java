package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fixture.Setups;
import dev.lethe.keys.Encryption;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.RequestState;
import dev.lethe.request.Shredded;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(2)
class PersonKeysIT extends Keyed {
  private void landAnnAndBob(String more) {
    lake.configure(STREAM + OWN_KEYS + more, ENCRYPTED);
    lake.stream();
    lake.land("riders", ANN, BOB);
  }

  @Test
  void evidenceSaysShreddedOnlyOnceNoCopyOfTheStoreOpens() throws IOException {
    landAnnAndBob("");
    List<String> names = names();
    assertThat(opened(names)).containsExactly("Ann", "Bob");
    replace("old-store", "person-keys");
    lake.eraser();

    String id = lake.await(lake.apply("A"), Status.APPLIED).id();
    assertThat(opened(names)).containsExactly("erased", "Bob");
    assertThat(lake.lethe("status", id, "--json").out() + lake.lethe("evidence", "export").out())
        .contains("keys are deleted")
        .doesNotContain("shredded");

    // A roll would carry the profile's key over, and any copy of the profile would still open.
    assertThat(shred(1).json().get("waiting").toString()).contains(id);
    replace("old-profiles", "lake/_lethe/profiles");
    replace("store-with-the-profile", "person-keys");
    Event.Accepted request = lake.book().find(id).orElseThrow().request();
    assertThat(new SealedProfiles(lake.deployment()).open(request).orElseThrow().facts())
        .extracting(Fact::value)
        .contains("A");

    purge(0);

    assertThat(lake.lethe("status", id, "--json").json().get("shredded"))
        .hasToString("[\"riders.name\"]");
    TestDeployment.eventually(
        () ->
            lake.read("erasure-evidence").stream()
                .anyMatch(
                    event ->
                        event.get("status").equals("purged")
                            && event.get("table") == null
                            && event
                                .get("signed")
                                .toString()
                                .contains("\"shredded\":[\"riders.name\"]")
                            && event
                                .get("notes")
                                .toString()
                                .contains("opens in no copy of riders.name")),
        () -> "no evidence");
    lake.land("riders", "{'rider_id':'A','name':'Late'}", "{'rider_id':'C','name':'Cy'}");
    assertThat(opened(names())).containsExactly("Bob", "Cy");
    lake.lethe("evidence", "verify").exits(0);
    lake.stopApps();
    replace("lake/_lethe/profiles", "old-profiles");
    assertThat(new SealedProfiles(Deployment.load(lake.deployment().settings())).open(request))
        .isEmpty();
    lake.configure(STREAM + OWN_KEYS + "person_keys: {store: store-with-the-profile}\n");
    assertThatThrownBy(() -> new SealedProfiles(lake.deployment()).open(request))
        .hasMessageContaining("is an old copy");
    lake.configure(STREAM + OWN_KEYS + "person_keys: {store: old-store}\n");
    assertThat(lake.lethe("decrypt", names.get(0)).exits(2).err()).contains("is an old copy");
  }

  @Test
  void eraserRollsWithThePurgeAndALiftBringsANewKey() {
    landAnnAndBob("purge: {after: PT0S}\nscale: {share_from_tables: 1}\n");
    List<String> before = names();
    lake.eraser();

    lake.await(lake.apply("A"), state -> state.shredded().filter(Shredded::rolled).isPresent());
    lake.lethe("lift", "--subject", "rider", "--id", "A", "--case", "BACK", "--confirm", "LIFT")
        .exits(0);
    lake.land("riders", "{'rider_id':'A','name':'Again'}");
    lake.lethe("recheck").exits(0);

    assertThat(opened(before)).containsExactly("erased", "Bob");
    List<String> after = names();
    assertThat(opened(after)).containsExactly("Again", "Bob");
    lake.await(lake.apply("A"), state -> state.shredded().filter(Shredded::rolled).isPresent());
    assertThat(opened(after)).containsExactly("erased", "Bob");
  }

  @Test
  void valueLiesUnderTheKeyOfEveryoneWhoseErasureClearsIt() {
    String encrypt = ", type: string, pii: true, masking: encrypt";
    lake.configure(
        "streams: {riders: {topic: ~raw, clear: all}, trips: {topic: ~trips, clear: all}}\n"
            + "subjects:\n"
            + "  rider: {id: [rider_id], owns: [trips.pickup, 'trips.chat[]'], person_keys: true,"
            + " links: {email: {from: riders.email, columns: [email], match: email}}}\n"
            + "  driver: {id: [driver_id], owns: [trips.plate, 'trips.chat[]'], person_keys:"
            + " true}\n",
        Setups.contract("riders", ID, SEALED_NAME, "name: email" + encrypt),
        Setups.contract(
            "trips",
            "name: n, type: long",
            ID + ", masking: hash",
            "name: driver_id, type: long",
            "name: pickup" + encrypt,
            "name: plate" + encrypt,
            "name: 'chat[]'" + encrypt));
    lake.stream();
    lake.land("riders", "{'rider_id':'A','name':'Ann','email':'ann@example.com'}");
    lake.land(
        "trips",
        "{'n':1,'rider_id':'A','driver_id':7,'pickup':'home','plate':'X1','chat':['hi']}",
        "{'n':2,'rider_id':'B','driver_id':7,'pickup':'work','plate':'X1','chat':['ho']}",
        "{'n':3,'pickup':'street'}");
    List<String> values =
        Stream.of(
                names(),
                ciphertexts("trips", "n", "pickup"),
                ciphertexts("trips", "n", "plate"),
                ciphertexts("trips", "n", "chat"))
            .flatMap(List::stream)
            .map(text -> text.replaceAll("[\\[\\]\"]", ""))
            .toList();
    assertThat(values.get(3)).as("a row with nobody").startsWith("enc:1:");
    assertThat(ciphertexts("riders", "rider_id", "email").get(0)).as("a link").startsWith("enc:1:");
    lake.eraser();

    RequestState erased = lake.await(lake.apply("A"), Status.APPLIED);

    assertThat(opened(values))
        .containsExactly("erased", "erased", "work", "street", "X1", "X1", "erased", "ho");
    assertThat(erased.shredded().orElseThrow().deleted())
        .isEqualTo(
            new Event.KeysDeleted(
                erased.id(), 1, List.of("riders.name", "trips.chat[]", "trips.pickup")));
    lake.await(lake.applyWith("'subject_type':'driver'", "7"), Status.APPLIED);
    assertThat(opened(values))
        .containsExactly(
            "erased", "erased", "work", "street", "erased", "erased", "erased", "erased");
  }

  @Test
  void holdsKeepAKeyUntilTheyAreReleased() {
    landAnnAndBob("");
    lake.land("riders", "{'rider_id':'C','name':'Cy'}");
    List<String> names = names();
    lake.eraser();
    String onBob = hold("--subject rider --id B");
    String both = lake.await(lake.apply("A", "B"), Status.HELD).id();
    String onTable = hold("--table riders");
    String cy = lake.await(lake.apply("C"), Status.HELD).id();

    shred(0);
    assertThat(opened(names)).containsExactly("erased", "Bob", "Cy");
    assertThat(lake.lethe("status", both, "--json").out()).doesNotContain("shredded");

    release(onBob);
    release(onTable);
    lake.await(both, Status.APPLIED);
    lake.await(cy, Status.APPLIED);
    assertThat(opened(names)).containsOnly("erased");
  }

  @Test
  void holdAfterAnErasureKeepsNewRecordsUnderANewKeyThatGoesWithIt() {
    landAnnAndBob("");
    lake.eraser();
    String id = lake.await(lake.apply("A"), Status.APPLIED).id();
    String hold = hold("--subject rider --id A");
    lake.land("riders", "{'rider_id':'A','name':'Evidence'}");
    List<String> names = names();
    assertThat(opened(names)).containsExactly("Evidence", "Bob");

    release(hold);

    lake.await(
        id,
        state ->
            state.status() == Status.APPLIED
                && state.shredded().orElseThrow().deleted().keys() == 2);
    assertThat(opened(names)).containsExactly("erased", "Bob");
  }

  @Test
  void streamAndErasureWaitWhileTheStoreIsDown() throws IOException {
    lake.configure(STREAM + OWN_KEYS, ENCRYPTED);
    StreamsApp stream = lake.stream();
    lake.land("riders", ANN);
    List<String> ann = names();
    Path away = Files.move(lake.folder.resolve("person-keys"), lake.folder.resolve("away"));

    lake.send("riders", "{'rider_id':'B','name':'" + SECRET + "'}");
    TestDeployment.eventually(
        () -> StreamHooks.problems(stream, "riders").toString().contains("store of person keys"),
        () -> "the stream goes on");
    lake.eraser();
    String id = lake.apply("A");
    // Her row stays until her profile can be read and sealed.
    assertThat(lake.await(id, Status.INCOMPLETE).notes().toString())
        .contains("store of person keys");
    assertThat(names()).isEqualTo(ann);
    assertThat(lake.lethe("decrypt", ann.get(0)).exits(2).out()).isEmpty();
    assertThat(lake.lethe("doctor").exits(1).out()).contains("no store of person keys");

    Files.move(away, lake.folder.resolve("person-keys"));
    lake.land("riders");
    lake.await(id, Status.APPLIED);
    assertThat(opened(List.of(ann.get(0), names().get(0)))).containsExactly("erased", SECRET);
    assertThat(lake.bytesOf("riders.masked") + lake.bytesOf("riders.rejected") + Servers.log())
        .doesNotContain(SECRET);
  }

  @Test
  void eraserWithAnotherStoreClaimsNothing() {
    landAnnAndBob("");
    lake.stopApps();
    lake.configure(
        STREAM + OWN_KEYS + "person_keys: {store: other, wrapping_keys: other-wrapping}\n");
    lake.eraser();

    RequestState request = lake.await(lake.apply("A"), Status.INCOMPLETE);

    assertThat(request.notes().toString())
        .contains("riders was written with another store of person keys");
    assertThat(request.shredded()).isEmpty();
    assertThat(StreamHooks.problems(lake.stream(), "riders").toString())
        .contains("another store of person keys");
  }

  @Test
  void keyThatAnOlderStoreBringsBackIsDeletedAgainBeforeItCountsAsShredded() throws IOException {
    landAnnAndBob("");
    List<String> names = names();
    replace("old-store", "person-keys");
    lake.eraser();
    String id = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.stopApps();
    replace("person-keys", "old-store");

    assertThat(shred(1).json().get("waiting").toString()).contains(id);
    assertThat(lake.lethe("status", id).out()).doesNotContain("shredded");

    lake.lethe("recheck").exits(0);
    assertThat(opened(names)).containsExactly("erased", "Bob");
    assertThat(shred(0).json().get("requests").toString()).contains(id);
  }

  @Test
  void olderStoreCostsALiftedPersonNoDataAndTheirRequestIsNotCalledShredded() throws IOException {
    landAnnAndBob("");
    List<String> names = names();
    replace("old-store", "person-keys");
    lake.eraser();
    String id = lake.await(lake.apply("A", "B"), Status.APPLIED).id();
    lake.lethe("lift", "--subject", "rider", "--id", "A", "--case", "BACK", "--confirm", "LIFT")
        .exits(0);
    lake.stopApps();
    replace("person-keys", "old-store");
    lake.stream();
    lake.land("riders", "{'rider_id':'A','name':'Again'}");

    lake.lethe("recheck").exits(0);

    assertThat(opened(List.of(names().get(0), names.get(1)))).containsExactly("Again", "erased");
    assertThat(shred(1).json().get("waiting").toString()).contains(id);
  }

  @Test
  void remaskMovesSharedAndClearValuesOverAndUpsertsAndExportsFollow() throws IOException {
    String keyed = ENCRYPTED + "primary_key: [rider_id]\nmaterialization: {strategy: merge}\n";
    lake.configure(RIDER + REPAIR, keyed);
    Encryption shared = lake.deployment().keys().encryption();
    write("riders", "{'rider_id':'A','name':'" + shared.encrypt("Ann") + "'}~" + BOB);
    lake.configure(OWN_KEYS + REPAIR, keyed);
    assertThat(opened(names().subList(0, 1))).containsExactly("Ann");

    for (int rows : List.of(2, 0)) {
      assertThat(
              lake.lethe(
                      "table", "remask", "riders", "--case", "M", "--confirm", "REMASK", "--json")
                  .exits(0)
                  .json()
                  .get("rows_masked")
                  .asInt())
          .isEqualTo(rows);
    }
    lake.lethe(
            "table",
            "upsert",
            "riders",
            Setups.write(lake.folder.resolve("cy.csv"), "rider_id,name\nC,Cy\n").toString())
        .exits(0);
    List<String> names = names();
    assertThat(names).allMatch(text -> text.startsWith("enc:2:"));
    Path zip = lake.folder.resolve("cy.zip");
    lake.lethe(
            "export", "--subject", "rider", "--id", "C", "--case", "COPY", "--out", zip.toString())
        .exits(0);
    try (ZipFile export = new ZipFile(zip.toFile())) {
      assertThat(
              new String(
                  export.getInputStream(export.getEntry("riders.json")).readAllBytes(), UTF_8))
          .contains("\"Cy\"");
    }

    lake.eraser();
    lake.await(lake.apply("A", "C"), Status.APPLIED);
    assertThat(opened(names)).containsExactly("erased", "Bob", "erased");
    lake.lethe(
            "table",
            "upsert",
            "riders",
            Setups.write(lake.folder.resolve("late.csv"), "rider_id,name\nC,Late\nD,Di\n")
                .toString())
        .exits(0);
    assertThat(opened(names())).containsExactly("Bob", "Di");
  }

  @Test
  void unchangedValueOfARowThatChangesHandsMovesToItsNewOwnersKey() {
    lake.configure(
        "streams: {riders: {topic: ~raw, envelope: debezium, clear: all}}\n" + OWN_KEYS,
        Setups.contract("riders", "name: n, type: long", ID, SEALED_NAME)
            + "primary_key: [n]\nmaterialization: {strategy: merge}\n");
    String change =
        "{'op':'u','before':null,'after':{'n':1,'rider_id':'%s','name':'%s'},'source':{'connector':'postgresql','lsn':%d,'sequence':'[null,\\'%3$d\\']'}}";
    lake.stream();
    lake.keeper();
    lake.land("riders", change.formatted("A", "long text", 10));
    lake.land("riders", change.formatted("B", "__debezium_unavailable_value", 20));
    lake.eraser();

    lake.await(lake.apply("A"), Status.APPLIED);

    List<String> names = names();
    assertThat(opened(names)).containsExactly("long text");
    lake.await(lake.apply("B"), Status.APPLIED);
    assertThat(opened(names)).containsExactly("erased");
  }
}
