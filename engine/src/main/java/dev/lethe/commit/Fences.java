package dev.lethe.commit;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.request.EraserLedger;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Sets fences: commits that fail every write in flight, and tell the sink what it must know. */
public final class Fences {
  private static final int ATTEMPTS = 50;

  private final EraserLedger ledger;
  private final SparkTables rewriter;
  private final Clock clock;

  public Fences(EraserLedger ledger, SparkTables rewriter, Clock clock) {
    this.ledger = ledger;
    this.rewriter = rewriter;
    this.clock = clock;
  }

  /** Whether one of our sinks may be writing to the table, under these settings or others. */
  public static boolean isStreamed(Deployment deployment, TableScope scope, Snapshot snapshot) {
    return deployment.settings().streams().containsKey(scope.name())
        || TableMarks.of(DeltaSnapshot.of(snapshot)).filter(TableMarks::hasOurWriter).isPresent();
  }

  /** The property of a fence with no pause, for a commit that sets it beside its own changes. */
  public Map<String, String> property() {
    return FenceMark.fresh(ledger.epoch(), ledger.book().suppressionsEnd(), null).asProperties();
  }

  /** Fences a table and ends any pause. Answers a snapshot at or after the fence. */
  public Snapshot fence(LakeTable table) {
    return fence(table, Duration.ZERO, Map.of());
  }

  /** Fences a table, asks our sink to keep away for a while, and sets other properties with it. */
  public Snapshot fence(LakeTable table, Duration pause, Map<String, String> others) {
    long suppressions = ledger.book().suppressionsEnd();
    for (int attempt = 1; ; attempt++) {
      Snapshot snapshot = table.require();
      // After the snapshot: a successor is in the ledger before it is in any table, and the commit
      // below lands on this snapshot or not at all.
      ledger.confirmActive();
      Map<String, String> properties = new HashMap<>(others);
      properties.putAll(
          FenceMark.fresh(
                  ledger.epoch(), suppressions, pause.isZero() ? null : clock.instant().plus(pause))
              .asProperties());
      try {
        rewriter.setProperties(table, snapshot, properties);
        return table.require();
      } catch (CommitConflict conflict) {
        if (attempt == ATTEMPTS) {
          throw conflict;
        }
      }
    }
  }
}
