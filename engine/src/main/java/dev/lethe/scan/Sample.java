package dev.lethe.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.contract.FieldPath;
import dev.lethe.json.Json;
import dev.lethe.table.ColumnType;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Some rows of one table or topic, column by column. Its size does not depend on the source's. */
public final class Sample {
  static final int ROWS = 1000;

  private static final int MOST_FILES = 10;
  private static final int MOST_COLUMNS = 10_000;
  private static final Pattern NAME =
      Pattern.compile("(?!.*\\d{5})[\\p{L}_$@][\\p{L}\\p{N}_ -]{0,63}");

  private final Map<String, Column> columns = new LinkedHashMap<>();
  private int rows;

  /** Takes the first rows of files from all over the table, since old and new rows can differ. */
  static Sample of(Snapshot snapshot) {
    Sample sample = new Sample();
    Schema schema = snapshot.schema();
    ColumnType whole = schema.root().type();
    schema
        .columns()
        .forEach(top -> sample.declare(FieldPath.join("", top.name()), top.name(), top.type()));
    List<Split> files = snapshot.splits();
    files.sort(
        Comparator.comparingLong(Split::addedAtMillis).thenComparing(file -> file.path().path()));
    int taken = Math.min(files.size(), MOST_FILES);
    for (int i = 0; i < taken; i++) {
      int until = sample.rows + (ROWS - sample.rows) / (taken - i);
      snapshot.read(
          files.get((int) ((long) i * (files.size() - 1) / Math.max(1, taken - 1))),
          schema.names(),
          KeyFilter.ALL_ROWS,
          batch -> {
            for (int row = 0; row < batch.size() && sample.rows < until; row++, sample.rows++) {
              sample.add("", whole, batch.row(row));
            }
            return sample.rows < until;
          });
    }
    return sample;
  }

  private void declare(String path, String name, ColumnType type) {
    if (type.children().isEmpty() || type instanceof ColumnType.MapOf) {
      columns.put(path, new Column(path, name, nameOf(type)));
    }
    for (var child : type.children()) {
      String last = type instanceof ColumnType.Struct ? child.name() : name;
      declare(FieldPath.join(path, child.name()), last, child.type());
    }
  }

  private static String nameOf(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
    }
    return type instanceof ColumnType.MapOf
        ? "map"
        : Map.of("integer", "int32", "float", "float32")
            .getOrDefault(type.toString(), type.toString());
  }

  private void add(String path, ColumnType type, @Nullable Object value) {
    if (value instanceof Map<?, ?> members && type instanceof ColumnType.Struct) {
      type.children()
          .forEach(in -> add(FieldPath.join(path, in.name()), in.type(), members.get(in.folded())));
    } else if (value instanceof Map<?, ?> entries && type instanceof ColumnType.MapOf) {
      // Its keys can be data, or the names of different things.
      requireNonNull(columns.get(path)).addInside("", "", entries);
    } else if (value instanceof List<?> items && type instanceof ColumnType.ListOf list) {
      items.forEach(item -> add(path + FieldPath.ELEMENT, list.element(), item));
    } else if (value instanceof Map<?, ?> variant) {
      // A variant's texts lie within its bytes.
      for (Object part : variant.values()) {
        String text = part instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
        requireNonNull(columns.get(path)).add(text.replaceAll("\\p{Cc}", " "));
      }

    } else if (value != null) {
      requireNonNull(columns.get(path)).add(value);
    }
  }

  /** For a topic's record, whose types show only in its values. */
  void addRecord(Map<?, ?> record) {
    rows++;
    addValue("", "", record);
  }

  private void addValue(String path, String name, @Nullable Object value) {
    if (value instanceof Map<?, ?> map
        && (path.isEmpty()
            || map.keySet().stream().map(Object::toString).allMatch(Sample::isName))) {
      map.forEach(
          (key, item) -> {
            if (isName(key.toString())) {
              addValue(FieldPath.join(path, key.toString()), key.toString(), item);
            }
          });
    } else if (value instanceof List<?> list) {
      list.forEach(item -> addValue(path + FieldPath.ELEMENT, name, item));
    } else if (value != null && (columns.size() < MOST_COLUMNS || columns.containsKey(path))) {
      Column column = columns.computeIfAbsent(path, same -> new Column(path, name, ""));
      column.widen(typeOf(value));
      column.add(value instanceof Map ? Json.write(value) : value);
    }
  }

  private static String typeOf(Object value) {
    if (value instanceof Number number) {
      return number instanceof Long || number instanceof Integer ? "long" : "double";
    }
    return value instanceof Boolean
        ? "boolean"
        : value instanceof LocalDate
            ? "date"
            : value instanceof Instant || value instanceof LocalDateTime
                ? "timestamp"
                : value instanceof byte[] ? "binary" : value instanceof Map ? "json" : "string";
  }

  /**
   * Whether a key of a JSON object can be a field's name. Any other is data, and is never printed.
   */
  static boolean isName(String key) {
    return NAME.matcher(key).matches();
  }

  public List<Column> columns() {
    return List.copyOf(columns.values());
  }

  public int rows() {
    return rows;
  }
}
