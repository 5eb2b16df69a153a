package dev.lethe.commit;

import dev.lethe.ledger.Event;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Step;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Connectors;
import dev.lethe.table.History;
import dev.lethe.table.Rewrite;
import dev.lethe.table.RewriteFailure;
import dev.lethe.table.Table;
import java.util.Optional;
import java.util.OptionalLong;

/** Makes the announced rewrites of tables, and finds out from their logs what became of them. */
public final class TableCommits {
  private final EraserTerm term;
  private final Rewrites rewrites;

  public TableCommits(EraserTerm term) {
    this.term = term;
    this.rewrites = new Rewrites(term);
  }

  /**
   * Announces a rewrite and makes it. Answers its version. {@link #settleAll} records the outcome.
   */
  public OptionalLong commit(Table table, Event.RewriteBegun begun, Runnable rewrite) {
    rewrites.announce(begun);
    try {
      rewrite.run();
    } catch (CommitConflict | RewriteFailure failure) {
      // After any other failure, a commit that timed out may still land.
      boolean isOver = !(failure instanceof RewriteFailure failed) || failed.byConstraint();
      OptionalLong landed = end(table, begun, isOver);
      if (landed.isEmpty()) {
        throw failure;
      }
      return landed;
    }
    term.reach(Step.REWRITTEN);
    return end(table, begun, true);
  }

  public void settleAll() {
    rewrites.settle(
        term.deployment().tables(),
        (scope, begun) -> end(Connectors.open(term.deployment(), scope), begun, false).isPresent());
  }

  /**
   * Looks for a rewrite in the log. It passes only appends, so it is the first other commit or
   * none.
   */
  private OptionalLong end(Table table, Event.RewriteBegun begun, boolean isOver) {
    Optional<History.Change> first = table.history().firstChange(begun.version());
    if (first.isEmpty() && !isOver && table.current().isPresent()) {
      // It could still land, and after a fence it cannot.
      new Fences(term).fence(table);
      return end(table, begun, true);
    }
    boolean committed =
        first.filter(commit -> Rewrite.label(begun.rewriteId()).equals(commit.label())).isPresent();
    rewrites.end(begun.rewriteId(), committed);
    return committed ? OptionalLong.of(first.orElseThrow().version()) : OptionalLong.empty();
  }
}
