package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import dev.lethe.change.ChangeColumns;
import dev.lethe.contract.Field;
import dev.lethe.json.Json;
import dev.lethe.record.Values;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The primary key of a keyed table's masked rows. For any other table it has no fields. */
public final class RowKey {
  /** On a tombstone of the masked topic: a masked record that has only the key's fields. */
  public static final String HEADER = "lethe.key";

  /** Beside that, if the row goes because its key has changed: the same for the new key. */
  public static final String MOVED_HEADER = "lethe.moved_to";

  private final List<Field> fields;
  private final List<String> names;
  private final boolean sensitive;

  RowKey(TableScope table) {
    this.fields = table.contract().keyFields();
    this.names = fields.stream().map(Field::name).toList();
    this.sensitive = fields.stream().anyMatch(table::isSensitive);
  }

  public List<Field> fields() {
    return fields;
  }

  public List<String> names() {
    return names;
  }

  public List<@Nullable Object> of(Map<String, @Nullable Object> row) {
    List<@Nullable Object> key = new ArrayList<>(fields.size());
    names.forEach(name -> key.add(row.get(name)));
    return key;
  }

  /** Equal for equal keys. */
  public static String text(List<@Nullable Object> key) {
    return Json.write(key.stream().map(value -> Values.text(requireNonNull(value))).toList());
  }

  boolean isSensitive() {
    return sensitive;
  }

  public Map<String, @Nullable Object> alone(Map<String, @Nullable Object> row) {
    Map<String, @Nullable Object> key = new LinkedHashMap<>();
    names.forEach(name -> key.put(name, row.get(name)));
    if (row.get(ChangeColumns.POSITION) != null) {
      key.put(ChangeColumns.POSITION, row.get(ChangeColumns.POSITION));
    }
    return key;
  }
}
