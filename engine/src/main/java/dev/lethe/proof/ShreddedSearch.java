package dev.lethe.proof;

import dev.lethe.fault.Refusal;
import dev.lethe.folder.FileContents;
import dev.lethe.store.Store;
import dev.lethe.table.ColumnType;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Searches a table's live file in which a variant is shredded. The table's reader says which rows
 * are live, and the rows themselves come from the file.
 */
final class ShreddedSearch extends ContentSearch {
  private final Snapshot snapshot;
  private final SplitSearch rows;
  private final Map<String, String> storedNames;
  private final BitSet live = new BitSet();
  private final Map<String, @Nullable Object> partition = new HashMap<>();
  private int number;

  ShreddedSearch(
      Sought sought, Snapshot snapshot, SplitSearch rows, Map<String, String> storedNames) {
    super(sought, null);
    this.snapshot = snapshot;
    this.rows = rows;
    this.storedNames = storedNames;
  }

  Piece.Answer in(FileContents contents, Split file) {
    snapshot.readRows(
        file,
        snapshot.partitionColumns(),
        KeyFilter.ALL_ROWS,
        (row, position) -> {
          live.set(position);
          snapshot.partitionColumns().stream()
              .map(name -> name.toLowerCase(Locale.ROOT))
              .forEach(name -> partition.put(name, row.get(name)));
        });
    boolean isWhole =
        contents.read(
            new Store.Item(file.path(), Store.Kind.FILE, file.bytes(), Instant.EPOCH), this);
    return answer(false, isWhole);
  }

  @Override
  public void record(Object stored) {
    if (live.get(number++)) {
      Map<String, @Nullable Object> row =
          struct(snapshot.schema().root().type(), (Map<?, ?>) stored);
      row.putAll(partition);
      if (sought.mayBeIn("", row)) {
        count(rows.in(row));
      }
    }
  }

  /** In the shape that {@link ColumnType} promises, but for a variant, which stays JSON. */
  private @Nullable Object asRead(ColumnType type, @Nullable Object value) {
    if (value instanceof Map<?, ?> entries && type instanceof ColumnType.MapOf map) {
      Map<Object, @Nullable Object> read = new HashMap<>();
      entries.forEach((key, item) -> read.put(key, asRead(map.value(), item)));
      return read;
    }
    if (value instanceof List<?> items && type instanceof ColumnType.ListOf list) {
      return items.stream().map(item -> asRead(list.element(), item)).toList();
    }
    if (value instanceof Map<?, ?> && type == ColumnType.Simple.VARIANT) {
      throw new Refusal("A variant is stored in a way that Lethe cannot decode.");
    }
    return value instanceof Map<?, ?> members ? struct(type, members) : value;
  }

  private Map<String, @Nullable Object> struct(ColumnType type, Map<?, ?> members) {
    Map<String, @Nullable Object> struct = new HashMap<>();
    members.forEach(
        (stored, member) ->
            type.child(storedNames.getOrDefault(stored, stored.toString()))
                .filter(
                    column ->
                        storedNames.containsKey(stored) || !struct.containsKey(column.folded()))
                .ifPresent(column -> struct.put(column.folded(), asRead(column.type(), member))));
    return struct;
  }
}
