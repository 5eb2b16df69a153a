package dev.lethe.retention;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.RetentionState;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.TargetKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The eraser's part in retention: the daily check, and confirmed deletions. */
public final class RetentionDeletions {
  private static final Duration DAILY = Duration.ofDays(1);

  private final EraserTerm term;
  private final TargetKind targets;
  private Instant lastTry = Instant.EPOCH;

  public RetentionDeletions(EraserTerm term, TargetKind targets) {
    this.term = term;
    this.targets = targets;
  }

  public void run() {
    RetentionState book = term.book().retention();
    Instant now = term.now();
    if (Stream.of(book.lastCheck().orElse(now), lastTry)
        .allMatch(last -> !now.isBefore(last.plus(DAILY)))) {
      term.ledger().record(new RetentionCheck(term.deployment(), now).all());
      lastTry = now;
    }
    for (Event.RetentionAsked asked : book.asked()) {
      Retention enforced = enforce(asked);
      targets.settle();
      Retention run = enforced.ofDeletion(asked.caseRef(), book.rowsDeleted(asked.runId()));
      // Rows that were deleted are owed their purge, whatever failed afterwards.
      Long version =
          run.version() != null ? run.version() : book.deletedAt(asked.runId()).orElse(null);
      term.ledger().decide(List.of(run.as(run.status(), false, version, run.notes())));
    }
  }

  private Retention enforce(Event.RetentionAsked asked) {
    try {
      targets.settle();
      String name = term.deployment().tableOrFolder(asked.table()).name();
      if (new ErasedPeople(term).isTableHeld(name)) {
        return as(
            Retention.error(asked.runId(), name, asked.window(), ""),
            Retention.Result.HELD,
            "The table is under a legal hold.");
      }
      Retention found = targets.named(name).deleteExpired(asked);
      if (found.status() == Retention.Result.ERROR) {
        return found;
      }
      if (found.rowsExpired() > found.rowsHeld()) {
        return as(
            found,
            Retention.Result.ERROR,
            "Expired rows remain, because another writer kept committing. Run this again.");
      }
      return found.rowsHeld() > 0
          ? as(
              found,
              Retention.Result.HELD,
              "Expired rows of subjects under a legal hold were kept. Run this again after its"
                  + " release.")
          : as(found, Retention.Result.APPLIED);
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return Retention.error(
          asked.runId(), asked.table(), asked.window(), Faults.describe(failure));
    }
  }

  private static Retention as(Retention found, Retention.Result status, String... notes) {
    return found.as(status, false, found.version(), List.of(notes));
  }
}
