package dev.lethe.purge;

import static java.util.Objects.requireNonNull;

import dev.lethe.expiry.RetentionScan;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldRows;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Retention;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.RetentionState;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.folder.CopyFolders;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Purges the files and the log from before a deletion by retention. */
record DeletionPurge(
    Deployment deployment,
    EraserLedger ledger,
    ErasedPeople erased,
    TablePurges tables,
    CopyFolders folders) {
  void run(RetentionState.Deleted run) {
    Retention before = run.evidence();
    if (!new HeldTables(deployment, ledger.book().holds()).covers(before.table())) {
      Retention after = purge(before, run.at());
      ledger.decide(after.equals(before) ? List.of() : List.of(after));
    }
  }

  private Retention purge(Retention run, Instant deletedAt) {
    try {
      TableScope scope = deployment.tableOrFolder(run.table());
      if (deployment.findFolder(scope.name()).isEmpty()) {
        return purgeTable(scope, run, deletedAt);
      }
      return erased.oldFilesKeepHeldSubject(scope.name())
          ? keepingHeldRows(run)
          : folders.purgeExpired(scope, run, deletedAt);
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return run.as(
          run.status(),
          run.filesPurged(),
          run.version(),
          List.of("The purge failed, and is tried again: " + Faults.describe(failure)));
    }
  }

  private Retention purgeTable(TableScope scope, Retention run, Instant deletedAt) {
    Snapshot now = tables.current(scope);
    long version = requireNonNull(run.version());
    Instant cutoff = run.cutoff();
    if (!run.filesPurged()) {
      if (cutoff != null && deletable(scope, now, cutoff) > run.rowsHeld()) {
        return run.as(
            Retention.Result.BREACHED,
            false,
            version,
            List.of(
                "Expired rows are back in the table, so nothing was purged. Enforce the window"
                    + " again."));
      }
      if (erased.oldFilesKeepHeldSubject(scope.name())) {
        return keepingHeldRows(run);
      }
      version = tables.files(scope).purgeExpired(version, cutoff);
    }
    Optional<String> log = tables.log(scope).obstacle(version, deletedAt);
    if (log.isEmpty() && run.filesPurged()) {
      tables.files(scope).sweep(version, cutoff);
    }
    return run.as(
        log.isEmpty() ? Retention.Result.PURGED : run.status(),
        true,
        version,
        log.stream().toList());
  }

  private long deletable(TableScope scope, Snapshot now, Instant cutoff) {
    HeldRows held = new HeldRows(deployment, scope, now, ledger.book().holds().active());
    return new RetentionScan(scope.contract(), now, cutoff, held).deletable();
  }

  private static Retention keepingHeldRows(Retention run) {
    return run.as(run.status(), false, run.version(), List.of(ActiveHolds.KEEPS_HELD_ROWS));
  }
}
