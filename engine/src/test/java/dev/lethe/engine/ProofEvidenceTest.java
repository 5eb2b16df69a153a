package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Status;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the evidence says of a proof, and of a request that is no plain erasure. */
class ProofEvidenceTest extends MariasLake {
  private static final Duration HOUR = Duration.ofHours(1);

  private ProofRecord firstProof(String id) {
    return request(id).outcome().proofs().get(0);
  }

  @Test
  void recordHasTheKindsSoughtAndEachFindingWithItsWayOn() {
    openShop("");
    texts("scratch", "write to maria@mail.example", "or to maria@mail.example");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();

    ProofRecord proof = firstProof(id);
    assertThat(proof.basis()).isEqualTo(ProofRecord.Basis.PROFILE);
    assertThat(proof.sought())
        .containsExactly("birth_date", "document", "email", "id", "name", "phone", "street");
    assertThat(proof.read().places()).isEqualTo(2);
    assertThat(proof.findings())
        .containsExactly(
            new ProofRecord.Finding(
                "scratch", "body", "email", 2, "Name the column under 'mentions'."));
    assertThat(request(id).outcome().caveats()).isEmpty();
    start(step -> {});
    assertThat(firstProof(id)).as("read back from the ledger").isEqualTo(proof);
  }

  @Test
  void countsThatMoveWithEveryWriteMakeNoNewEntry() {
    openShop("");
    texts("scratch", "write to maria@mail.example", "Maria Lindqvist called");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    pass(HOUR);
    int entries = events(Evidence.class).size();

    texts("scratch", "again to maria@mail.example", "Maria Lindqvist called again", "other");
    pass(HOUR);
    assertThat(events(Evidence.class)).hasSize(entries);

    scratch("more", "{'email':'maria@mail.example'}");
    assertThat(findings(id)).containsExactly("more.email", "scratch.body");
  }

  @Test
  void waivedRequestSaysSoFirstThroughEveryLaterStatus() {
    openShop("");
    scratch("exports/list", "{'a':'Maria Lindqvist','b':'14 Alder Road'}");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    append(new Event.Waived(id, "exports", null, "kept for the auditor", null));
    reach(id, Status.APPLIED);
    assertThat(firstProof(id).waived())
        .extracting(ProofRecord.Waiver::reason)
        .containsExactly("kept for the auditor");
    purge();
    reach(id, Status.COMPLETE);
    // By digests alone, her name and street are no longer seen.
    write("customers", "{'customer_id':1,'email':'maria@mail.example'}");
    recheck();
    assertThat(firstProof(id).basis()).isEqualTo(ProofRecord.Basis.DIGESTS);

    assertThat(events(Evidence.class))
        .map(Evidence::outcome)
        .filteredOn(outcome -> outcome.table() == null && outcome.status().isErased())
        .hasSizeGreaterThan(3)
        .allSatisfy(outcome -> assertThat(outcome.notes()).startsWith(Caveat.WAIVED.sentence()));
  }

  @Test
  void secondProofHasItsOwnRecordAndItsFindingsCanBeWaived() {
    openShop("");
    texts("scratch", "maria@mail.example").overwrite(List.of(Map.of("body", "clean")));
    String id = reach(eraseMaria(), Status.APPLIED).id();
    purge();
    Outcome stuck = reach(id, Status.APPLIED).outcome();
    assertThat(stuck.proofs())
        .extracting(ProofRecord::stage)
        .containsExactly(ProofRecord.Stage.ERASURE, ProofRecord.Stage.PURGE);
    assertThat(Lifecycle.waivable(stuck.status(), stuck.notCovered()))
        .containsExactly("scratch.body");

    append(new Event.Waived(id, "scratch", "body", "goes with the table", null));
    purge();
    Outcome done = reach(id, Status.COMPLETE).outcome();
    assertThat(done.caveats()).containsExactly(Caveat.WAIVED);
    assertThat(done.proofs().get(1).findings()).isEmpty();
  }

  @Test
  void standingWaiverIsListedByTheRequestsThatItAffectsUntilItEnds() {
    openShop("");
    texts("archive/mail", "maria@mail.example", "erik@mail.example");
    append(new Event.PathWaived("w1", "archive", null, "kept by law", null));
    String maria = reach(eraseMaria(), Status.APPLIED).id();
    RequestState unaffected = reach(send("'subject_type':'customer'", "3"), Status.APPLIED);
    assertThat(request(maria).allWaivers())
        .extracting(ProofRecord.Waiver::standingId)
        .containsExactly("w1");
    assertThat(unaffected.outcome().caveats()).isEmpty();

    append(new Event.WaiverEnded("w1"));
    assertThat(findings(send("'subject_type':'customer'", "2")))
        .containsExactly("archive/mail.body");
    assertThat(request(maria).outcome().caveats()).containsExactly(Caveat.WAIVED);
  }

  @Test
  void waiverCoversNeitherALongerNameNorAnotherColumn() {
    openShop("");
    texts("archive2", "maria@mail.example");
    scratch("list", "{'a':'maria@mail.example','b':'maria@mail.example'}");
    append(new Event.PathWaived("w1", "archive", null, "kept", null));
    append(new Event.PathWaived("w2", "list", "a", "kept", null));
    append(new Event.PathWaived("w3", "list", "*", "often unreadable", null));
    assertThat(findings(eraseMaria())).containsExactly("archive2.body", "list.b");
  }

  @Test
  void requestWithNoDeepSearchOrNoMatchSaysSoFirst() {
    configure("erasure: {deep_search: false}\n" + RIDER, RIDERS);
    writeRiders("riders", "A Ann");
    String ann = reach(apply("A"), Status.APPLIED).id();
    String nobody = reach(apply("Z"), Status.APPLIED).id();
    purge();
    assertThat(firstProof(ann).basis()).isEqualTo(ProofRecord.Basis.OFF);
    assertThat(request(ann).outcome().notes()).startsWith(Caveat.NO_DEEP_SEARCH.sentence());
    assertThat(request(nobody).outcome().notes())
        .startsWith(Caveat.NOBODY_MATCHED.sentence(), Caveat.NO_DEEP_SEARCH.sentence());
  }

  @Test
  void adviceToWaiveIsSafeToPasteIntoAShell() {
    openShop("");
    texts("it's $(odd)", "maria@mail.example");
    assertThat(explanation(reach(eraseMaria(), Status.INCOMPLETE)))
        .contains("--table 'it'\\''s $(odd)' --column body");
  }
}
