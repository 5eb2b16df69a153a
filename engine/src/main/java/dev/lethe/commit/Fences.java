package dev.lethe.commit;

import dev.lethe.fault.Retry;
import dev.lethe.request.EraserTerm;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Fence;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableMarks;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** Sets fences: commits that fail every write in flight, and tell the sink what it must know. */
public final class Fences {
  private static final int ATTEMPTS = 50;

  private final EraserTerm term;

  public Fences(EraserTerm term) {
    this.term = term;
  }

  /** Whether one of our sinks may be writing to the table, under these settings or others. */
  public boolean isStreamed(TableScope scope, Snapshot snapshot) {
    return term.settings().streams().containsKey(scope.name())
        || TableMarks.of(snapshot).filter(TableMarks::hasOurWriter).isPresent();
  }

  /** A fence with no pause, for a commit that sets it beside its own changes. */
  public Fence withNoPause() {
    return new Fence(term.ledger().epoch(), term.book().suppressionsEnd(), null);
  }

  /** Fences a table and ends any pause. Answers a snapshot at or after the fence. */
  public Snapshot fence(Table table) {
    return fence(table, Duration.ZERO, Map.of());
  }

  /** Fences a table, asks our sink to keep away for a while, and sets other properties with it. */
  public Snapshot fence(Table table, Duration pause, Map<String, String> others) {
    long suppressions = term.book().suppressionsEnd();
    return Retry.on(
        CommitConflict.class,
        ATTEMPTS,
        () -> {
          Snapshot snapshot = table.require();
          // After the snapshot: a successor is in the ledger before it is in any table, and the
          // commit below lands on this snapshot or not at all.
          term.ledger().confirmActive();
          Instant pausedUntil = pause.isZero() ? null : term.now().plus(pause);
          Fence fence = new Fence(term.ledger().epoch(), suppressions, pausedUntil);
          table.writer(term.compute()).fence(snapshot, fence, others);
          return table.require();
        });
  }
}
