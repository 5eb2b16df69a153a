package dev.lethe.commit;

import static java.util.Objects.requireNonNullElseGet;

import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Event;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Step;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/** Keeps the ledger's counts true to the targets, whenever a crash comes. */
final class Rewrites {
  /** Whether each rewrite of this eraser was committed, until the ledger has that. */
  private final Map<String, Boolean> ended = new ConcurrentHashMap<>();

  private final EraserTerm term;

  Rewrites(EraserTerm term) {
    this.term = term;
  }

  void announce(Event.RewriteBegun begun) {
    term.ledger().announce(begun);
    term.reach(Step.REWRITE_BEGUN);
  }

  void end(String rewriteId, boolean committed) {
    ended.put(rewriteId, committed);
  }

  /**
   * Records what became of every announced rewrite of some targets, this eraser's or a
   * predecessor's, in one append.
   */
  void settle(List<TableScope> targets, BiPredicate<TableScope, Event.RewriteBegun> wasCommitted) {
    List<Event> ends = new ArrayList<>();
    for (Event.RewriteBegun begun : term.book().openRewrites()) {
      try {
        for (TableScope scope : targets) {
          if (scope.name().equals(begun.table())) {
            boolean committed =
                requireNonNullElseGet(
                    ended.get(begun.rewriteId()), () -> wasCommitted.test(scope, begun));
            ends.add(new Event.RewriteEnded(begun.rewriteId(), committed));
          }
        }
      } catch (RuntimeException failure) {
        // It stays open, and keeps that target incomplete.
        Interrupted.rethrow(failure);
      }
    }
    if (!ends.isEmpty()) {
      term.ledger().record(ends);
    }
    ended.clear();
  }
}
