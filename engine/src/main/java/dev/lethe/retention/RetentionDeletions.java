package dev.lethe.retention;

import static java.util.Objects.requireNonNull;

import dev.lethe.commit.Fences;
import dev.lethe.commit.TableCommits;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherReaders;
import dev.lethe.delta.spark.Expiry;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.expiry.RetentionScan;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldRows;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.purge.DeltaPurges;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.RetentionState;
import dev.lethe.request.Retries;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.targets.folder.CopyFolders;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The eraser's part in retention: the daily check, confirmed deletions, and their purges. */
public final class RetentionDeletions {
  private static final Duration DAILY = Duration.ofDays(1);
  private static final int ATTEMPTS = 5;

  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final Fences fences;
  private final TableCommits commits;
  private final SparkTables spark;
  private final DeltaPurges purges;
  private final CopyFolders folders;
  private final RetentionState book;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private Instant lastTry = Instant.EPOCH;

  public RetentionDeletions(
      Deployment deployment,
      Clock clock,
      EraserLedger ledger,
      Fences fences,
      TableCommits commits,
      SparkTables spark,
      DeltaPurges purges,
      CopyFolders folders) {
    this.folders = folders;
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.fences = fences;
    this.commits = commits;
    this.spark = spark;
    this.purges = purges;
    this.book = ledger.book().retention();
  }

  /** With {@code purgeAll}, deletions are purged whether or not they are due. */
  public void run(boolean purgeAll) {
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
    for (RetentionState.Deleted run : book.unpurged()) {
      Retention before = run.evidence();
      boolean due =
          !now.isBefore(run.at().plus(deployment.settings().purge().after()))
              && retries.isDue(before.runId(), now);
      if ((due || purgeAll) && !isHeld(before.table())) {
        ledger.decide(
            Stream.of(purge(before, run.at())).filter(after -> !after.equals(before)).toList());
        retries.later(before.runId(), now);
      }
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
    LakeTable table = LakeTable.of(deployment, scope.contract());
    OtherReaders.requireNone(table.require());
    RetentionScan after = measure(scope, table.require(), asked.cutoff());
    for (int attempt = 1; after.deletable() > 0 && attempt <= ATTEMPTS; attempt++) {
      after = delete(asked, scope, table, attempt);
    }
    return after.evidence(asked.runId(), scope, asked.window());
  }

  private RetentionScan delete(
      Event.RetentionAsked asked, TableScope scope, LakeTable table, int attempt) {
    spark.prepare();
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
              table.folder(),
              fenced.getVersion() + 1,
              before.columns,
              asked.cutoff(),
              held.keyPaths(),
              before.heldKeys);
      try {
        commits.commit(
            table,
            new Event.RewriteBegun(
                expiry.id(), scope.name(), expiry.version(), List.of(), before.deletable()),
            () -> spark.deleteExpired(expiry));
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

  private Retention purge(Retention run, Instant deletedAt) {
    try {
      TableScope scope = deployment.tableOrFolder(run.table());
      if (deployment.findFolder(scope.name()).isPresent()) {
        if (purges.erased().oldFilesKeepHeldSubject(scope.name())) {
          return run.as(run.status(), false, run.version(), List.of(ActiveHolds.KEEPS_HELD_ROWS));
        }
        return folders.purgeExpired(scope, run, deletedAt);
      }
      Snapshot now = LakeTable.of(deployment, scope.contract()).require();
      if (!run.filesPurged()
          && run.cutoff() != null
          && measure(scope, now, requireNonNull(run.cutoff())).deletable() > run.rowsHeld()) {
        return run.as(
            Retention.Result.BREACHED,
            false,
            run.version(),
            List.of(
                "Expired rows are back in the table, so nothing was purged. Enforce the window"
                    + " again."));
      }
      return purges.afterRetention(run, deletedAt);

    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return failed(run, failure);
    }
  }

  private static Retention failed(Retention run, Exception failure) {
    return run.as(
        run.status(),
        run.filesPurged(),
        run.version(),
        List.of("The purge failed, and is tried again: " + Faults.describe(failure)));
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
