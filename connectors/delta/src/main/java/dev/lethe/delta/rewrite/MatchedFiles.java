package dev.lethe.delta.rewrite;

import dev.lethe.delta.LakeTable;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Split;
import io.delta.kernel.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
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
    Map<? extends Split, Map<List<@Nullable Object>, int[]>> rows,
    LongPredicate addsNobody) {
  @Override
  public String toString() {
    return "MatchedFiles[" + rows.size() + "]";
  }
}
