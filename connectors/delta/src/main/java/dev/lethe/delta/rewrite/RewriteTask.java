package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Cluster;
import dev.lethe.table.Rewrite;
import dev.lethe.table.Split;
import io.delta.kernel.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rewrite, file by file, here or on a cluster's worker. It never prints.
 *
 * @param matches by each file's identity, the numbers of the rows that have each key
 */
record RewriteTask(
    TableScope.Recipe table,
    Map<String, Map<List<@Nullable Object>, int[]>> matches,
    Map<List<@Nullable Object>, Verdict> verdicts,
    NewValues.Rules rules)
    implements Cluster.Work<FileErasure.Written> {
  static RewriteTask of(MatchedFiles files, Rewrite rewrite) {
    return new RewriteTask(
        files.scope().recipe(),
        files.rows().entrySet().stream()
            .collect(toMap(file -> file.getKey().identity(), Map.Entry::getValue)),
        rewrite.rows().stream().collect(toMap(Rewrite.Rows::key, Rewrite.Rows::verdict)),
        NewValues.Rules.of(rewrite));
  }

  Function<Split, FileErasure> erasures(Snapshot snapshot) {
    TableScope scope = table.scope();
    NewValues values = new NewValues(rules, snapshot.getSchema());
    return file -> {
      FileErasure erasure = new FileErasure(snapshot, scope, file);
      requireNonNull(matches.get(file.identity()))
          .forEach(
              (key, rows) -> {
                Verdict verdict = verdicts.get(key);
                if (verdict != null && verdict.delete()) {
                  erasure.delete(IntStream.of(rows));
                } else if (verdict != null) {
                  erasure.change(IntStream.of(rows), values.changes(verdict));
                }
              });
      return erasure;
    };
  }

  @Override
  public Function<Split, FileErasure.Written> on(dev.lethe.table.Snapshot snapshot) {
    return erasures(DeltaSnapshot.kernel(snapshot)).andThen(FileErasure::run);
  }

  @Override
  public String toString() {
    return "Rewriting[" + matches.size() + " files]";
  }
}
