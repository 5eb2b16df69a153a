package dev.lethe.keeper;

import dev.lethe.contract.Field;
import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.delta.rewrite.RowEdits;
import dev.lethe.delta.spark.Upsert;
import dev.lethe.sink.Change;
import dev.lethe.sink.RowOrder;
import dev.lethe.sink.StreamedTable;
import io.delta.kernel.Snapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a batch of plain records does to a keyed table: the last one for each key counts. */
final class LastWrites {
  private final StreamedTable table;
  private final KeyedRows rows;
  private final Optional<String> order;

  LastWrites(StreamedTable table, KeyedRows rows) {
    this.table = table;
    this.rows = rows;
    this.order = table.contract().orderField().map(Field::name);
  }

  RowEdits edits(Snapshot on, List<Change> changes) {
    RowEdits edits = new RowEdits();
    Map<List<@Nullable Object>, Upsert.Item> last = new LinkedHashMap<>();
    for (Change change : changes) {
      List<@Nullable Object> key = table.key().of(change.row());
      if (!key.contains(null)) {
        last.compute(key, (same, earlier) -> after(earlier, change));
      } else if (!change.deleted()) {
        // A record from before the table had a key may lack one. It replaces nothing.
        edits.replace(List.of(), change.row());
      }
    }
    Map<List<@Nullable Object>, List<KeyedRows.Found>> found =
        rows.find(on, last.keySet(), order.stream().toList());
    last.forEach(
        (key, item) -> {
          List<KeyedRows.Found> stored = found.getOrDefault(key, List.of());
          if (item.action() != Upsert.Action.UPDATE
              || stored.stream().noneMatch(old -> isOlder(item.row(), old.values()))) {
            edits.replace(stored, item.action() == Upsert.Action.DELETE ? null : item.row());
          }
        });
    return edits;
  }

  private Upsert.Item after(Upsert.@Nullable Item earlier, Change change) {
    if (change.deleted()) {
      return new Upsert.Item(change.row(), Upsert.Action.DELETE);
    }
    if (earlier == null || earlier.action() == Upsert.Action.DELETE) {
      return new Upsert.Item(
          change.row(), earlier == null ? Upsert.Action.UPDATE : Upsert.Action.REPLACE);
    }
    return isOlder(change.row(), earlier.row())
        ? earlier
        : new Upsert.Item(change.row(), earlier.action());
  }

  private boolean isOlder(Map<String, @Nullable Object> row, Map<String, @Nullable Object> other) {
    return order.filter(name -> RowOrder.isBefore(row.get(name), other.get(name))).isPresent();
  }
}
