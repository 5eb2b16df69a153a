package dev.lethe.delta.connector;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.purge.DeltaLogRepair;
import dev.lethe.delta.purge.DeltaOldData;
import dev.lethe.delta.rewrite.DirectRemask;
import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ColumnMasking;
import dev.lethe.table.Compute;
import dev.lethe.table.Expiry;
import dev.lethe.table.Fence;
import dev.lethe.table.LogRepair;
import dev.lethe.table.OldData;
import dev.lethe.table.Rewrite;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Changes a Delta table: by itself where it can, and otherwise through Spark. */
record DeltaWriter(LakeTable table, Compute compute) implements TableWriter {

  @Override
  public void prepare() {
    SparkWrites.of(compute).prepare();
  }

  @Override
  public void fence(Snapshot on, Fence fence, Map<String, String> beside) {
    Map<String, String> properties = new HashMap<>(beside);
    properties.putAll(FenceMark.propertyOf(fence));
    SparkWrites.of(compute).setProperties(table, DeltaSnapshot.kernel(on), properties);
  }

  @Override
  public PlannedRewrite plan(
      Snapshot on,
      TableScope scope,
      Map<? extends Split, Map<List<@Nullable Object>, int[]>> rows,
      LongPredicate addsNobody,
      Rewrite rewrite) {
    return SparkWrites.of(compute)
        .plan(new MatchedFiles(table, DeltaSnapshot.kernel(on), scope, rows, addsNobody), rewrite);
  }

  @Override
  public void deleteExpired(Expiry expiry) {
    SparkWrites.of(compute).deleteExpired(expiry);
  }

  @Override
  public void mask(Snapshot on, ColumnMasking masking, Runnable beforeCommit) {
    DirectRemask.commit(table, DeltaSnapshot.kernel(on), masking, beforeCommit);
  }

  @Override
  public OldData oldData(TableScope scope) {
    return new DeltaOldData(table, scope, compute);
  }

  @Override
  public LogRepair log(TableScope scope) {
    return new DeltaLogRepair(table, scope, compute);
  }
}
