package dev.lethe.commit;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Event;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.subject.Deployment;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Connectors;
import dev.lethe.table.History;
import dev.lethe.table.Rewrite;
import dev.lethe.table.RewriteFailure;
import dev.lethe.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Keeps the ledger's counts true to the tables' logs, whenever a crash comes. */
public final class TableCommits {
  /** Whether each rewrite of this eraser was committed, until the ledger has that. */
  private final Map<String, Boolean> ended = new ConcurrentHashMap<>();

  private final Deployment deployment;
  private final EraserLedger ledger;
  private final Fences fences;

  private final Consumer<Step> reached;

  public TableCommits(
      Deployment deployment, EraserLedger ledger, Fences fences, Consumer<Step> reached) {

    this.deployment = deployment;
    this.ledger = ledger;
    this.fences = fences;

    this.reached = reached;
  }

  /**
   * Announces a rewrite and makes it. Answers its version. {@link #settleAll} records the outcome.
   */
  public OptionalLong commit(Table table, Event.RewriteBegun begun, Runnable rewrite) {
    ledger.announce(begun);
    reached.accept(Step.REWRITE_BEGUN);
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
    reached.accept(Step.REWRITTEN);
    return end(table, begun, true);
  }

  /**
   * Records what became of every announced rewrite, this eraser's or a predecessor's, in one
   * append.
   */
  public void settleAll() {
    List<Event> ends = new ArrayList<>();
    for (Event.RewriteBegun begun : ledger.book().openRewrites()) {
      if (deployment.findFolder(begun.table()).isPresent()) {
        continue;
      }
      try {
        if (!ended.containsKey(begun.rewriteId())) {
          end(Connectors.open(deployment, deployment.table(begun.table())), begun, false);
        }
        ends.add(
            new Event.RewriteEnded(
                begun.rewriteId(), requireNonNull(ended.get(begun.rewriteId()))));
      } catch (RuntimeException failure) {
        // It stays open, and keeps that table incomplete.
        Interrupted.rethrow(failure);
      }
    }
    if (!ends.isEmpty()) {
      ledger.record(ends);
    }
    ended.clear();
  }

  /**
   * Looks for a rewrite in the log. It passes only appends, so it is the first other commit or
   * none.
   */
  private OptionalLong end(Table table, Event.RewriteBegun begun, boolean isOver) {
    Optional<History.Change> first = table.history().firstChange(begun.version());
    if (first.isEmpty() && !isOver && table.current().isPresent()) {
      // It could still land, and after a fence it cannot.
      fences.fence(table);
      return end(table, begun, true);
    }
    boolean committed =
        first.filter(commit -> Rewrite.label(begun.rewriteId()).equals(commit.label())).isPresent();
    ended.put(begun.rewriteId(), committed);
    return committed ? OptionalLong.of(first.orElseThrow().version()) : OptionalLong.empty();
  }
}
