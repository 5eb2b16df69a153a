package dev.lethe.purge;

import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.RetentionState;
import dev.lethe.settings.Settings;
import java.time.Instant;
import java.util.List;

/**
 * A purge that the ledger owes after an erasure, a deletion by retention or a remasking.
 *
 * @param id of the request or the run
 * @param changedAt when the rows were changed
 */
record OwedPurge<T>(String id, Instant changedAt, T cause) {
  static List<OwedPurge<RequestState>> ofErasures(LedgerState book) {
    return Lifecycle.Work.PURGE.owedIn(book).stream()
        .map(state -> new OwedPurge<>(state.id(), state.appliedAt().orElseThrow(), state))
        .toList();
  }

  static List<OwedPurge<RetentionState.Deleted>> ofDeletions(LedgerState book) {
    return book.retention().unpurged().stream()
        .map(run -> new OwedPurge<>(run.evidence().runId(), run.at(), run))
        .toList();
  }

  static List<OwedPurge<LedgerState.Remask>> ofRemasks(LedgerState book) {
    return book.remasks().values().stream()
        .filter(run -> !run.event().purged() && run.event().version() != null)
        .map(run -> new OwedPurge<>(run.event().runId(), run.at(), run))
        .toList();
  }

  Instant dueAt(Settings settings) {
    return changedAt.plus(settings.purge().after());
  }

  /** Senders choose their requests' ids, so one may equal a run's. */
  String key() {
    return cause.getClass().getSimpleName() + " " + id;
  }
}
