package dev.lethe.recheck;

import dev.lethe.ledger.Event;
import dev.lethe.request.EraserTerm;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectRef;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.ReturnedPeople;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks for erased people in what the targets have gained since they were last checked. */
public final class RecheckJob {
  private final EraserTerm term;
  private final ErasedPeople erased;
  private final TargetKind kinds;

  public RecheckJob(EraserTerm term, TargetKind kinds) {
    this.term = term;
    this.erased = new ErasedPeople(term);
    this.kinds = kinds;
  }

  /** Reopens the requests whose people are back, and answers the record of this run. */
  public Event.Rechecked run(List<String> runIds) {
    Set<SubjectRef> people = term.book().suppressedSubjects();
    List<Target> targets =
        people.isEmpty()
            ? List.of()
            : kinds.open(
                new TargetKind.Query(
                    Set.copyOf(term.settings().subjects().values()),
                    erased.suppressedAndNotHeld(),
                    erased.dependOnAge()));
    Map<SubjectType, CoverageCheck.Knowledge> known = new HashMap<>();
    ReturnedPeople returns = new ReturnedPeople(term.ledger());
    List<Event.Checked> checked = new ArrayList<>();
    for (Target target : targets) {
      List<SubjectType> types = target.scope().subjectTypes();
      if (types.isEmpty() || erased.isTableHeld(target.scope().name())) {
        continue;
      }
      try {
        target
            .recheck(
                types.stream()
                    .map(
                        type ->
                            known.computeIfAbsent(type, key -> erased.knownByDigests(type, people)))
                    .toList())
            .ifPresent(
                result -> {
                  checked.add(result.record());
                  returns.note(target.name(), result.returned());
                });
      } catch (RuntimeException failure) {
        checked.add(
            new Event.Checked(target.name(), null, "", 0, Obstacle.unreadable(failure).note()));
      }
    }
    checked.replaceAll(this::screened);
    return new Event.Rechecked(runIds, checked, returns.reopen());
  }

  private Event.Checked screened(Event.Checked table) {
    return table.problem() == null
        ? table
        : new Event.Checked(
            table.table(),
            table.version(),
            table.basis(),
            table.rowsFound(),
            term.ledger().screened(table.problem()));
  }
}
