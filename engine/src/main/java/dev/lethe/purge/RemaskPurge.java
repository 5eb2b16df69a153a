package dev.lethe.purge;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.remask.UnmaskedRows;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.LedgerState;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.ErasedPeople;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Purges the files and the log from before a table was remasked, as after an erasure. */
final class RemaskPurge {
  private final EraserTerm term;

  private final ErasedPeople erased;

  RemaskPurge(EraserTerm term) {
    this.term = term;
    this.erased = new ErasedPeople(term);
  }

  void run(LedgerState.Remask run) {
    Event.Remasked before = run.event();
    Event.Remasked after = purge(before, run.at());
    term.ledger().confirm();
    // A newer run has a purge of its own coming, which this entry must not displace.
    if (!after.equals(before) && run.equals(term.book().remasks().get(before.table()))) {
      term.ledger().decide(List.of(after));
    }
  }

  private Event.Remasked purge(Event.Remasked run, Instant maskedAt) {
    long version = requireNonNull(run.version());
    try {
      TableScope scope = term.deployment().table(run.table());
      if (erased.isTableHeld(scope.name())) {
        throw new Refusal("The table is under a legal hold, so the purge waits.");
      }
      if (!run.filesGone()) {
        Snapshot now = Connectors.open(term.deployment(), scope).require();
        UnmaskedRows found =
            new UnmaskedRows(
                term.deployment(), scope, now, term.book().holds(), Map.of(), line -> {});
        if (found.allHeld.sum() > 0 || erased.oldFilesKeepHeldSubject(scope.name())) {
          throw new Refusal(ActiveHolds.KEEPS_HELD_ROWS);
        }
        if (found.count() > 0) {
          throw new Refusal(
              "The table has unmasked rows again, so nothing was purged. Run 'lethe table remask'"
                  + " again.");
        }
        version =
            new FilePurge(term, scope, Connectors.clones(term.deployment()))
                .purgeExpired(now.version(), null);
      }
      Optional<String> log = new LogPurge(term, scope).obstacle(version, maskedAt);
      return next(run, version, true, log.orElse(null));
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return next(run, version, run.filesGone(), Faults.describe(failure));
    }
  }

  private static Event.Remasked next(
      Event.Remasked run, long version, boolean filesGone, @Nullable String waitsFor) {
    return new Event.Remasked(
        run.runId(),
        run.table(),
        run.caseRef(),
        run.rows(),
        version,
        filesGone,
        waitsFor == null,
        waitsFor);
  }
}
