package dev.lethe.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A column of a table, at any depth, with its name in the table's own letter case. */
public record Column(String name, ColumnType type, boolean nullable) {
  /** Its name in the rows that are read. */
  public String folded() {
    return name.toLowerCase(Locale.ROOT);
  }

  /** A value that was read from it, with the names inside in the table's own letter case. */
  public @Nullable Object respell(@Nullable Object value) {
    Map<Object, @Nullable Object> named = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> row && type instanceof ColumnType.Struct) {
      type.children().forEach(in -> named.put(in.name, in.respell(row.get(in.folded()))));
      return named;
    }
    if (value instanceof Map<?, ?> entries && type instanceof ColumnType.MapOf) {
      Column values = type.children().get(0);
      entries.forEach((key, item) -> named.put(key, values.respell(item)));
      return named;
    }
    return value instanceof List<?> items && type instanceof ColumnType.ListOf
        ? items.stream().map(type.children().get(0)::respell).toList()
        : value;
  }
}
