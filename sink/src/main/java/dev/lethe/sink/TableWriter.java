package dev.lethe.sink;

import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import io.delta.kernel.Snapshot;
import java.util.List;
import java.util.Map;

/** Commits changes together with their offsets, directly on a snapshot or not at all. */
public interface TableWriter {
  TableWriter APPEND =
      (table, on, changes, progress) -> append(table, on, changes).commit(progress);

  /** The rows, written and not yet committed. */
  static Append append(TableDefinition table, Snapshot on, List<Change> changes) {
    return new Append(
        table.table(),
        on,
        changes.stream().map(Change::row).toList(),
        table.statistics(on.getPartitionColumnNames()));
  }

  /** Throws {@link CommitConflict} if the table has moved on. */
  void commit(TableDefinition table, Snapshot on, List<Change> changes, Map<String, Long> progress);
}
