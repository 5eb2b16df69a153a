package dev.lethe.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.Shredded;
import dev.lethe.settings.Settings;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request as {@code erase} and {@code status} show it. The components are the JSON's fields. */
public record RequestView(
    String requestId,
    Status status,
    @Nullable String caseRef,
    @Nullable String subjectType,
    int subjectCount,
    @Nullable Instant dueAt,
    boolean overdue,
    @Nullable Instant purgeAt,
    long rowsMatched,
    long rowsChanged,
    long rowsRemaining,
    @Nullable Reason reason,
    List<String> notes,
    List<Outcome> tables,
    List<Outcome.Gap> notCovered,
    List<String> parts,
    boolean nobodyMatched,
    @Nullable Instant requestedAt,
    @Nullable Instant appliedAt,
    boolean late,
    @Nullable String plan,
    @Nullable Instant startsAt,
    List<String> requesters,
    @Nullable String approvedBy,
    boolean cancellable,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> shredded,
    List<Caveat> caveats,
    List<ProofRecord> proofs) {
  /** The constructor of the first release. */
  public RequestView(
      String requestId,
      Status status,
      @Nullable String caseRef,
      @Nullable String subjectType,
      int subjectCount,
      @Nullable Instant dueAt,
      boolean overdue,
      @Nullable Instant purgeAt,
      long rowsMatched,
      long rowsChanged,
      long rowsRemaining,
      @Nullable Reason reason,
      List<String> notes,
      List<Outcome> tables,
      List<Outcome.Gap> notCovered,
      List<String> parts,
      boolean nobodyMatched,
      @Nullable Instant requestedAt,
      @Nullable Instant appliedAt,
      boolean late,
      @Nullable String plan,
      @Nullable Instant startsAt,
      List<String> requesters,
      @Nullable String approvedBy,
      boolean cancellable,
      @Nullable List<String> shredded) {
    this(
        requestId,
        status,
        caseRef,
        subjectType,
        subjectCount,
        dueAt,
        overdue,
        purgeAt,
        rowsMatched,
        rowsChanged,
        rowsRemaining,
        reason,
        notes,
        tables,
        notCovered,
        parts,
        nobodyMatched,
        requestedAt,
        appliedAt,
        late,
        plan,
        startsAt,
        requesters,
        approvedBy,
        cancellable,
        shredded,
        List.of(),
        List.of());
  }

  /** Its status, behind any caveats, as in "waived; applied". */
  public String standing() {
    return Caveat.before(caveats, Words.of(status));
  }

  /** Its notes after the caveats, with which they begin. */
  public List<String> otherNotes() {
    return notes.stream().filter(note -> !Caveat.isOne(note)).toList();
  }

  public static RequestView of(RequestState state, Settings settings) {
    Evidence whole = state.evidence();
    Outcome outcome = state.outcome();
    Optional<Decision.Planned> plan = Optional.ofNullable(state.decisions().plan());

    return new RequestView(
        state.id(),
        state.status(),
        whole.caseRef(),
        whole.subjectType(),
        whole.subjectCount(),
        whole.dueAt(),
        state.isOverdue(Instant.now()),
        Lifecycle.of(state).purgeAt(settings).orElse(null),
        outcome.rowsMatched(),
        outcome.rowsChanged(),
        outcome.rowsRemaining(),
        outcome.reason(),
        state.notes(),
        state.tables(),
        outcome.notCovered(),
        List.of(),
        outcome.matchedNobody(),
        state.accepted().map(Event.Accepted::requestedAt).orElse(null),
        state.firstAppliedAt().orElse(null),
        state.wasLate(),
        plan.map(Decision.Planned::plan).orElse(null),
        plan.map(Decision.Planned::startsAt).orElse(null),
        state.decisions().requesters(),
        state.decisions().approver().orElse(null),
        state.canBeCancelled(),
        state.shredded().map(Shredded::columns).orElse(null),
        outcome.caveats(),
        outcome.proofs());
  }

  /** A long list's requests as one: the worst status, and the sums. */
  static RequestView of(List<RequestView> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    RequestView worst =
        parts.stream()
            .min(Comparator.comparingInt(part -> Lifecycle.urgency(part.status)))
            .orElseThrow();
    Map<String, Outcome> tables = new TreeMap<>();
    parts.forEach(
        part ->
            part.tables.forEach(
                table -> tables.merge(requireNonNull(table.table()), table, RequestView::plus)));
    boolean nobody = parts.stream().allMatch(RequestView::nobodyMatched);
    List<Caveat> caveats =
        parts.stream()
            .flatMap(part -> part.caveats.stream())
            .filter(caveat -> nobody || caveat != Caveat.NOBODY_MATCHED)
            .distinct()
            .sorted()
            .toList();
    Outcome sums = Outcome.ofRequest(worst.status, tables.values(), null, List.of(), List.of());
    return new RequestView(
        parts.get(0).requestId,
        worst.status,
        worst.caseRef,
        worst.subjectType,
        parts.stream().mapToInt(RequestView::subjectCount).sum(),
        worst.dueAt,
        worst.overdue,
        worst.purgeAt,
        sums.rowsMatched(),
        sums.rowsChanged(),
        sums.rowsRemaining(),
        worst.reason,
        Stream.concat(
                caveats.stream().map(Caveat::sentence),
                parts.stream().flatMap(part -> part.otherNotes().stream()))
            .distinct()
            .toList(),
        List.copyOf(tables.values()),
        parts.stream().flatMap(part -> part.notCovered.stream()).distinct().toList(),
        parts.stream().map(RequestView::requestId).toList(),
        nobody,
        worst.requestedAt,
        worst.appliedAt,
        parts.stream().anyMatch(RequestView::late),
        null,
        worst.startsAt,
        worst.requesters,
        null,
        parts.stream().allMatch(RequestView::cancellable),
        null,
        caveats,
        parts.stream().flatMap(part -> part.proofs.stream()).distinct().toList());
  }

  private static Outcome plus(Outcome first, Outcome second) {
    Outcome worse =
        Lifecycle.urgency(first.status()) <= Lifecycle.urgency(second.status()) ? first : second;
    return new Outcome(
            worse.table(),
            worse.status(),
            worse.strategy(),
            first.rowsMatched() + second.rowsMatched(),
            first.rowsChanged() + second.rowsChanged(),
            first.rowsRemaining() + second.rowsRemaining(),
            first.versionBefore(),
            second.versionAfter(),
            worse.contractVersion(),
            worse.reason(),
            worse.notes(),
            List.of())
        .withRewriter(first.rewriter() != null ? first.rewriter() : second.rewriter());
  }
}
