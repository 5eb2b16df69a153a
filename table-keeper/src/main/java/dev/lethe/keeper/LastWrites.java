package dev.lethe.keeper;

import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.delta.rewrite.RowEdits;
import dev.lethe.sink.Change;
import dev.lethe.sink.RowOrder;
import dev.lethe.sink.StreamedTable;
import io.delta.kernel.Snapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a batch of plain records does to a keyed table: the last one for each key counts. */
final class LastWrites {
  /** After a deletion, a key's stored row goes whatever its order. */
  private record Last(Change change, boolean hasDeleted) {}

  private final StreamedTable table;
  private final KeyedRows rows;

  LastWrites(StreamedTable table, KeyedRows rows) {
    this.table = table;
    this.rows = rows;
  }

  RowEdits edits(Snapshot on, List<Change> changes) {
    RowEdits edits = new RowEdits();
    Map<List<@Nullable Object>, Last> byKey = new LinkedHashMap<>();
    for (Change change : changes) {
      List<@Nullable Object> key = table.key().of(change.row());
      if (!key.contains(null)) {
        byKey.merge(key, new Last(change, change.deleted()), this::winner);
      } else if (!change.deleted()) {
        // A record from before the table had a key may lack one. It replaces nothing.
        edits.replace(List.of(), change.row());
      }
    }
    Map<List<@Nullable Object>, List<KeyedRows.Found>> found =
        rows.find(on, byKey.keySet(), table.order().column().stream().toList());
    byKey.forEach(
        (key, last) -> {
          Change change = last.change();
          List<KeyedRows.Found> stored = found.getOrDefault(key, List.of());
          if (last.hasDeleted()
              || stored.stream().noneMatch(old -> isOlder(change, old.values()))) {
            edits.replace(stored, change.deleted() ? null : change.row());
          }
        });
    return edits;
  }

  private Last winner(Last earlier, Last next) {
    boolean ordered = !earlier.change().deleted() && !next.change().deleted();
    return ordered && isOlder(next.change(), earlier.change().row())
        ? earlier
        : new Last(next.change(), earlier.hasDeleted() || next.hasDeleted());
  }

  private boolean isOlder(Change change, Map<String, @Nullable Object> other) {
    return RowOrder.isBefore(table.order().of(change.row()), table.order().of(other));
  }
}
