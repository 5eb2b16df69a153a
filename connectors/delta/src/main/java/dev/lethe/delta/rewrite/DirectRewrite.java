package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNullElseGet;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.table.Cluster;
import dev.lethe.table.Fence;
import dev.lethe.table.Rewrite;
import dev.lethe.table.Split;
import dev.lethe.table.TableWriter.PlannedRewrite;
import io.delta.kernel.types.StructField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Erases by rewriting the matching Parquet files and committing them itself, with no MERGE. */
public final class DirectRewrite implements PlannedRewrite {
  private final MatchedFiles files;
  private final String label;
  private final Cluster cluster;
  private final RewriteTask task;
  private final List<FileErasure> work;

  public DirectRewrite(MatchedFiles files, Rewrite rewrite, Cluster cluster) {
    this.files = files;
    this.label = Rewrite.label(rewrite.id());
    this.cluster = cluster;
    this.task = RewriteTask.of(files, rewrite);
    this.work =
        files.rows().keySet().stream()
            .map(task.erasures(files.snapshot()))
            .filter(FileErasure::hasWork)
            .toList();
  }

  /** Whether the change can be made correctly in this way. It reads the files' footers. */
  public boolean isPossible() {
    Set<String> names =
        work.stream().flatMap(FileErasure::changedColumns).collect(Collectors.toSet());
    List<StructField> changed =
        files.snapshot().getSchema().fields().stream()
            .filter(column -> names.contains(column.getName().toLowerCase(Locale.ROOT)))
            .toList();
    return WriterFeatures.allowRewrite(files.snapshot(), changed)
        && work.parallelStream().allMatch(FileErasure::isPossible);
  }

  @Override
  public String method() {
    return "direct";
  }

  @Override
  public void prepare() {
    // Nothing is slow to start.
  }

  @Override
  public boolean canFence() {
    return true;
  }

  @Override
  public void commit() {
    commit(Map.of());
  }

  private void commit(Map<String, String> properties) {
    List<Split> splits = work.stream().<Split>map(FileErasure::file).toList();
    Map<String, FileErasure.Written> unclaimed =
        new ConcurrentHashMap<>(
            cluster.run(DeltaSnapshot.of(files.snapshot()), splits, () -> task));
    Function<FileErasure, FileErasure.Written> writer =
        erasure -> requireNonNullElseGet(unclaimed.remove(erasure.file().identity()), erasure::run);
    try {
      new RewriteCommit(files.table(), files.snapshot(), label, properties)
          .make(work, writer, () -> {});
    } finally {
      unclaimed.values().forEach(some -> files.table().discard(some.files()));
    }
  }

  @Override
  public void commitWith(Fence fence) {
    commit(FenceMark.propertyOf(fence));
  }
}
