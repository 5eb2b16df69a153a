package dev.lethe.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.text.Words;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A request as {@code erase} and {@code status} show it. The components are the JSON's fields. */
record RequestView(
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
    boolean late) {

  static RequestView of(RequestState state, Settings settings) {
    Evidence whole = state.evidence();
    Outcome outcome = state.outcome();
    Instant purgeAt =
        state.status() == Status.APPLIED
            ? state.appliedAt().orElseThrow().plus(settings.purge().after())
            : null;
    return new RequestView(
        state.id(),
        state.status(),
        whole.caseRef(),
        whole.subjectType(),
        whole.subjectCount(),
        whole.dueAt(),
        state.isOverdue(Instant.now()),
        purgeAt,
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
        state.wasLate());
  }

  /** A long list's requests as one: the worst status, and the sums. */
  static RequestView of(List<RequestView> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    RequestView worst =
        parts.stream().min(Comparator.comparingInt(part -> rank(part.status))).orElseThrow();
    Map<String, Outcome> tables = new TreeMap<>();
    parts.forEach(
        part ->
            part.tables.forEach(
                table -> tables.merge(requireNonNull(table.table()), table, RequestView::plus)));
    boolean nobody = parts.stream().allMatch(RequestView::nobodyMatched);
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
        parts.stream()
            .flatMap(part -> part.notes.stream())
            .filter(note -> nobody || !note.equals(RequestState.NOBODY_MATCHED))
            .distinct()
            .toList(),
        List.copyOf(tables.values()),
        parts.stream().flatMap(part -> part.notCovered.stream()).distinct().toList(),
        parts.stream().map(RequestView::requestId).toList(),
        nobody,
        worst.requestedAt,
        worst.appliedAt,
        parts.stream().anyMatch(RequestView::late));
  }

  private static Outcome plus(Outcome first, Outcome second) {
    Outcome worse = rank(first.status()) <= rank(second.status()) ? first : second;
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
        List.of());
  }

  private static int rank(Status status) {
    return switch (status) {
      case REJECTED -> 0;
      case INCOMPLETE, UNREACHABLE, TABLE_NOT_FOUND -> 1;
      case ACCEPTED, HELD -> 2;
      case PLANNED, APPLIED -> 3;
      case LINK_UNKNOWN, PURGED -> 4;
      case NO_MATCH, NOT_APPLICABLE, COMPLETE -> 5;
    };
  }

  /** Its status for a list, where no note can say that it found nothing. */
  String standing() {
    return (nobodyMatched ? "nobody matched; " : "") + Words.of(status);
  }

  void print(PrintWriter out) {
    if (nobodyMatched) {
      out.println(RequestState.NOBODY_MATCHED);
    }
    out.println(
        "Request "
            + requestId
            + " is "
            + Words.of(status)
            + (overdue ? ", and overdue" : "")
            + "."
            + (subjectCount == 0
                ? ""
                : " Subjects: " + subjectCount + " of the type " + subjectType + ".")
            + (caseRef == null ? "" : " Case: " + caseRef + ".")
            + (dueAt == null || !status.isPending() ? "" : " Due: " + TextTable.time(dueAt) + "."));
    if (late) {
      out.println(
          "It was applied late, at "
              + TextTable.time(requireNonNull(appliedAt))
              + ". It was due at "
              + TextTable.time(requireNonNull(dueAt))
              + ".");
    }
    if (!parts.isEmpty()) {
      out.println("It was sent as " + String.join(", ", parts) + ".");
    }
    notes.stream().skip(nobodyMatched ? 1 : 0).forEach(out::println);
    if (!tables.isEmpty()) {
      TextTable listing =
          new TextTable(
              "TABLE",
              "STATUS",
              "STRATEGY",
              "MATCHED",
              "CHANGED",
              status == Status.PLANNED ? "TO CHANGE" : "REMAINING");
      tables.forEach(
          table ->
              listing.row(
                  table.table(),
                  table.status(),
                  table.strategy(),
                  table.rowsMatched(),
                  table.rowsChanged(),
                  table.rowsRemaining()));
      out.println();
      listing.print(out);
      out.println();
    }
    tables.stream()
        .flatMap(table -> table.notes().stream().map(note -> table.table() + ": " + note))
        .filter(note -> !notes.contains(note))
        .forEach(out::println);
    if (!notCovered.isEmpty()) {
      out.println(
          "Not covered: "
              + notCovered.stream().map(Outcome.Gap::describe).collect(joining("; "))
              + ".");
    }
    if (purgeAt != null && reason == null) {
      out.println(
          "Old files "
              + (nobodyMatched ? "may " : "")
              + "still hold the values until the purge, due at "
              + TextTable.time(purgeAt)
              + ".");
    }
  }
}
