package dev.lethe.delta.rewrite;

import dev.lethe.delta.TableScan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a batch does to a keyed table: the stored rows that go, and the rows that come. */
public final class RowEdits {
  private final Map<TableScan.DataFile, BitSet> dropped = new HashMap<>();
  private final List<Map<String, @Nullable Object>> added = new ArrayList<>();
  private long updated;

  public void drop(TableScan.DataFile file, int row) {
    dropped.computeIfAbsent(file, same -> new BitSet()).set(row);
  }

  /** Puts a row, or nothing, in the place of those that have its key. */
  public void replace(List<KeyedRows.Found> stored, @Nullable Map<String, @Nullable Object> row) {
    stored.forEach(old -> drop(old.file(), old.number()));
    if (row != null) {
      added.add(row);
      updated += stored.isEmpty() ? 0 : 1;
    }
  }

  public Map<TableScan.DataFile, BitSet> dropped() {
    return dropped;
  }

  public List<Map<String, @Nullable Object>> added() {
    return added;
  }

  public boolean isEmpty() {
    return dropped.isEmpty() && added.isEmpty();
  }

  /** Under the names that Spark gives them in a commit. */
  Map<String, Long> metrics() {
    return Map.of(
        "numTargetRowsInserted", added.size() - updated,
        "numTargetRowsUpdated", updated,
        "numTargetRowsDeleted",
            dropped.values().stream().mapToLong(BitSet::cardinality).sum() - updated);
  }
}
