package dev.lethe.commit;

import dev.lethe.request.EraserLedger;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Compute;
import dev.lethe.table.Fence;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableMarks;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** Sets fences: commits that fail every write in flight, and tell the sink what it must know. */
public final class Fences {
  private static final int ATTEMPTS = 50;

  private final EraserLedger ledger;
  private final Compute compute;
  private final Clock clock;

  public Fences(EraserLedger ledger, Compute compute, Clock clock) {
    this.ledger = ledger;
    this.compute = compute;
    this.clock = clock;
  }

  /** Whether one of our sinks may be writing to the table, under these settings or others. */
  public static boolean isStreamed(Deployment deployment, TableScope scope, Snapshot snapshot) {
    return deployment.settings().streams().containsKey(scope.name())
        || TableMarks.of(snapshot).filter(TableMarks::hasOurWriter).isPresent();
  }

  /** A fence with no pause, for a commit that sets it beside its own changes. */
  public Fence withNoPause() {
    return new Fence(ledger.epoch(), ledger.book().suppressionsEnd(), null);
  }

  /** Fences a table and ends any pause. Answers a snapshot at or after the fence. */
  public Snapshot fence(Table table) {
    return fence(table, Duration.ZERO, Map.of());
  }

  /** Fences a table, asks our sink to keep away for a while, and sets other properties with it. */
  public Snapshot fence(Table table, Duration pause, Map<String, String> others) {
    long suppressions = ledger.book().suppressionsEnd();
    for (int attempt = 1; ; attempt++) {
      Snapshot snapshot = table.require();
      // After the snapshot: a successor is in the ledger before it is in any table, and the commit
      // below lands on this snapshot or not at all.
      ledger.confirmActive();
      Instant pausedUntil = pause.isZero() ? null : clock.instant().plus(pause);
      try {
        table
            .writer(compute)
            .fence(snapshot, new Fence(ledger.epoch(), suppressions, pausedUntil), others);
        return table.require();
      } catch (CommitConflict conflict) {
        if (attempt == ATTEMPTS) {
          throw conflict;
        }
      }
    }
  }
}
