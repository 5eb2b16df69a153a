package dev.lethe.delta.connector;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.purge.DeltaLogRepair;
import dev.lethe.delta.purge.DeltaOldData;
import dev.lethe.delta.rewrite.DirectRemask;
import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.delta.rewrite.SparkWrites;
import dev.lethe.delta.rewrite.TableRewriter;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Changes a Delta table: by itself where it can, and otherwise through Spark. */
public record DeltaWriter(LakeTable table, Compute compute) implements TableWriter {
  private record Planned(TableRewriter rewriter, MatchedFiles files, Rewrite rewrite)
      implements PlannedRewrite {
    @Override
    public String method() {
      return rewriter.name();
    }

    @Override
    public void prepare() {
      rewriter.prepare();
    }

    @Override
    public boolean canFence() {
      return rewriter instanceof TableRewriter.Fencing;
    }

    @Override
    public void commit() {
      rewriter.erase(files, rewrite);
    }

    @Override
    public void commitWith(Fence fence) {
      ((TableRewriter.Fencing) rewriter).erase(files, rewrite, property(fence));
    }
  }

  @Override
  public void prepare() {
    SparkWrites.of(compute).prepare();
  }

  @Override
  public void fence(Snapshot on, Fence fence, Map<String, String> beside) {
    Map<String, String> properties = new HashMap<>(beside);
    properties.putAll(property(fence));
    SparkWrites.of(compute).setProperties(table, DeltaSnapshot.kernel(on), properties);
  }

  private static Map<String, String> property(Fence fence) {
    return FenceMark.fresh(fence.epoch(), fence.suppressions(), fence.pausedUntil()).asProperties();
  }

  @Override
  public PlannedRewrite plan(
      Snapshot on,
      TableScope scope,
      Map<? extends Split, Map<List<@Nullable Object>, int[]>> rows,
      LongPredicate addsNobody,
      Rewrite rewrite) {
    Map<TableScan.DataFile, Map<List<@Nullable Object>, int[]>> byFile = new LinkedHashMap<>();
    rows.forEach((split, numbers) -> byFile.put(TableScan.DataFile.of(split), numbers));
    MatchedFiles files =
        new MatchedFiles(table, DeltaSnapshot.kernel(on), scope, byFile, addsNobody);
    return SparkWrites.of(compute).rewriters().stream()
        .filter(rewriter -> rewriter.takes(files, rewrite))
        .findFirst()
        .map(rewriter -> new Planned(rewriter, files, rewrite))
        .orElseThrow();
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
