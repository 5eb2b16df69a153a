package dev.lethe.eraser.internal.delta;

import static java.util.Objects.requireNonNull;

import dev.lethe.eraser.internal.targets.Protection;
import dev.lethe.eraser.internal.term.ErasedPeople;
import dev.lethe.eraser.internal.term.EraserLedger;
import dev.lethe.eraser.internal.term.Retries;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.internal.Clones;
import dev.lethe.ledger.Event;
import dev.lethe.request.RequestBook;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Purges the files and the log from before a table was remasked, as after an erasure. */
public final class RemaskPurges {
  private final Estate estate;
  private final Clock clock;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final DeltaPurges purges;
  private final Retries retries = new Retries(Duration.ofSeconds(5));

  public RemaskPurges(
      Estate estate, Clock clock, EraserLedger ledger, ErasedPeople erased, DeltaPurges purges) {
    this.estate = estate;
    this.clock = clock;
    this.ledger = ledger;
    this.erased = erased;
    this.purges = purges;
  }

  /** With {@code all}, those that are not yet due go too. */
  public void run(boolean all) {
    Instant now = clock.instant();
    for (RequestBook.Remask run : List.copyOf(ledger.book().remasks().values())) {
      Event.Remasked before = run.event();
      boolean due =
          !now.isBefore(run.at().plus(estate.settings().purge().after()))
              && retries.isDue(before.runId(), now);
      if (!before.purged() && before.version() != null && (due || all)) {
        Event.Remasked after = purge(before, run.at());
        ledger.confirm();
        // A newer run has a purge of its own coming, which this entry must not displace.
        if (!after.equals(before) && run.equals(ledger.book().remasks().get(before.table()))) {
          ledger.decide(List.of(after));
        }
        retries.later(before.runId(), now);
      }
    }
  }

  private Event.Remasked purge(Event.Remasked run, Instant maskedAt) {
    long version = requireNonNull(run.version());
    try {
      TableScope scope = estate.table(run.table());
      if (erased.isTableHeld(scope.name())) {
        throw new Refusal("The table is under a legal hold, so the purge waits.");
      }
      if (!run.filesGone()) {
        Snapshot now = LakeTable.of(estate, scope.contract()).require();
        UnmaskedRows found =
            new UnmaskedRows(estate, scope, now, ledger.book().holds(), Map.of(), line -> {});
        if (found.allHeld.sum() > 0 || erased.oldFilesKeepHeldSubject(scope.name())) {
          throw new Refusal(Protection.KEEPS_HELD_ROWS);
        }
        if (found.count() > 0) {
          throw new Refusal(
              "The table has unmasked rows again, so nothing was purged. Run 'lethe table remask'"
                  + " again.");
        }
        version = purges.files(scope, new Clones(estate)).purgeExpired(now.getVersion(), null);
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
