package dev.lethe.retention;

import static java.util.Objects.requireNonNull;

import dev.lethe.erasure.Rewrites;
import dev.lethe.erasure.Workshop;
import dev.lethe.fault.Faults;
import dev.lethe.journal.Journal;
import dev.lethe.journal.Retries;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.LakeTable;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.purge.Purger;
import dev.lethe.request.RetentionBook;
import dev.lethe.rewrite.Expiry;
import dev.lethe.search.internal.Ages;
import dev.lethe.search.internal.HeldRows;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The eraser's part in retention: the daily check, confirmed deletions, and their purges. */
public final class RetentionWork {
  private static final Duration DAILY = Duration.ofDays(1);
  private static final int ATTEMPTS = 5;

  private final Workshop shop;
  private final RetentionBook book;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private Instant lastTry = Instant.EPOCH;

  public RetentionWork(Workshop shop) {
    this.shop = shop;
    this.book = shop.book().retention();
  }

  /** With {@code purgeAll}, deletions are purged whether or not they are due. */
  public void run(boolean purgeAll) {
    Instant now = shop.clock().instant();
    if (Stream.of(book.lastCheck().orElse(now), lastTry)
        .allMatch(last -> !now.isBefore(last.plus(DAILY)))) {
      shop.journal().record(new RetentionCheck(shop.estate(), now).all());
      lastTry = now;
    }
    for (Event.RetentionAsked asked : book.asked()) {
      Retention run = enforce(asked).ofDeletion(asked.caseRef(), book.rowsDeleted(asked.runId()));
      // Rows that were deleted are owed their purge, whatever failed afterwards.
      Long version =
          run.version() != null ? run.version() : book.deletedAt(asked.runId()).orElse(null);
      shop.journal().decide(List.of(run.as(run.status(), false, version, run.notes())));
    }
    for (RetentionBook.Deleted run : book.unpurged()) {
      Retention before = run.evidence();
      boolean due =
          !now.isBefore(run.at().plus(shop.estate().settings().purge().after()))
              && retries.isDue(before.runId(), now);
      if ((due || purgeAll) && !shop.isHeld(before.table())) {
        shop.journal()
            .decide(
                Stream.of(purge(before, run.at())).filter(after -> !after.equals(before)).toList());
        retries.later(before.runId(), now);
      }
    }
  }

  private Retention enforce(Event.RetentionAsked asked) {
    try {
      new Rewrites(shop).settleAll();
      TableScope scope = shop.estate().table(asked.table());
      if (shop.isHeld(scope.name())) {
        return Retention.error(asked.runId(), scope.name(), asked.window(), "")
            .as(Retention.Result.HELD, false, null, List.of("The table is under a legal hold."));
      }
      LakeTable table = shop.table(scope);
      Ages after = measure(scope, table.require(), asked.cutoff());
      for (int attempt = 1; after.deletable() > 0 && attempt <= ATTEMPTS; attempt++) {
        after = delete(asked, scope, table, attempt);
      }
      Retention found = after.evidence(asked.runId(), scope, asked.window());
      if (after.deletable() > 0) {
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
      Journal.rethrowIfGeneral(failure);
      return Retention.error(
          asked.runId(), asked.table(), asked.window(), Faults.describe(failure));
    }
  }

  private Ages delete(Event.RetentionAsked asked, TableScope scope, LakeTable table, int attempt) {
    shop.rewriter().prepare();
    Duration pause =
        shop.isStreamed(scope, table.require())
            ? shop.estate().settings().erasure().pause().multipliedBy(1L << attempt)
            : Duration.ZERO;
    Snapshot fenced = shop.fences().fence(table, pause, Map.of());
    try {
      HeldRows held = new HeldRows(shop.estate(), scope, fenced, shop.book().holds().active());
      Ages before = new Ages(scope.contract(), fenced, asked.cutoff(), held);
      Expiry expiry =
          new Expiry(
              RetentionBook.rewriteId(asked.runId()),
              table.folder(),
              fenced.getVersion() + 1,
              before.columns,
              asked.cutoff(),
              held.keyPaths(),
              before.heldKeys);
      try {
        new Rewrites(shop)
            .commit(
                table,
                new Event.RewriteBegun(
                    expiry.id(), scope.name(), expiry.version(), List.of(), before.deletable()),
                () -> shop.rewriter().deleteExpired(expiry));
      } catch (CommitConflict conflict) {
        return before;
      }
      return measure(scope, table.require(), asked.cutoff());
    } finally {
      if (!pause.isZero()) {
        shop.fences().fence(table);
      }
    }
  }

  private Retention purge(Retention run, Instant deletedAt) {
    try {
      TableScope scope = shop.estate().table(run.table());
      Snapshot now = shop.table(scope).require();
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
      return Purger.purge(shop, run, deletedAt);

    } catch (RuntimeException failure) {
      Journal.rethrowIfGeneral(failure);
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

  private Ages measure(TableScope scope, Snapshot snapshot, Instant cutoff) {
    return new Ages(
        scope.contract(),
        snapshot,
        cutoff,
        new HeldRows(shop.estate(), scope, snapshot, shop.book().holds().active()));
  }
}
