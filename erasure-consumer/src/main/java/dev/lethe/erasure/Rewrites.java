package dev.lethe.erasure;

import dev.lethe.journal.Journal;
import dev.lethe.lake.Commit;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.LakeTable;
import dev.lethe.ledger.Event;
import dev.lethe.rewrite.Rewrite;
import dev.lethe.rewrite.RewriteFailure;
import java.util.List;

/** Keeps the ledger's counts true to the tables' logs, whenever a crash comes. */
public final class Rewrites {
  private final Workshop shop;

  public Rewrites(Workshop shop) {
    this.shop = shop;
  }

  /** Announces a rewrite, makes it, and records what the log says of it. */
  public void commit(LakeTable table, Event.RewriteBegun begun, Runnable rewrite) {
    shop.journal().decide(List.of(begun));
    shop.reached(Workshop.Step.REWRITE_BEGUN);
    try {
      rewrite.run();
    } catch (CommitConflict | RewriteFailure failure) {
      // A commit that timed out may still land, unless a fence takes its version.
      if (failure instanceof RewriteFailure spark
          && !spark.byConstraint()
          && table.require().getVersion() < begun.version()) {
        shop.fences().fence(table);
      }
      if (settle(table, begun)) {
        return;
      }
      throw failure;
    }
    shop.reached(Workshop.Step.REWRITTEN);
    settle(table, begun);
  }

  /**
   * Settles what a predecessor left open. A fence takes the version that it needs, so the answer is
   * final.
   */
  public void settleAll() {
    for (Event.RewriteBegun begun : shop.book().openRewrites()) {
      try {
        LakeTable table = shop.table(shop.estate().table(begun.table()));
        if (table
            .latest()
            .filter(snapshot -> snapshot.getVersion() < begun.version())
            .isPresent()) {
          shop.fences().fence(table);
        }
        settle(table, begun);
      } catch (RuntimeException failure) {
        // It stays open, and keeps that table incomplete.
        Journal.rethrowIfGeneral(failure);
      }
    }
  }

  private boolean settle(LakeTable table, Event.RewriteBegun begun) {
    boolean committed =
        Commit.read(table, begun.version())
            .filter(commit -> Rewrite.label(begun.rewriteId()).equals(commit.label()))
            .isPresent();
    shop.journal().record(List.of(new Event.RewriteEnded(begun.rewriteId(), committed)));
    return committed;
  }
}
