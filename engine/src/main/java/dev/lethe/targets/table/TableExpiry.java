package dev.lethe.targets.table;

import static java.util.Objects.requireNonNull;

import dev.lethe.commit.Fences;
import dev.lethe.expiry.RetentionScan;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.purge.FilePurge;
import dev.lethe.purge.LogPurge;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.RetentionState;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Connectors;
import dev.lethe.table.Expiry;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Deletes the rows of one table that a window of retention has expired, and later purges them. */
final class TableExpiry {
  private static final int ATTEMPTS = 5;

  private final EraserTerm term;
  private final TableScope scope;
  private final ContractTables.Shared shared;
  private final Table table;

  TableExpiry(EraserTerm term, TableScope scope, ContractTables.Shared shared) {
    this.term = term;
    this.scope = scope;
    this.shared = shared;
    this.table = Connectors.open(term.deployment(), scope);
  }

  Retention delete(Event.RetentionAsked asked) {
    Blocked.requireNoOtherReaders(table.require());
    RetentionScan after = measure(table.require(), asked.cutoff());
    for (int attempt = 1; after.deletable() > 0 && attempt <= ATTEMPTS; attempt++) {
      after = delete(asked, attempt);
    }
    return after.evidence(asked.runId(), asked.window());
  }

  private RetentionScan delete(Event.RetentionAsked asked, int attempt) {
    Fences fences = new Fences(term);
    TableWriter writer = table.writer(term.compute());
    writer.prepare();
    Duration pause =
        fences.isStreamed(scope, table.require())
            ? term.settings().erasure().pause().multipliedBy(1L << attempt)
            : Duration.ZERO;
    Snapshot fenced = fences.fence(table, pause, Map.of());
    try {
      RetentionScan before = measure(fenced, asked.cutoff());
      Expiry expiry = before.deletion(RetentionState.rewriteId(asked.runId()), table.place());
      Event.RewriteBegun begun =
          new Event.RewriteBegun(
              expiry.id(), scope.name(), expiry.version(), List.of(), before.deletable());
      try {
        shared.commits().commit(table, begun, () -> writer.deleteExpired(expiry));
      } catch (CommitConflict conflict) {
        return before;
      }
      return measure(table.require(), asked.cutoff());
    } finally {
      if (!pause.isZero()) {
        fences.fence(table);
      }
    }
  }

  Retention purge(Retention run, Instant deletedAt) {
    Snapshot now = table.require();
    long version = requireNonNull(run.version());
    Instant cutoff = run.cutoff();
    if (!run.filesPurged()) {
      if (cutoff != null && measure(now, cutoff).deletable() > run.rowsHeld()) {
        return run.as(
            Retention.Result.BREACHED,
            false,
            version,
            List.of(
                "Expired rows are back in the table, so nothing was purged. Enforce the window"
                    + " again."));
      }
      if (new ErasedPeople(term).oldFilesKeepHeldSubject(scope.name())) {
        return run.as(run.status(), false, version, List.of(ActiveHolds.KEEPS_HELD_ROWS));
      }
      version = new FilePurge(term, scope, shared.clones()).purgeExpired(version, cutoff);
    }
    Optional<String> log = new LogPurge(term, scope).obstacle(version, deletedAt);
    if (log.isEmpty() && run.filesPurged()) {
      new FilePurge(term, scope, shared.clones()).sweepExpired(version, cutoff);
    }
    return run.as(
        log.isEmpty() ? Retention.Result.PURGED : run.status(),
        true,
        version,
        log.stream().toList());
  }

  private RetentionScan measure(Snapshot snapshot, Instant cutoff) {
    return RetentionScan.of(
        term.deployment(), scope, snapshot, cutoff, term.book().holds().active());
  }
}
