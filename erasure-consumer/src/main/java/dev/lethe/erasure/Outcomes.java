package dev.lethe.erasure;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.erasure.internal.Protection;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.Reach;
import dev.lethe.search.Survey;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what was found and done into statuses. Success is what is left when nothing else fits. */
final class Outcomes {
  private final Estate estate;
  private final Protection holds;
  private final Survey survey;

  Outcomes(Estate estate, Protection holds, Survey survey) {
    this.estate = estate;
    this.holds = holds;
    this.survey = survey;
  }

  /** For a table that is missing or could not be read. */
  Outcome unseen(Job job, TableScope table) {
    Outcome counts = counts(job, table, Tally.NONE);
    Optional<Obstacle> failure = survey.failure(table);
    if (failure.isPresent()) {
      return counts.as(Status.INCOMPLETE, failure.get().reason(), List.of(failure.get().note()));
    }
    return table.contract().enabled()
        ? counts.as(
            Status.TABLE_NOT_FOUND,
            Reason.TABLE_MISSING,
            List.of(
                "There is no Delta table where the contract points. Create it ('lethe table"
                    + " create'), or set 'enabled: false' under 'extensions: dev.lethe'."))
        : counts.as(
            Status.NOT_APPLICABLE,
            null,
            List.of("The contract is disabled, and the table does not exist."));
  }

  Outcome seen(Job job, Findings last, Tally tally, @Nullable Obstacle failure) {
    TableScope table = last.layout().scope();
    Reach.Assessment reach = survey.reach().assess(last, job.knowledge());
    long surveyed = survey.findings(table).orElse(last).snapshot().getVersion();
    long before =
        job.state()
            .table(table.name())
            .map(Outcome::versionBefore)
            .orElse(Math.min(surveyed, job.state().rewritten(table.name()).firstBase()));
    Outcome counts = counts(job, table, tally).withVersions(before, last.snapshot().getVersion());
    List<String> notes = new ArrayList<>(reach.notes());
    notes.addAll(Caveats.of(estate, job, last));
    if (job.isPlan() && table.contract().erasure() != ErasureStrategy.NOT_APPLICABLE) {
      Caveats.changes(job, last).ifPresent(notes::add);
    }
    BiFunction<Status, Obstacle, Outcome> because =
        (status, why) ->
            counts.as(
                status,
                why.reason(),
                Stream.concat(Stream.of(why.note()), notes.stream()).distinct().toList());
    if (holds.covers(table)) {
      return because.apply(
          Status.HELD, new Obstacle(Reason.LEGAL_HOLD, "The table is under a legal hold."));
    }
    if (!reach.obstacles().isEmpty()) {
      reach.obstacles().forEach(obstacle -> notes.add(obstacle.note()));
      Obstacle first = reach.obstacles().get(0);
      return because.apply(
          first.reason() == Reason.CONTRACT_MISMATCH ? Status.INCOMPLETE : Status.UNREACHABLE,
          first);
    }
    if (table.contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
      return table.hasPersonalFields() && tally.matched() > 0
          ? because.apply(
              Status.NOT_APPLICABLE,
              new Obstacle(
                  Reason.ERASURE_OFF,
                  "Rows match, and the contract's erasure strategy is not_applicable. Choose"
                      + " another."))
          : counts.as(Status.NOT_APPLICABLE, null, notes).withRemaining(0);
    }
    if (failure != null && failure.reason() == Reason.LEGAL_HOLD) {
      return because.apply(Status.HELD, failure);
    }
    if (failure != null || (!job.isPlan() && tally.changeable() > 0)) {
      return because.apply(
          Status.INCOMPLETE,
          requireNonNullElse(
              failure,
              new Obstacle(
                  Reason.VALUES_REMAIN,
                  "A fresh query still finds personal values. Look for a writer that puts them"
                      + " back.")));
    }
    if (tally.held() > 0) {
      return because.apply(
          Status.HELD,
          new Obstacle(
              Reason.LEGAL_HOLD,
              "Rows that name someone under a legal hold are left as they are."));
    }
    if (job.lacksLinksFor(table)) {
      notes.add(
          "The table is reached only by a link, and for at least one subject no value of it is"
              + " known that is theirs alone.");
    }
    if (counts.rowsMatched() > 0 || counts.rowsChanged() > 0) {
      return counts.as(job.isPlan() ? Status.PLANNED : Status.APPLIED, null, notes);
    }
    return counts.as(job.lacksLinksFor(table) ? Status.LINK_UNKNOWN : Status.NO_MATCH, null, notes);
  }

  Outcome whole(Job job, List<Outcome> tables, List<Outcome.Gap> gaps) {
    List<String> blocked = tables.stream().filter(Outcome::blocks).map(Outcome::table).toList();
    boolean held =
        job.subjects().stream().anyMatch(holds::covers)
            || tables.stream().anyMatch(table -> table.status() == Status.HELD);
    List<String> notes = new ArrayList<>();
    if (tables.isEmpty()) {
      notes.add(
          "No table has both personal fields and a column of this subject type. Run 'lethe check'"
              + " to see why.");
    }
    if (!blocked.isEmpty()) {
      notes.add(
          (job.isPlan() ? "An apply would stay incomplete because of " : "Unfinished: ")
              + String.join(", ", blocked)
              + ".");
    }
    if (held) {
      notes.add(
          "A legal hold covers some of this request. That part resumes when the hold is released.");
    }
    int unmatched = job.unmatched().size();
    if (unmatched > 0 && unmatched < job.subjects().size()) {
      notes.add(
          unmatched
              + " of the "
              + job.subjects().size()
              + " subjects matched no row. After an apply, 'lethe evidence find' tells for each"
              + " id.");
    }
    notes.addAll(holds.warnings());
    if (job.isPlan()) {
      return Outcome.ofRequest(Status.PLANNED, tables, null, notes, gaps);
    }
    if (tables.isEmpty() || !blocked.isEmpty()) {
      return Outcome.ofRequest(
          Status.INCOMPLETE,
          tables,
          tables.isEmpty() ? Reason.NO_TABLE_IN_SCOPE : Reason.TABLES_UNFINISHED,
          notes,
          gaps);
    }
    return Outcome.ofRequest(
        held ? Status.HELD : Status.APPLIED, tables, held ? Reason.LEGAL_HOLD : null, notes, gaps);
  }

  /** Closes the earlier outcomes of tables that the contracts and settings no longer reach. */
  static List<Outcome> leftScope(Job job, List<Outcome> inScope) {
    Set<String> names = inScope.stream().map(Outcome::table).collect(toSet());
    return job.state().tables().stream()
        .filter(old -> !names.contains(old.table()))
        .map(
            old ->
                old.as(
                    Status.NOT_APPLICABLE,
                    null,
                    List.of(
                        "The contracts or settings have changed, and the table is no longer in"
                            + " scope.")))
        .toList();
  }

  private static Outcome counts(Job job, TableScope table, Tally tally) {
    RequestState.Rewritten rewritten = job.state().rewritten(table.name());
    return new Outcome(
        table.name(),
        Status.INCOMPLETE,
        Words.of(table.contract().erasure().effective()),
        rewritten.unfindable() + tally.matched(),
        rewritten.rows(),
        tally.remaining(),
        null,
        null,
        table.contract().version(),
        null,
        List.of(),
        List.of());
  }
}
