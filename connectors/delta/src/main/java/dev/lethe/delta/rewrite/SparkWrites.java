package dev.lethe.delta.rewrite;

import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.table.Compute;
import dev.lethe.table.Expiry;
import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;
import io.delta.kernel.Snapshot;
import java.util.Map;

/** The changes to a Delta table that may need Spark. Each lands at a given version, or throws. */
public interface SparkWrites extends Compute {
  /** Starts Spark, so that no pause is spent on that. */
  void prepare();

  /**
   * A {@link DirectRewrite} where that is possible, and otherwise a MERGE. Both give the same rows.
   */
  PlannedRewrite plan(MatchedFiles files, Rewrite rewrite);

  /** Commits properties directly on a snapshot: with Spark only where nothing else can. */
  void setProperties(LakeTable table, Snapshot on, Map<String, String> properties);

  void deleteExpired(Expiry expiry);

  /** Rewrites the files that still hold deleted rows or dropped columns, if there are any. */
  void dropHiddenData(Place folder, long version);

  /** Writes a checkpoint of the newest version. Spark can do so for every table that it writes. */
  void checkpoint(Place folder);

  static SparkWrites of(Compute compute) {
    if (compute instanceof SparkWrites spark) {
      return spark;
    }
    throw new Refusal("This change needs Spark, which this process lacks. Let the eraser make it.");
  }
}
