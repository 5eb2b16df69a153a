package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.table.Cluster;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Rewrite;
import dev.lethe.table.Split;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Erases by rewriting the matching Parquet files and committing them itself, with no MERGE. */
public final class DirectRewriter implements TableRewriter.Fencing {
  private final Cluster cluster;

  public DirectRewriter(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public String name() {
    return "direct";
  }

  @Override
  public boolean takes(MatchedFiles files, Rewrite rewrite) {
    List<FileErasure> work = work(files, RewriteTask.of(files, rewrite));
    Set<String> changed =
        work.stream().flatMap(FileErasure::changedColumns).collect(Collectors.toSet());
    return WriterFeatures.allowRewrite(
            files.snapshot(),
            files.snapshot().getSchema().fields().stream()
                .filter(column -> changed.contains(column.getName().toLowerCase(Locale.ROOT)))
                .toList())
        && work.parallelStream().allMatch(FileErasure::isPossible);
  }

  @Override
  public void erase(MatchedFiles files, Rewrite rewrite, Map<String, String> properties) {
    RewriteTask rewriting = RewriteTask.of(files, rewrite);
    List<FileErasure> work = work(files, rewriting);
    Map<String, FileErasure.Written> unclaimed =
        new ConcurrentHashMap<>(
            cluster.run(
                DeltaSnapshot.of(files.snapshot()),
                work.stream().<Split>map(FileErasure::file).toList(),
                () -> rewriting));
    try {
      commit(
          files.table(),
          files.snapshot(),
          work,
          erasure ->
              Optional.ofNullable(unclaimed.remove(erasure.file().identity()))
                  .orElseGet(erasure::run),
          Rewrite.label(rewrite.id()),
          properties,
          () -> {});
    } finally {
      unclaimed.values().forEach(FileErasure.Written::discard);
    }
  }

  /** Writes the files side by side, and commits them all past appends. */
  static <T> void commit(
      LakeTable table,
      Snapshot on,
      List<T> work,
      Function<T, FileErasure.Written> writer,
      String label,
      Map<String, String> properties,
      Runnable beforeCommit) {
    List<ObjectNode> actions = new ArrayList<>(List.of(LogWriter.info(on, "REWRITE", label)));
    if (!properties.isEmpty()) {
      actions.add(LogWriter.properties(on, properties));
    }
    Map<T, FileErasure.Written> written = new ConcurrentHashMap<>();
    // Every file is awaited even after a failure, so that none is written after the clean-up.
    Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    work.parallelStream()
        .forEach(
            file -> {
              try {
                if (failures.isEmpty()) {
                  written.put(file, writer.apply(file));
                }
              } catch (RuntimeException failure) {
                failures.add(failure);
              }
            });
    if (!failures.isEmpty()) {
      written.values().forEach(FileErasure.Written::discard);
      throw failures.element();
    }
    work.forEach(file -> actions.addAll(requireNonNull(written.get(file)).actions()));
    try {
      beforeCommit.run();
      new LogWriter(table).publishPastAppends(on.getVersion() + 1, actions);
    } catch (CommitConflict conflict) {
      written.values().forEach(FileErasure.Written::discard);
      throw conflict;
    }
  }

  private static List<FileErasure> work(MatchedFiles files, RewriteTask rewriting) {
    return files.rows().keySet().stream()
        .map(rewriting.erasures(files.snapshot()))
        .filter(FileErasure::hasWork)
        .toList();
  }
}
