package dev.lethe.client;

import dev.lethe.evidence.Export;
import dev.lethe.evidence.PublishedEntries;
import dev.lethe.evidence.Verifier;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.KafkaBroker;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.keys.Keys;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Exports, verifies and searches the ledger. To verify an export alone, use {@link Verifier}. */
public final class EvidenceLedger {
  /**
   * The answer to "did you erase me?".
   *
   * @param nobodyMatched whether the erasure found no row under this id
   * @param liftedAt since when their new records are kept again
   */
  public record Found(
      boolean nobodyMatched,
      boolean erased,
      boolean held,
      @Nullable Instant liftedAt,
      List<RequestView> requests,
      List<Caveat> caveats) {
    /** The constructor of the first release. */
    public Found(
        boolean nobodyMatched,
        boolean erased,
        boolean held,
        @Nullable Instant liftedAt,
        List<RequestView> requests) {
      this(nobodyMatched, erased, held, liftedAt, requests, List.of());
    }

    /** The answer as sentences. */
    public String inWords() {
      String doubts =
          Caveat.sentences(
              caveats.stream().filter(caveat -> caveat != Caveat.NOBODY_MATCHED).toList());
      return (doubts.isEmpty() ? "" : doubts + " ")
          + (nobodyMatched
              ? "Nobody matched this id, so nothing was erased under it. Its later records are"
                  + " suppressed."
              : erased
                  ? (doubts.isEmpty() ? "Yes, an" : "Apart from that, an")
                      + " erasure of this person has been applied."
                  : requests.isEmpty()
                      ? "No request has named this person."
                      : "No erasure of this person has been applied in full.")
          + (held ? " They are under a legal hold." : "")
          + (liftedAt == null
              ? ""
              : " Their records are kept again since "
                  + liftedAt.truncatedTo(ChronoUnit.SECONDS)
                  + ".");
    }
  }

  /** What is wrong with a ledger, the holds that it has in force, and whether it was accepted. */
  public record Acceptance(List<String> problems, List<String> holds, boolean accepted) {}

  private final Settings settings;
  private final Supplier<Deployment> contracts;

  EvidenceLedger(Settings settings, Supplier<Deployment> contracts) {
    this.settings = settings;
    this.contracts = contracts;
  }

  /** One line of JSON for each entry. It names no one. */
  public List<String> export() {
    return Export.lines(settings);
  }

  /** The public halves of the signing keys, for a host that has those. */
  public List<VerifyingKey> publicKeys() {
    return Keys.of(settings).signer().publicKeys();
  }

  /**
   * Checks the chain and the signatures.
   *
   * @param knownHead the hash of an entry that the chain must reach, from an earlier verification
   */
  public Verifier.Result verify(List<VerifyingKey> publicKeys, @Nullable String knownHead) {
    Verifier verifier = new Verifier(publicKeys, knownHead);
    Export.eachLine(settings, verifier::read);
    return verifier.result();
  }

  /** Looks one person up. It needs the evidence key. */
  public Found find(People one) {
    if (PeopleLookup.currentDigests(one, settings).size() > 1) {
      throw new Refusal(
          "Give one id. The answer does not repeat ids, so it could not tell several apart.");
    }
    List<SubjectRef> person =
        PeopleLookup.digests(one, settings).stream().flatMap(List::stream).toList();
    OpenLedger ledger = new OpenLedger(settings);
    ledger.requireSameKey();
    LedgerState book = ledger.book();
    List<RequestState> requests = new ArrayList<>();
    book.forEach(
        state -> {
          if (state.accepted().isPresent()
              && !Collections.disjoint(state.request().subjects(), person)) {
            requests.add(state);
          }
        });
    List<RequestState> erasures =
        person.stream().flatMap(ref -> book.lastErasure(ref).stream()).toList();
    boolean erased =
        !erasures.isEmpty() && erasures.stream().allMatch(state -> state.status().isErased());
    boolean matched = false;
    for (RequestState state : requests) {
      Stream<SubjectRef> named = person.stream().filter(state.request().subjects()::contains);
      matched |= !state.request().dryRun() && named.anyMatch(state::hasMatched);
    }
    Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
    // A later request may know less of the person, so it does not take back an earlier one's
    // waiver.
    requests.stream()
        .filter(state -> state.hasBegun() && state.outcome().caveats().contains(Caveat.WAIVED))
        .findAny()
        .ifPresent(state -> caveats.add(Caveat.WAIVED));
    erasures.forEach(state -> caveats.addAll(state.outcome().caveats()));
    caveats.remove(Caveat.NOBODY_MATCHED);
    if (erased && !matched) {
      caveats.add(Caveat.NOBODY_MATCHED);
    }
    return new Found(
        erased && !matched,
        erased,
        person.stream().anyMatch(book.holds()::covers),
        person.stream().flatMap(ref -> book.liftedFrom(ref).stream()).findFirst().orElse(null),
        requests.stream().map(state -> RequestView.of(state, settings)).toList(),
        List.copyOf(caveats));
  }

  /**
   * Signs for a ledger that is behind what was published, or whose signing key was lost. With no
   * case reference, it only says what would be accepted.
   */
  public Acceptance accept(@Nullable String caseRef) {
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      PublishedEntries published =
          new PublishedEntries(
              contracts.get(), Clock.systemUTC(), new KafkaBroker(settings, topics));
      LedgerState book = new LedgerState();
      Ledger ledger = Ledger.asItStands(settings, Clock.systemUTC(), published.andThen(book::read));
      ledger.refresh();
      List<String> problems = new ArrayList<>();
      note(new Ledger(settings, Clock.systemUTC(), entry -> {})::refresh, problems);
      note(published::requireAll, problems);
      boolean accepted = false;
      if (caseRef != null && !problems.isEmpty()) {
        OpenLedger.requireCase(caseRef);
        ledger.append(
            () -> List.of(new Event.Takeover(book.epoch() + 1, caseRef, published.missing())));
        accepted = true;
      }
      return new Acceptance(
          problems,
          book.holds().active().stream()
              .map(hold -> hold.placed().holdId() + " (" + hold.placed().caseRef() + ")")
              .toList(),
          accepted);
    }
  }

  private static void note(Runnable check, List<String> problems) {
    try {
      check.run();
    } catch (Refusal found) {
      problems.add(Faults.describe(found));
    }
  }
}
