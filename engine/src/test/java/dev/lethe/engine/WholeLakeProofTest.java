package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.lethe.fixture.Setups;
import dev.lethe.folder.MemoryFolder;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.MemoryTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the proof looks beyond tables' current rows, and what holds a purge up. */
class WholeLakeProofTest extends MariasLake {
  private static final String HERS = "{'who':'Maria Lindqvist','where':'14 Alder Road'}";
  private static final String ANOTHERS = "{'who':'Bo Ek','where':'3 Elm Street'}";

  private Place file(String way, String... lines) {
    Place file = deployment.settings().lake().resolve(way);
    Store.of(file).replace(file, String.join("\n", lines).replace('\'', '"'));
    return file;
  }

  private RequestState purged(String id) {
    purge();
    assertThat(request(id).status())
        .as(explanation(request(id)))
        .isIn(Status.PURGED, Status.COMPLETE);
    return request(id);
  }

  private static ProofRecord lastProof(RequestState request) {
    return Iterables.getLast(request.outcome().proofs());
  }

  private MemoryTable overwritten() {
    return scratch("scratch", HERS).overwrite(List.of(Setups.json(ANOTHERS)));
  }

  private MemoryTable overwrittenUnderAContract() {
    openShop("", contract("scratch", "name: who, type: string", "name: where, type: string"));
    write("scratch", HERS);
    return table("scratch").overwrite(List.of(Setups.json(ANOTHERS)));
  }

  @Test
  void looseFilesBlockUntilTheyAreGoneAndAPlanForetellsIt() {
    openShop("");
    List<Place> files =
        List.of(
            file(".hidden/export.json", ANOTHERS, HERS),
            file(
                table("customers").place().resolve("notes.txt").toString(),
                "ring maria@mail.example"),
            file("photos/maria@mail.example.jpg", "JFIF"));
    file("logs/app.log", "Maria Lindqvist, 9 Birch Lane", "Erik Lindqvist, 14 Alder Road");
    List<String> places =
        List.of(".hidden.where", ".hidden.who", "customers/notes.txt.text", "photos.file name");

    assertThat(findings(planMaria())).isEqualTo(places);
    String id = eraseMaria();
    assertThat(findings(id)).isEqualTo(places);
    assertThat(explanation(request(id)))
        .contains("It lies in export.json.")
        .doesNotContainIgnoringCase("maria");

    files.forEach(file -> Store.of(file).delete(file));
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.APPLIED);
  }

  @Test
  void unreadableFileBlocksByNameAndAnImageIsOnlyCounted() {
    openShop("");
    file("photos/a.jpg", "JFIF");
    file("photos/b.jpg", "JFIF");
    Place terms = file("papers/terms.pdf", "%PDF");
    Place invoice = file("papers/report_robert_miller.pdf", "%PDF");

    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    assertThat(request(id).outcome().notCovered())
        .contains(new Outcome.Gap("unsearched", "papers"));
    assertThat(explanation(request(id)))
        .contains("*/*.pdf: It is a PDF.", "report_*_*.pdf")
        .doesNotContain("miller");

    Store.of(terms).delete(terms);
    Store.of(terms).delete(invoice);
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.APPLIED);
    assertThat(lastProof(request(id)).read())
        .isEqualTo(new ProofRecord.Read(1, 1, 0, 2, List.of("photos")));
  }

  @Test
  void notesKeepNoLoneOrRareNameOfAFile() {
    openShop("");
    file("inbox/export_maria.json", HERS);
    file("papers/Xanthippe Qwrtzel.pdf", "%PDF");
    assertThat(explanation(reach(eraseMaria(), Status.INCOMPLETE)))
        .contains("It lies in export_*.json.", "* *.pdf: It is a PDF.")
        .doesNotContainIgnoringCase("maria")
        .doesNotContain("Xanthippe", "Qwrtzel");
  }

  @Test
  void manyFilesMakeOneNoteAndAreReadOnce() {
    openShop("");
    IntStream.range(0, 200)
        .forEach(day -> file("events/day=" + day + "/" + day + ".log", "maria@mail.example"));

    String id = eraseMaria();

    assertThat(findings(id)).containsExactly("events.text");
    assertThat(findings(id)).containsExactly("events.text");
    assertThat(explanation(request(id))).contains("email in 200 rows", "and 195 more files");
    assertThat(lake.reads()).hasSize(200);
  }

  @Test
  void lethesOwnFilesAndAStreamsCheckpointAreNotRead() {
    openShop("");
    configure(customer("") + "state: lake/state\n", CUSTOMERS);
    file("state/keys.db", "%PDF");

    file("job/offsets/0", "v1", "{'t':{'0':1}}");
    file("job/state/0/0/1.delta", "%PDF");

    assertThat(lastProof(purged(reach(eraseMaria(), Status.APPLIED).id())).read().passedOver())
        .containsExactly("job/state");
    assertThat(lake.reads()).isEmpty();
  }

  @Test
  void whatACopyErasesCountsAsGoneAndTheRestIsFound() {
    openShop("");
    configure(customer("") + "copies: [{of: customers, files: landing}]\n", CUSTOMERS);
    MemoryFolder landing = lake.folder(deployment.settings().lake().resolve("landing"));
    landing.land(
        "{'op':'c','after':{'CustomerId':1,'EMAIL':'maria@mail.example','Last Name':'Lindqvist'}}");
    assertThat(findings(planMaria())).isEmpty();
    landing.land(
        "{'customer_id':2,'first_name':null,'last_name':null,'email':null,'phone':null,'street':null,'dob':null,'passport':null,'memo':'see"
            + " maria@mail.example'}");

    assertThat(findings(planMaria())).containsExactly("landing.memo");
    assertThat(findings(eraseMaria())).containsExactly("landing.memo");
  }

  @Test
  void recordThatOnlyALinkReachesKeepsItUntilItsUnknownFieldIsDeclared() {
    String list = Setups.contract("list", EMAIL);
    openShop("");
    configure(customer("") + "copies: [{of: list, files: exports}]\n", CUSTOMERS, list);
    write("list", "{'email':'erik@mail.example'}");
    MemoryFolder exports = lake.folder(deployment.settings().lake().resolve("exports"));
    exports.land("{'email':'maria@mail.example','ip_address':'203.0.113.77','discount':15}");
    assertThat(findings(planMaria())).containsExactly("exports.ip_address");

    String id = eraseMaria();
    assertThat(findings(id)).containsExactly("exports.ip_address");
    assertThat(findings(id)).containsExactly("exports.ip_address");
    assertThat(exports.text()).contains("maria@mail.example");
  }

  @Test
  void overwrittenTableWithNoContractKeepsHerRequestAppliedAndLosesNothing() {
    openShop("");
    MemoryTable scratch = overwritten();
    assertThat(findings(planMaria())).containsExactly("scratch.where", "scratch.who");
    String id = reach(eraseMaria(), Status.APPLIED).id();

    purge();

    assertThat(request(id).status()).isEqualTo(Status.APPLIED);
    assertThat(findings(id)).containsExactly("scratch.where", "scratch.who");
    assertThat(explanation(request(id)))
        .contains("found_undeclared", "1 old file", "Give the table a contract");
    assertThat(scratch.stored()).contains("Maria");
    assertThat(new SealedProfiles(deployment).open(request(id).request())).isPresent();

    append(new Event.Waived(id, "scratch", "who", "TEST DATA", null));
    append(new Event.Waived(id, "scratch", "where", "TEST DATA", null));
    assertThat(lastProof(purged(id)).waived()).hasSize(2);
  }

  @Test
  void oldFileOfATableWithAContractGoesThoughNoKeyLeadsToIt() {
    MemoryTable scratch = overwrittenUnderAContract();
    assertThat(findings(planMaria())).isEmpty();

    purged(reach(eraseMaria(), Status.APPLIED).id());

    assertThat(scratch.stored()).doesNotContain("Maria").contains("Bo Ek");
  }

  @Test
  void heldTableKeepsItsOldFileAndThePurgeWaits() {
    MemoryTable scratch = overwrittenUnderAContract();
    String id = reach(eraseMaria(), Status.APPLIED).id();
    String hold = holdTable("scratch");

    purge();
    assertThat(request(id).status()).isEqualTo(Status.APPLIED);
    assertThat(request(id).outcome().reason()).isEqualTo(Reason.LEGAL_HOLD);
    assertThat(scratch.stored()).contains("Maria");

    release(hold);
    purged(id);
  }

  @Test
  void fileThatComesAfterTheErasureMakesItIncompleteAgain() {
    openShop("");
    String id = reach(eraseMaria(), Status.APPLIED).id();
    Place late = file("late/list.json", HERS);

    purge();
    assertThat(request(id).status()).isEqualTo(Status.INCOMPLETE);
    assertThat(findings(id)).containsExactly("late.where", "late.who");

    Store.of(late).delete(late);
    assertThat(after(Duration.ofHours(1), id).status()).isEqualTo(Status.APPLIED);
    assertThat(lastProof(purged(id)).stage()).isEqualTo(ProofRecord.Stage.PURGE);
  }

  @Test
  void requestWithNoProfileIsProvenByDigestsAndSaysSo() {
    openShop("");
    texts("scratch", "maria@mail.example").overwrite(List.of(Map.of("body", "")));
    String id = reach(eraseMaria(), Status.APPLIED).id();
    new SealedProfiles(deployment).destroy(request(id).request());

    purge();

    assertThat(findings(id)).containsExactly("scratch.body");
    assertThat(lastProof(request(id)).basis()).isEqualTo(ProofRecord.Basis.DIGESTS);
  }

  @Test
  void liftSparesWhatComesAfterItAndNoOldFile() {
    openShop("");
    MemoryTable scratch =
        texts("scratch", "maria@mail.example").overwrite(List.of(Map.of("body", "")));
    String id = reach(eraseMaria(), Status.APPLIED).id();
    append(new Event.Lifted("BACK", "customer", request(id).request().subjects(), clock.instant()));
    texts("welcome", "maria@mail.example");
    file("new/mail.log", "maria@mail.example");

    purge();

    assertThat(findings(id)).containsExactly("scratch.body");
    assertThat(request(id).status()).isEqualTo(Status.APPLIED);
    assertThat(scratch.stored()).contains("maria");
  }

  @Test
  void requestsThatWaitShareOnePassAndReadNothingAgain() {
    openShop("");
    MemoryTable scratch =
        texts("scratch", "maria@mail.example", "erik@mail.example")
            .overwrite(List.of(Map.of("body", "")));
    List<String> ids = List.of(eraseMaria(), send("'subject_type':'customer'", "2"));
    pass(TICK);
    pass(WEEK);
    int reads = scratch.reads().size();
    int entries = events(Event.class).size();

    IntStream.range(0, 20).forEach(turn -> pass(TICK));

    assertThat(ids)
        .allSatisfy(
            id -> assertThat(request(id).outcome().reason()).isEqualTo(Reason.FOUND_UNDECLARED));
    assertThat(scratch.reads()).hasSize(reads);
    assertThat(events(Event.class)).hasSize(entries);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void purgeWaitsWhileABucketKeepsAFileThatTheProofHadRemoved(boolean tableIsPurgedFirst) {
    openShop(
        "", contract("notes", "name: customer_id, type: long", NAME, "name: body, type: string"));
    write("notes", "{'customer_id':5,'body':'Maria Lindqvist, 14 Alder Road'}");
    MemoryTable notes = table("notes").overwrite(List.of(Map.of("customer_id", 5L)));
    notes.log().turnOnVersioning();
    String id = reach(eraseMaria(), Status.APPLIED).id();
    if (tableIsPurgedFirst) {
      String hold = holdTable("customers");
      purge();
      assertThat(request(id).table("notes").orElseThrow().status()).isEqualTo(Status.PURGED);
      release(hold);
    }

    purge();
    purge();

    assertThat(notes.stored()).doesNotContain("Maria");
    assertThat(request(id).status()).isEqualTo(Status.APPLIED);
    assertThat(explanation(request(id))).contains("keeps old versions");
    notes.log().expireOldVersions();
    purged(id);
  }
}
