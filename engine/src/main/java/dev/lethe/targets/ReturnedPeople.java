package dev.lethe.targets;

import dev.lethe.ledger.Evidence;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.subject.SubjectRef;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects the erased people who are back in a target, and reopens their requests. */
public final class ReturnedPeople {
  private final EraserLedger ledger;
  private final Map<RequestState, Map<String, Long>> rowsByTarget = new LinkedHashMap<>();

  public ReturnedPeople(EraserLedger ledger) {
    this.ledger = ledger;
  }

  public void note(String target, Map<SubjectRef, Long> rows) {
    rows.forEach(
        (subject, count) ->
            ledger
                .book()
                .lastErasure(subject)
                .filter(state -> state.status().isErased())
                .ifPresent(
                    state ->
                        rowsByTarget
                            .computeIfAbsent(state, key -> new TreeMap<>())
                            .merge(target, count, Long::sum)));
  }

  /** Makes the requests incomplete again, so that the next pass erases them. Answers their ids. */
  public List<String> reopen() {
    List<Evidence> evidence = new ArrayList<>();
    rowsByTarget.forEach(
        (state, rows) -> evidence.addAll(Lifecycle.of(state).valuesReturned(rows)));
    ledger.decide(evidence);
    return rowsByTarget.keySet().stream().map(RequestState::id).toList();
  }
}
