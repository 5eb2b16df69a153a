package dev.lethe.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.contract.FieldPath;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.TableScan;
import dev.lethe.json.Json;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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
    StructType schema = snapshot.getSchema();
    schema
        .fields()
        .forEach(
            field ->
                sample.declare(
                    FieldPath.join("", field.getName()), field.getName(), field.getDataType()));
    List<TableScan.DataFile> files = TableScan.files(snapshot);
    files.sort(
        Comparator.comparingLong(TableScan.DataFile::addedAtMillis)
            .thenComparing(file -> file.path().path()));
    TableScan scan = new TableScan(snapshot, schema.fieldNames());
    int taken = Math.min(files.size(), MOST_FILES);
    for (int i = 0; i < taken; i++) {
      int until = sample.rows + (ROWS - sample.rows) / (taken - i);
      scan.readWhile(
          files.get((int) ((long) i * (files.size() - 1) / Math.max(1, taken - 1))),
          row -> {
            sample.add("", schema, row);
            return ++sample.rows < until;
          });
    }
    return sample;
  }

  private void declare(String path, String name, DataType type) {
    List<StructField> children = DeltaTypes.children(type);
    if (children.isEmpty()) {
      columns.put(
          path,
          new Column(
              path,
              name,
              type instanceof DecimalType decimal
                  ? "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")"
                  : type instanceof StringType
                      ? "string"
                      : Map.of("integer", "int32", "float", "float32")
                          .getOrDefault(type.toString(), type.toString())));
    } else if (type instanceof MapType) {
      columns.put(path, new Column(path, name, "map"));
    }
    children.forEach(
        child ->
            declare(
                FieldPath.join(path, child.getName()),
                type instanceof StructType ? child.getName() : name,
                child.getDataType()));
  }

  private void add(String path, DataType type, @Nullable Object value) {
    if (value instanceof Map<?, ?> members && type instanceof StructType struct) {
      struct
          .fields()
          .forEach(
              field ->
                  add(
                      FieldPath.join(path, field.getName()),
                      field.getDataType(),
                      members.get(field.getName().toLowerCase(Locale.ROOT))));
    } else if (value instanceof Map<?, ?> entries && type instanceof MapType) {
      // Its keys can be data, or the names of different things.
      requireNonNull(columns.get(path)).addInside("", "", entries);
    } else if (value instanceof List<?> items && type instanceof ArrayType array) {
      items.forEach(item -> add(path + FieldPath.ELEMENT, array.getElementType(), item));
    } else if (value instanceof Map<?, ?> variant) {
      // A variant's texts lie within its bytes.
      variant
          .values()
          .forEach(
              part ->
                  requireNonNull(columns.get(path))
                      .add(
                          part instanceof byte[] bytes
                              ? new String(bytes, UTF_8).replaceAll("\\p{Cc}", " ")
                              : ""));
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
