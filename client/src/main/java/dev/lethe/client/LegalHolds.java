package dev.lethe.client;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.delta.CatalogPins;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldTables;
import dev.lethe.hold.HoldOnPeople;
import dev.lethe.kafka.SuppressionTopic;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.link.IdSpaces;
import dev.lethe.request.OpenLedger;
import dev.lethe.screening.FreeText;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Places, lists and releases legal holds. A hold does not bring back what was already erased. */
public final class LegalHolds {
  /**
   * A hold that is in force, on a table or on subjects.
   *
   * @param problem why it protects nothing, if its table can no longer be found. For a new hold on
   *     subjects, why it keeps strangers' rows too
   */
  public record Hold(
      String holdId,
      String caseRef,
      @Nullable String table,
      @Nullable String subjectType,
      int subjectCount,
      Instant placedAt,
      @Nullable String problem) {}

  private final Settings settings;
  private final Supplier<Deployment> contracts;

  LegalHolds(Settings settings, Supplier<Deployment> contracts) {
    this.settings = settings;
    this.contracts = contracts;
  }

  /** Holds a whole table, its old files too. */
  public Hold place(String table, String caseRef) {
    Deployment deployment = contracts.get();
    TableScope scope = deployment.tableOrFolder(table);
    CatalogPins.requireFound(deployment, scope.contract());
    OpenLedger.requireCase(caseRef);
    Event.HoldPlaced hold =
        new Event.HoldPlaced(newId(), caseRef, scope.name(), null, List.of(), List.of(), "");
    OpenLedger ledger = new OpenLedger(settings);
    References.requireFit(caseRef, deployment, ledger.book());
    return place(ledger, new HeldTables(deployment, new Holds()).pinned(hold), Optional.empty());
  }

  public Hold place(People people, String caseRef) {
    people.requireNotNamedIn(OpenLedger.requireCase(caseRef));
    Deployment deployment = contracts.get();
    HoldOnPeople hold = new HoldOnPeople(deployment, settings.subject(people.subjectType()));
    Optional<SubjectType.Link> link = PeopleLookup.linkIn(people, settings);
    Event.HoldPlaced placed =
        link.isEmpty()
            ? hold.byIds(newId(), caseRef, people.ids())
            : hold.byLink(
                newId(),
                caseRef,
                link.get(),
                people.ids(),
                terms -> erasedOwners(deployment, terms));
    OpenLedger ledger = new OpenLedger(settings);
    References.requireFit(caseRef, deployment, ledger.book(), people, placed.subjects());
    return place(
        ledger,
        placed,
        IdSpaces.objection(deployment, settings.subject(people.subjectType()))
            .map(why -> ActiveHolds.KEEPS_STRANGERS + why));
  }

  /** An erased address is in no table any more, and old files may still have its owner's rows. */
  private List<SubjectRef> erasedOwners(Deployment deployment, Set<Term> terms) {
    if (terms.isEmpty() || new OpenLedger(settings).book().erasures().count() == 0) {
      return List.of();
    }
    try (SuppressionTopic suppressions = new SuppressionTopic(deployment, Clock.systemUTC())) {
      SubjectMatcher erased = suppressions.index();
      return terms.stream().flatMap(term -> erased.owners(term, Instant.MIN).stream()).toList();
    }
  }

  private Hold place(OpenLedger ledger, Event.HoldPlaced hold, Optional<String> problem) {
    ledger.append(() -> List.of(hold));
    return view(find(ledger, hold.holdId()), problem.orElse(null));
  }

  public List<Hold> list() {
    Holds holds = new OpenLedger(settings).book().holds();
    // The contracts are read only for holds on tables, so a host without them can list the others.
    List<Event.HoldPlaced> lost =
        holds.active().stream().anyMatch(hold -> hold.placed().table() != null)
                && Files.exists(settings.contracts())
            ? new HeldTables(contracts.get(), holds).lost()
            : List.of();
    return holds.active().stream()
        .map(
            hold ->
                view(
                    hold, lost.contains(hold.placed()) ? HeldTables.lostNote(hold.placed()) : null))
        .toList();
  }

  /** Ends a hold. The requests that it held resume by themselves. */
  public void release(String holdId, String caseRef) {
    OpenLedger ledger = new OpenLedger(settings);
    ledger.append(
        () -> {
          if (namesASubject(find(ledger, holdId).placed(), OpenLedger.requireCase(caseRef))) {
            throw new Refusal(
                "The case reference contains one of the hold's ids, and the ledger must name no"
                    + " one. Use other text.");
          }
          if (Files.notExists(settings.contracts())) {
            References.refuseIf(FreeText.looksPersonal(caseRef));
          } else if (FreeText.mayName(caseRef)) {
            References.requireFit(
                caseRef, contracts.get(), ledger.book(), find(ledger, holdId).placed());
          }
          return List.of(new Event.HoldReleased(holdId, caseRef));
        });
  }

  // The ids are not known here, so each run of words is tried against their digests.
  private boolean namesASubject(Event.HoldPlaced hold, String caseRef) {
    Keys keys = Keys.of(settings);
    List<MatchResult> words =
        Pattern.compile("[\\p{L}\\p{N}]+").matcher(caseRef).results().toList();
    Set<SubjectRef> held = Set.copyOf(hold.subjects());
    String type = requireNonNullElse(hold.subjectType(), "");
    for (int first = 0; first < words.size(); first++) {
      for (MatchResult last : words.subList(first, words.size())) {
        String text = caseRef.substring(words.get(first).start(), last.end());
        if (held.contains(SubjectRef.of(keys, type, text))) {
          return true;
        }
      }
    }
    return false;
  }

  private static Holds.Hold find(OpenLedger ledger, String holdId) {
    return ledger.book().holds().active().stream()
        .filter(hold -> hold.placed().holdId().equals(holdId))
        .findFirst()
        .orElseThrow(() -> new Refusal("No such hold is in force. See 'lethe hold list'."));
  }

  private static Hold view(Holds.Hold hold, @Nullable String problem) {
    Event.HoldPlaced placed = hold.placed();
    return new Hold(
        placed.holdId(),
        placed.caseRef(),
        placed.table(),
        placed.subjectType(),
        placed.subjects().size(),
        hold.since(),
        problem);
  }

  private static String newId() {
    return "h" + Hmac.randomHex().substring(0, 12);
  }
}
