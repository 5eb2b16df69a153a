package dev.lethe.scan;

import dev.lethe.contract.FieldPath;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import dev.lethe.subject.StandIns;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The values that were sampled at one path. It never prints them. */
public final class Column {
  private static final int MOST_VALUES = 1000;
  private static final int LONGEST_TEXT = 2000;
  private static final int MOST_PARTS = 200;

  private final String path;
  private final String name;
  private String type;
  private final List<Object> values = new ArrayList<>();

  /** What lies inside the column's JSON text, and the keys of its map, by their own paths. */
  private final Map<String, Column> parts = new LinkedHashMap<>();

  private @Nullable List<String> texts;
  private boolean holdsJson;

  /** {@code type} is as a contract writes it. */
  Column(String path, String name, String type) {
    this.path = path;
    this.name = name;
    this.type = type;
  }

  public String path() {
    return path;
  }

  /** The last name in its path. */
  public String name() {
    return name;
  }

  public String type() {
    return type;
  }

  void widen(String other) {
    type =
        type.isEmpty() || type.equals(other)
            ? other
            : Set.of("long", "double").containsAll(List.of(type, other)) ? "double" : "string";
  }

  public boolean isTopLevel() {
    return path.equals(FieldPath.join("", name));
  }

  /** Whether a row can have several values here. */
  public boolean isRepeated() {
    return path.contains(FieldPath.ELEMENT) || path.contains(FieldPath.VALUE) || type.equals("map");
  }

  public boolean holdsJson() {
    return holdsJson;
  }

  void add(Object value) {
    if (value instanceof String text && (text.startsWith("{") || text.startsWith("["))) {
      try {
        addInside("", "", JsonRecords.readValue(text));
        holdsJson = true;
        return;
      } catch (Rejection notJson) {
        // It is text like any other.
      }
    }
    if (value instanceof byte[] bytes) {
      Optional<String> text = Values.utf8(bytes, 0, bytes.length);
      add(text.isPresent() ? text.get() : ByteBuffer.allocate(0));
    } else if (values.size() < MOST_VALUES
        && !StandIns.mayBeErased(value)
        && !(value instanceof String text && text.isBlank())) {
      values.add(
          value instanceof String text ? StringUtils.left(text.strip(), LONGEST_TEXT) : value);
    }
  }

  void addInside(String at, String last, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, item) -> {
            boolean isName = Sample.isName(key.toString());
            if (!isName) {
              addInside(at + "{key}", "", key);
            }
            addInside(at + "." + (isName ? key : ""), isName ? key.toString() : last, item);
          });
    } else if (value instanceof List<?> list) {
      list.forEach(item -> addInside(at, last, item));
    } else if (value != null && (parts.size() < MOST_PARTS || parts.containsKey(at))) {
      String own = last.isEmpty() && !at.endsWith("{key}") ? name : last;
      parts.computeIfAbsent(at, same -> new Column(at, own, "string")).add(value);
    }
  }

  List<Column> parts() {
    return List.copyOf(parts.values());
  }

  List<Object> values() {
    return values;
  }

  /** Every value as text, whatever its type. */
  Stream<String> spelt() {
    return values.stream().map(Values::text);
  }

  /** The values that are text or whole numbers, as text. */
  public List<String> texts() {
    if (texts == null) {
      texts = values.stream().filter(Column::isTextOrWhole).map(Values::text).toList();
    }
    return texts;
  }

  private static boolean isTextOrWhole(Object value) {
    return value instanceof String
        || value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || (value instanceof BigDecimal number && number.scale() == 0);
  }

  /**
   * The share of its different texts that pass a test, so that one filler value cannot outvote the
   * rest.
   */
  double share(Predicate<String> test) {
    List<String> distinct = texts().stream().distinct().limit(MOST_VALUES / 4).toList();
    return distinct.isEmpty()
        ? 0
        : (double) distinct.stream().filter(test).count() / distinct.size();
  }

  int distinct() {
    return Set.copyOf(values).size();
  }

  /** Whether each of so many rows had a value here, and no two the same. */
  public boolean isUniqueIn(int rows) {
    return texts().size() == rows && distinct() == rows;
  }

  /** Keeps only what a draft needs: some of the values that could be keys. */
  void shrink() {
    texts =
        texts().stream()
            .filter(text -> text.length() <= 100)
            .distinct()
            .limit(MOST_VALUES / 5)
            .toList();
    values.clear();
    parts.clear();
  }
}
