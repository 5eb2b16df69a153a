package dev.lethe.delta.connector;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.rewrite.DirectRewrite;
import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.settings.Place;
import dev.lethe.table.Cluster;
import dev.lethe.table.Expiry;
import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;
import io.delta.kernel.Snapshot;
import java.util.Map;

/** Makes the changes that Delta's connector can make alone. Any other fails the test. */
final class WithoutSpark implements SparkWrites {
  @Override
  public void prepare() {
    // There is no session to start.
  }

  @Override
  public PlannedRewrite plan(MatchedFiles files, Rewrite rewrite) {
    DirectRewrite direct = new DirectRewrite(files, rewrite, Cluster.NONE);
    if (!direct.isPossible()) {
      throw new AssertionError("This rewrite needs Spark");
    }
    return direct;
  }

  @Override
  public void setProperties(LakeTable table, Snapshot on, Map<String, String> properties) {
    table.setProperties(on, properties);
  }

  @Override
  public void deleteExpired(Expiry expiry) {
    throw new AssertionError("A deletion by age needs Spark");
  }

  @Override
  public void dropHiddenData(Place folder, long version) {
    throw new AssertionError("Hidden data needs Spark");
  }

  @Override
  public void checkpoint(Place folder) {
    throw new AssertionError("This checkpoint needs Spark");
  }
}
