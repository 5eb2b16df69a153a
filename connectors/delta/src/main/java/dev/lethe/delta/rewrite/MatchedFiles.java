package dev.lethe.delta.rewrite;

import dev.lethe.contract.FieldPath;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Rewrite;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of one snapshot in which a search found people. It never prints.
 *
 * @param rows for each file, the numbers of the rows that have each key, counted from 0
 * @param addsNobody whether the append at a later version is free of those people
 */
public record MatchedFiles(
    LakeTable table,
    Snapshot snapshot,
    TableScope scope,
    Map<TableScan.DataFile, Map<List<@Nullable Object>, int[]>> rows,
    LongPredicate addsNobody) {
  /** Finds a rewrite's rows in these files, for a caller that has made no search. */
  public static MatchedFiles locate(
      LakeTable table,
      Snapshot on,
      TableScope scope,
      Collection<TableScan.DataFile> files,
      Rewrite rewrite) {
    Set<List<@Nullable Object>> keys =
        rewrite.rows().stream().map(Rewrite.Rows::key).collect(Collectors.toSet());
    TableScan scan = new TableScan(on, rewrite.keys().stream().map(FieldPath::first).toList());
    Map<TableScan.DataFile, Map<List<@Nullable Object>, int[]>> rows = new HashMap<>();
    for (TableScan.DataFile file : files) {
      Map<List<@Nullable Object>, IntStream.Builder> numbers = new HashMap<>();
      scan.readNumbered(
          file,
          (row, number) -> {
            List<@Nullable Object> key = new ArrayList<>();
            rewrite.keys().forEach(path -> key.add(path.valueIn(row)));
            if (keys.contains(key)) {
              numbers.computeIfAbsent(key, same -> IntStream.builder()).add(number);
            }
          });
      numbers.forEach(
          (key, found) ->
              rows.computeIfAbsent(file, same -> new HashMap<>())
                  .put(key, found.build().toArray()));
    }
    return new MatchedFiles(table, on, scope, rows, version -> false);
  }

  @Override
  public String toString() {
    return "MatchedFiles[" + rows.size() + "]";
  }
}
