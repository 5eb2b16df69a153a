package dev.lethe.retention;

import dev.lethe.commit.Fences;
import dev.lethe.commit.TableCommits;
import dev.lethe.expiry.RetentionScan;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.hold.HeldRows;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.purge.TablePurges;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.RetentionState;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.Expiry;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import dev.lethe.targets.folder.CopyFolders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The eraser's part in retention: the daily check, and confirmed deletions. */
public final class RetentionDeletions {
  private static final Duration DAILY = Duration.ofDays(1);
  private static final int ATTEMPTS = 5;

  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final Fences fences;
  private final TableCommits commits;
  private final Compute compute;

  private final CopyFolders folders;
  private final RetentionState book;

  private Instant lastTry = Instant.EPOCH;

  public RetentionDeletions(
      Deployment deployment,
      Clock clock,
      EraserLedger ledger,
      Fences fences,
      TableCommits commits,
      Compute compute,
      CopyFolders folders) {
    this.folders = folders;
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.fences = fences;
    this.commits = commits;
    this.compute = compute;

    this.book = ledger.book().retention();
  }

  public void run() {
    Instant now = clock.instant();
    if (Stream.of(book.lastCheck().orElse(now), lastTry)
        .allMatch(last -> !now.isBefore(last.plus(DAILY)))) {
      ledger.record(new RetentionCheck(deployment, now).all());
      lastTry = now;
    }
    for (Event.RetentionAsked asked : book.asked()) {
      Retention enforced = enforce(asked);
      commits.settleAll();
      folders.settle();
      Retention run = enforced.ofDeletion(asked.caseRef(), book.rowsDeleted(asked.runId()));
      // Rows that were deleted are owed their purge, whatever failed afterwards.
      Long version =
          run.version() != null ? run.version() : book.deletedAt(asked.runId()).orElse(null);
      ledger.decide(List.of(run.as(run.status(), false, version, run.notes())));
    }
  }

  private Retention enforce(Event.RetentionAsked asked) {
    try {
      commits.settleAll();
      TableScope scope = deployment.tableOrFolder(asked.table());
      if (isHeld(scope.name())) {
        return Retention.error(asked.runId(), scope.name(), asked.window(), "")
            .as(Retention.Result.HELD, false, null, List.of("The table is under a legal hold."));
      }
      Retention found =
          deployment.findFolder(scope.name()).isPresent()
              ? folders.deleteExpired(scope, asked)
              : deleteExpired(scope, asked);
      if (found.status() == Retention.Result.ERROR
          && deployment.findFolder(scope.name()).isPresent()) {
        return found;
      }
      if (found.rowsExpired() > found.rowsHeld()) {
        return found.as(
            Retention.Result.ERROR,
            false,
            found.version(),
            List.of(
                "Expired rows remain, because another writer kept committing. Run this again."));
      }
      return found.rowsHeld() > 0
          ? found.as(
              Retention.Result.HELD,
              false,
              found.version(),
              List.of(
                  "Expired rows of subjects under a legal hold were kept. Run this again after its"
                      + " release."))
          : found.as(Retention.Result.APPLIED, false, found.version(), List.of());
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return Retention.error(
          asked.runId(), asked.table(), asked.window(), Faults.describe(failure));
    }
  }

  private Retention deleteExpired(TableScope scope, Event.RetentionAsked asked) {
    Table table = Connectors.open(deployment, scope);
    TablePurges.requireNoOtherReaders(table.require());
    RetentionScan after = measure(scope, table.require(), asked.cutoff());
    for (int attempt = 1; after.deletable() > 0 && attempt <= ATTEMPTS; attempt++) {
      after = delete(asked, scope, table, attempt);
    }
    return after.evidence(asked.runId(), scope, asked.window());
  }

  private RetentionScan delete(
      Event.RetentionAsked asked, TableScope scope, Table table, int attempt) {
    TableWriter writer = table.writer(compute);
    writer.prepare();
    Duration pause =
        Fences.isStreamed(deployment, scope, table.require())
            ? deployment.settings().erasure().pause().multipliedBy(1L << attempt)
            : Duration.ZERO;
    Snapshot fenced = fences.fence(table, pause, Map.of());
    try {
      HeldRows held = new HeldRows(deployment, scope, fenced, ledger.book().holds().active());
      RetentionScan before = new RetentionScan(scope.contract(), fenced, asked.cutoff(), held);
      Expiry expiry =
          new Expiry(
              RetentionState.rewriteId(asked.runId()),
              table.place(),
              fenced.version() + 1,
              before.columns,
              asked.cutoff(),
              held.keyPaths(),
              before.heldKeys);
      try {
        commits.commit(
            table,
            new Event.RewriteBegun(
                expiry.id(), scope.name(), expiry.version(), List.of(), before.deletable()),
            () -> writer.deleteExpired(expiry));
      } catch (CommitConflict conflict) {
        return before;
      }
      return measure(scope, table.require(), asked.cutoff());
    } finally {
      if (!pause.isZero()) {
        fences.fence(table);
      }
    }
  }

  private RetentionScan measure(TableScope scope, Snapshot snapshot, Instant cutoff) {
    return new RetentionScan(
        scope.contract(),
        snapshot,
        cutoff,
        new HeldRows(deployment, scope, snapshot, ledger.book().holds().active()));
  }

  private boolean isHeld(String table) {
    return new HeldTables(deployment, ledger.book().holds()).covers(table);
  }
}
