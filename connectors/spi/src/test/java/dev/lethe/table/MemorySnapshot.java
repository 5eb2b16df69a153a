package dev.lethe.table;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a {@link MemoryTable}. It uses every probe that it is given, as it may. */
record MemorySnapshot(
    MemoryTable table,
    @Override long version,
    @Override Schema schema,
    @Override Map<String, String> properties,
    @Override Map<String, String> constraints,
    List<Rows> stored)
    implements Snapshot {

  record Rows(@Override Place path, List<Map<String, @Nullable Object>> values)
      implements Split, KeyFilter.Statistics {
    @SuppressWarnings("unchecked")
    static Rows of(
        Place path, Schema schema, List<? extends Map<String, ? extends @Nullable Object>> rows) {
      ColumnType whole = schema.root().type();
      return new Rows(
          path,
          rows.stream().map(row -> (Map<String, @Nullable Object>) asRead(whole, row)).toList());
    }

    /** A value in the shape that {@link ColumnType} promises to a reader. */
    private static @Nullable Object asRead(ColumnType type, @Nullable Object value) {
      if (value instanceof Map<?, ?> entries && type instanceof ColumnType.MapOf map) {
        Map<String, @Nullable Object> sorted = new TreeMap<>();
        entries.forEach((key, item) -> sorted.put(key.toString(), asRead(map.value(), item)));
        return sorted;
      }
      if (value instanceof Map<?, ?> members && type instanceof ColumnType.Struct) {
        Map<String, @Nullable Object> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        members.forEach((name, item) -> given.put(name.toString(), item));
        Map<String, @Nullable Object> struct = new LinkedHashMap<>();
        type.children()
            .forEach(in -> struct.put(in.folded(), asRead(in.type(), given.get(in.name()))));
        return struct;
      }
      if (value instanceof List<?> items && type instanceof ColumnType.ListOf list) {
        return items.stream().map(item -> asRead(list.element(), item)).toList();
      }
      return value instanceof Long number && type == ColumnType.Simple.INTEGER
          ? (Object) number.intValue()
          : value;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Rows rows && path.equals(rows.path);
    }

    @Override
    public int hashCode() {
      return path.hashCode();
    }

    @Override
    public String identity() {
      return path.toString();
    }

    @Override
    public long addedAtMillis() {
      return 0;
    }

    @Override
    public int rows() {
      return values.size();
    }

    @Override
    public OptionalLong nulls(String column) {
      return OptionalLong.of(values.stream().filter(row -> row.get(column) == null).count());
    }
  }

  @Override
  public Place place() {
    return table.place();
  }

  @Override
  public String address() {
    return place().toString();
  }

  @Override
  public String tableId() {
    return table.id();
  }

  @Override
  public String schemaText() {
    return schema.toString();
  }

  @Override
  public List<String> partitionColumns() {
    return List.of();
  }

  @Override
  public List<Split> splits() {
    return new ArrayList<>(stored);
  }

  @Override
  public TableStorage storage() {
    MemoryOldData old = new MemoryOldData(table);
    return new TableStorage() {
      @Override
      public Part partOf(Store.Item item) {
        return Part.NOT_ITS_OWN;
      }

      @Override
      public List<Store.Item> hidingData() {
        return old.formerFiles(MemorySnapshot.this);
      }

      @Override
      public Optional<OldData.LooseFile> open(Store.Item file) {
        return Optional.of(old.open(MemorySnapshot.this, file));
      }
    };
  }

  @Override
  public long read(Split split, Collection<String> names, KeyFilter filter, Batch.Sink out) {
    if (!table.files().containsKey(split.path())) {
      throw new UncheckedIOException(new NoSuchFileException("a purged file"));
    }
    table.reads().add(split);
    Rows rows = (Rows) split;
    List<Column> columns =
        schema.columns().stream()
            .filter(
                column ->
                    Stream.concat(names.stream(), filter.columns().stream())
                        .anyMatch(column.name()::equalsIgnoreCase))
            .toList();
    Optional<List<KeyFilter.Probe>> probes =
        filter instanceof KeyFilter.Probing probing ? probing.probes(rows) : Optional.empty();
    for (int number = 0; number < rows.rows(); number++) {
      Map<String, @Nullable Object> whole = rows.values().get(number);
      Map<String, @Nullable Object> row = new LinkedHashMap<>();
      columns.forEach(column -> row.put(column.folded(), whole.get(column.folded())));
      if (probes.map(all -> passesAny(all, whole)).orElse(true) && filter.keeps(row)) {
        RowBatch batch = new RowBatch(columns);
        batch.add(row, number);
        if (!out.accept(batch)) {
          break;
        }
      }
    }
    return rows.rows();
  }

  // Each probe must see its value, even after another has passed.
  private static boolean passesAny(
      List<KeyFilter.Probe> probes, Map<String, @Nullable Object> row) {
    boolean any = false;
    for (KeyFilter.Probe probe : probes) {
      any |= probe.passes(row.get(probe.column()));
    }
    return any;
  }
}
