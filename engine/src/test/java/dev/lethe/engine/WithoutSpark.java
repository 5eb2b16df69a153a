package dev.lethe.engine;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.rewrite.DirectRewriter;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.delta.rewrite.TableRewriter;
import dev.lethe.settings.Place;
import dev.lethe.table.Cluster;
import dev.lethe.table.Expiry;
import io.delta.kernel.Snapshot;
import java.util.List;
import java.util.Map;

/** Makes the changes that Delta's connector can make alone. Any other fails the test. */
final class WithoutSpark implements SparkWrites {
  @Override
  public void prepare() {
    // There is no session to start.
  }

  @Override
  public List<TableRewriter> rewriters() {
    return List.of(new DirectRewriter(Cluster.NONE));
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
