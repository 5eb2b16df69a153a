package dev.lethe.eraser.internal.flow;

import dev.lethe.eraser.internal.targets.Target;
import dev.lethe.eraser.internal.targets.TargetKind;
import dev.lethe.eraser.internal.term.ErasedPeople;
import dev.lethe.eraser.internal.term.EraserLedger;
import dev.lethe.ledger.Event;
import dev.lethe.search.Obstacle;
import dev.lethe.search.Reach;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks for erased people in what the targets have gained since they were last checked. */
public final class Rechecks {
  private final Estate estate;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final TargetKind kinds;

  public Rechecks(Estate estate, EraserLedger ledger, ErasedPeople erased, TargetKind kinds) {
    this.estate = estate;
    this.ledger = ledger;
    this.erased = erased;
    this.kinds = kinds;
  }

  /** Reopens the requests whose people are back, and answers the record of this run. */
  public Event.Rechecked run(List<String> runIds) {
    Set<SubjectRef> people = ledger.book().suppressedSubjects();
    List<Target> targets =
        people.isEmpty()
            ? List.of()
            : kinds.open(
                new TargetKind.Query(
                    Set.copyOf(estate.settings().subjects().values()),
                    erased.suppressedAndNotHeld(),
                    erased.dependOnAge()));
    Map<SubjectType, Reach.Knowledge> known = new HashMap<>();
    Returns returns = new Returns(ledger);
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
    return new Event.Rechecked(runIds, checked, returns.reopen());
  }
}
