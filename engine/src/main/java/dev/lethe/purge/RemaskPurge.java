package dev.lethe.purge;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.remask.UnmaskedRows;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.LedgerState;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.ErasedPeople;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Purges the files and the log from before a table was remasked, as after an erasure. */
final class RemaskPurge {
  private final Deployment deployment;

  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final TablePurges purges;

  RemaskPurge(Deployment deployment, EraserLedger ledger, ErasedPeople erased, TablePurges purges) {
    this.deployment = deployment;

    this.ledger = ledger;
    this.erased = erased;
    this.purges = purges;
  }

  void run(LedgerState.Remask run) {
    Event.Remasked before = run.event();
    Event.Remasked after = purge(before, run.at());
    ledger.confirm();
    // A newer run has a purge of its own coming, which this entry must not displace.
    if (!after.equals(before) && run.equals(ledger.book().remasks().get(before.table()))) {
      ledger.decide(List.of(after));
    }
  }

  private Event.Remasked purge(Event.Remasked run, Instant maskedAt) {
    long version = requireNonNull(run.version());
    try {
      TableScope scope = deployment.table(run.table());
      if (erased.isTableHeld(scope.name())) {
        throw new Refusal("The table is under a legal hold, so the purge waits.");
      }
      if (!run.filesGone()) {
        Snapshot now = purges.current(scope);
        UnmaskedRows found =
            new UnmaskedRows(deployment, scope, now, ledger.book().holds(), Map.of(), line -> {});
        if (found.allHeld.sum() > 0 || erased.oldFilesKeepHeldSubject(scope.name())) {
          throw new Refusal(ActiveHolds.KEEPS_HELD_ROWS);
        }
        if (found.count() > 0) {
          throw new Refusal(
              "The table has unmasked rows again, so nothing was purged. Run 'lethe table remask'"
                  + " again.");
        }
        version = purges.files(scope).purgeExpired(now.version(), null);
      }
      Optional<String> log = purges.log(scope).obstacle(version, maskedAt);
      return new Event.Remasked(
          run.runId(),
          run.table(),
          run.caseRef(),
          run.rows(),
          version,
          true,
          log.isEmpty(),
          log.orElse(null));
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return new Event.Remasked(
          run.runId(),
          run.table(),
          run.caseRef(),
          run.rows(),
          version,
          run.filesGone(),
          false,
          Faults.describe(failure));
    }
  }
}
