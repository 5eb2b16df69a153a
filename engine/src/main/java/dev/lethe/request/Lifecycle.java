package dev.lethe.request;

import com.google.common.collect.Sets;
import dev.lethe.digest.Hmac;
import dev.lethe.json.Json;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.settings.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A request's life: which status may follow which, what work each one is owed, and the evidence
 * that moves it on. It only reads what the ledger's entries add up to, and writes nothing itself.
 *
 * <p>To add a status, add it to {@link Status}. The compiler then asks for it in each switch here.
 */
public final class Lifecycle {
  /** What the eraser still has to do for a request. */
  public enum Work {
    ERASE,
    PURGE,
    WATCH_TOPICS,
    NONE;

    public static Work at(Status status) {
      return switch (status) {
        case ACCEPTED, AWAITING_APPROVAL, SCHEDULED, HELD, INCOMPLETE -> ERASE;
        case APPLIED -> PURGE;
        case PURGED -> WATCH_TOPICS;
        case REJECTED,
            PLANNED,
            CANCELLED,
            COMPLETE,
            NO_MATCH,
            TABLE_NOT_FOUND,
            NOT_APPLICABLE,
            UNREACHABLE,
            LINK_UNKNOWN ->
            NONE;
      };
    }

    public boolean isOwed(RequestState state) {
      return at(state.status()) == this;
    }

    /** The requests that wait for this work, oldest first. */
    public List<RequestState> owedIn(LedgerState book) {
      return book.unfinished(status -> at(status) == this);
    }
  }

  private static final Set<Status> UNTIL_APPLIED =
      Set.of(
          Status.REJECTED,
          Status.AWAITING_APPROVAL,
          Status.SCHEDULED,
          Status.CANCELLED,
          Status.HELD,
          Status.INCOMPLETE,
          Status.APPLIED);

  private final RequestState state;

  private final @Nullable ProofRecord proof;

  private Lifecycle(RequestState state, @Nullable ProofRecord proof) {
    this.state = state;
    this.proof = proof;
  }

  public static Lifecycle of(RequestState state) {
    return new Lifecycle(state, null);
  }

  /** The same request, whose next outcome records this proof. */
  public Lifecycle proven(ProofRecord made) {
    return new Lifecycle(state, made);
  }

  /** The other statuses that a request may take next. It may always repeat the one that it has. */
  public static Set<Status> successors(Status status) {
    return switch (status) {
      case ACCEPTED -> Sets.union(UNTIL_APPLIED, Set.of(Status.PLANNED));
      case AWAITING_APPROVAL, SCHEDULED, HELD, INCOMPLETE ->
          Sets.difference(UNTIL_APPLIED, Set.of(status));
      // A person who comes back reopens the request, however far it had come.
      case APPLIED -> Set.of(Status.PURGED, Status.INCOMPLETE);
      case PURGED -> Set.of(Status.COMPLETE, Status.INCOMPLETE);
      case COMPLETE -> Set.of(Status.INCOMPLETE);
      case REJECTED, PLANNED, CANCELLED -> Set.of();
      // Only tables have these.
      case NO_MATCH, TABLE_NOT_FOUND, NOT_APPLICABLE, UNREACHABLE, LINK_UNKNOWN -> Set.of();
    };
  }

  /** The places, as {@code table.column}, for which the deep search keeps a request open. */
  public static List<String> waivable(Status status, List<Outcome.Gap> gaps) {
    return gaps.stream()
        .filter(
            gap ->
                (status.isPending() || status == Status.APPLIED)
                    && gap.kind().matches("found_undeclared|unsearched"))
        .map(gap -> gap.name() + (gap.kind().equals("unsearched") ? ".*" : ""))
        .toList();
  }

  /** Orders statuses from the one that needs attention most, for a view of several as one. */
  public static int urgency(Status status) {
    return switch (status) {
      case REJECTED, CANCELLED -> 0;
      case INCOMPLETE, UNREACHABLE, TABLE_NOT_FOUND -> 1;
      case ACCEPTED, AWAITING_APPROVAL, SCHEDULED, HELD -> 2;
      case PLANNED, APPLIED -> 3;
      case LINK_UNKNOWN, PURGED -> 4;
      case NO_MATCH, NOT_APPLICABLE, COMPLETE -> 5;
    };
  }

  /** When the eraser purges the request by itself, if it is waiting for that. */
  public Optional<Instant> purgeAt(Settings settings) {
    return state
        .appliedAt()
        .filter(applied -> Work.PURGE.isOwed(state))
        .map(applied -> applied.plus(settings.purge().after()));
  }

  /** For a request whose person keys are deleted: their roll is due when its purge is. */
  public boolean isRollDue(Settings settings, Instant now) {
    return !now.isBefore(state.appliedAt().orElseThrow().plus(settings.purge().after()));
  }

  public boolean isHeldBy(Holds holds) {
    return state.request().subjects().stream().anyMatch(holds::covers);
  }

  /** Whether a table with this outcome is verified, and its purge is not finished. */
  public static boolean isUnpurged(Outcome table) {
    return table.status() == Status.APPLIED || table.status() == Status.NO_MATCH;
  }

  public static boolean areFilesGone(Outcome table) {
    return table.status() == Status.PURGED || (table.purge() != null && table.purge().filesGone());
  }

  public static boolean hasOldFiles(Outcome table) {
    return isUnpurged(table) && !areFilesGone(table);
  }

  public List<Evidence> reject(Reason reason, String note) {
    return move(List.of(), Outcome.rejected(reason, note));
  }

  /** The request cannot be worked on. An apply waits until it can be, and a plan is rejected. */
  public List<Evidence> stall(Reason reason, String note) {
    if (state.request().dryRun()) {
      return reject(reason, note);
    }
    List<Outcome.Gap> gaps = state.outcome().notCovered();
    return move(
        List.of(),
        Outcome.ofRequest(Status.INCOMPLETE, state.tables(), reason, List.of(note), gaps));
  }

  /** Every table has had its turn. Success is what is left when nothing else fits. */
  public List<Evidence> searched(
      List<Outcome> tables, boolean held, List<String> notes, List<Outcome.Gap> gaps) {
    BiFunction<Status, @Nullable Reason, List<Evidence>> to =
        (status, reason) -> move(tables, Outcome.ofRequest(status, tables, reason, notes, gaps));
    if (state.request().dryRun()) {
      return to.apply(Status.PLANNED, null);
    }
    if (tables.isEmpty()) {
      return to.apply(Status.INCOMPLETE, Reason.NO_TABLE_IN_SCOPE);
    }
    if (tables.stream().anyMatch(Outcome::blocks)) {
      return to.apply(Status.INCOMPLETE, Reason.TABLES_UNFINISHED);
    }
    if (gaps.stream().anyMatch(gap -> gap.kind().equals("person_keys"))) {
      return to.apply(Status.INCOMPLETE, Reason.KEY_STORE);
    }
    if (gaps.stream().anyMatch(gap -> gap.kind().equals("found_undeclared"))) {
      return to.apply(Status.INCOMPLETE, Reason.FOUND_UNDECLARED);
    }
    if (gaps.stream().anyMatch(gap -> gap.kind().equals("unsearched"))) {
      return to.apply(Status.INCOMPLETE, Reason.UNREADABLE);
    }
    return held ? to.apply(Status.HELD, Reason.LEGAL_HOLD) : to.apply(Status.APPLIED, null);
  }

  /** What an apply must wait for, if anything, under these settings and contracts. */
  public Optional<Status> waitsAs(Settings.Erasure settings, String contractsDigest, Instant now) {
    if (state.request().dryRun() || (state.hasBegun() && !isWidened())) {
      return Optional.empty();
    }
    // Taking the setting away releases no request that was already waiting for someone.
    boolean needsApproval =
        settings.approval()
            || state.timeline().stream()
                .anyMatch(step -> step.status() == Status.AWAITING_APPROVAL);
    if (needsApproval
        && (state.decisions().approver().isEmpty() || !isPlannedUnder(contractsDigest))) {
      return Optional.of(Status.AWAITING_APPROVAL);
    }
    Instant start = startsAt(settings);
    boolean inGrace = start.isAfter(state.timeline().get(0).at()) && now.isBefore(start);
    return inGrace ? Optional.of(Status.SCHEDULED) : Optional.empty();
  }

  /** Whether an adoption has widened the request, and the wider plan is not carried out yet. */
  private boolean isWidened() {
    Instant applied = state.appliedAt().orElse(Instant.MIN);
    return state.adoptedAt().filter(applied::isBefore).isPresent();
  }

  public boolean isPlannedUnder(String contractsDigest) {
    Decision.Planned plan = state.decisions().plan();
    return plan != null && plan.contractsDigest().equals(contractsDigest);
  }

  private Instant startsAt(Settings.Erasure settings) {
    Decision.Planned plan = state.decisions().plan();
    return plan != null ? plan.startsAt() : state.timeline().get(0).at().plus(settings.grace());
  }

  /** A request that waits has been planned. An approval lapses if the plan says anything new. */
  public List<Event> plannedWhileWaiting(
      Status status,
      Settings.Erasure settings,
      String contractsDigest,
      List<Outcome> tables,
      List<String> notes,
      List<Outcome.Gap> gaps) {
    // Versions move with any other write, and an erasure's own begin when it does.
    List<Outcome> counted = tables.stream().map(table -> table.withVersions(null, null)).toList();
    String plan =
        "p"
            + Hmac.sha256(
                    Json.write(List.of(state.request().subjectsDigest(), contractsDigest, counted)))
                .substring(0, 16);
    Decision.Planned planned =
        new Decision.Planned(state.id(), plan, contractsDigest, startsAt(settings));
    List<Event> events = new ArrayList<>();
    if (!planned.equals(state.decisions().plan())) {
      events.add(planned);
    }
    events.addAll(move(counted, Outcome.ofRequest(status, counted, null, notes, gaps)));
    return events;
  }

  public List<Evidence> waitAs(Status status) {
    return move(List.of(), status, null, state.outcome().notes());
  }

  public List<Evidence> cancel() {
    List<String> notes = List.of("It was cancelled, and nothing was changed.");
    return move(List.of(), Outcome.ofRequest(Status.CANCELLED, List.of(), null, notes, List.of()));
  }

  public List<Evidence> purgeHeld() {
    return move(
        List.of(),
        Status.APPLIED,
        Reason.LEGAL_HOLD,
        List.of("A subject is under a legal hold, so the purge waits."));
  }

  public List<Evidence> scopeChanged() {
    return move(
        List.of(),
        Status.INCOMPLETE,
        Reason.TABLES_UNFINISHED,
        List.of("The tables in scope have changed, so they are searched again."));
  }

  /** A purge has left the tables like this. The request is purged once all of them are. */
  public List<Evidence> purgeRan(List<Outcome> tables) {
    List<Outcome> left = tables.stream().filter(Lifecycle::isUnpurged).toList();
    List<String> notes = new ArrayList<>();
    for (Outcome table : left) {
      String why = table.purge() == null ? "It is not purged yet." : table.purge().waitsFor();
      notes.add(table.table() + ": " + why);
    }

    return left.isEmpty()
        ? move(tables, Status.PURGED, null, notes)
        : move(tables, Status.APPLIED, left.get(0).reason(), notes);
  }

  /** The proof has found the people in an old file or a log, or could not read everything. */
  public List<Evidence> unproven(List<Outcome> tables, Reason reason, List<String> notes) {
    return move(tables, Status.APPLIED, reason, notes);
  }

  /** The proof has found the people in current data. */
  public List<Evidence> foundAgain(List<Outcome> tables, List<String> notes) {
    return move(tables, Status.INCOMPLETE, Reason.FOUND_UNDECLARED, notes);
  }

  /** There is a note for each topic that still serves records from before the erasure. */
  public List<Evidence> topicsChecked(List<String> notes) {
    return notes.isEmpty()
        ? move(List.of(), Status.COMPLETE, null, notes)
        : move(List.of(), Status.PURGED, Reason.TOPICS_HOLD_RECORDS, notes);
  }

  /** The request's people are back, in so many rows of these tables. */
  public List<Evidence> valuesReturned(Map<String, Long> rowsByTable) {
    List<Outcome> tables = new ArrayList<>();
    List<String> notes =
        List.of("Personal values are back in the table, and are being erased again.");
    for (Map.Entry<String, Long> back : rowsByTable.entrySet()) {
      state
          .table(back.getKey())
          .map(old -> old.as(Status.INCOMPLETE, Reason.VALUES_RETURNED, notes))
          .ifPresent(reopened -> tables.add(reopened.withRemaining(back.getValue())));
    }

    String note = "Personal values are back in " + String.join(", ", rowsByTable.keySet()) + ".";
    return move(
        tables,
        state
            .outcome()
            .as(Status.INCOMPLETE, Reason.VALUES_RETURNED, List.of(note))
            .withRemaining(rowsByTable.values().stream().mapToLong(Long::longValue).sum()));
  }

  private List<Evidence> move(
      List<Outcome> tables, Status status, @Nullable Reason reason, List<String> notes) {
    return move(tables, state.outcome().as(status, reason, notes));
  }

  private List<Evidence> move(List<Outcome> tables, Outcome whole) {
    if (whole.status() != state.status() && !successors(state.status()).contains(whole.status())) {
      throw new IllegalStateException(whole.status() + " cannot follow " + state.status());
    }
    return state.news(tables, whole, proof);
  }
}
