package dev.lethe.profile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.contract.FieldPath;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.Installed;
import dev.lethe.subject.LookAlike;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Variants;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a row apart into its values, through structs, maps, variants and JSON. The objects of a
 * list may be different people's, so each makes a record of its own with the values around it.
 */
public final class Records {
  private final List<Cell> cells = new ArrayList<>();
  private final List<Records> items = new ArrayList<>();

  /** Where the walk stands. {@code type} is null within JSON, and for a file's record. */
  private record At(
      String column, @Nullable String inJson, String name, @Nullable ColumnType type) {
    At step(String step, String last, @Nullable ColumnType next) {
      return inJson == null
          ? new At(FieldPath.join(column, step), null, last, next)
          : new At(column, FieldPath.join(inJson, step), last, next);
    }

    Cell cell(String called, Object value) {
      return new Cell(column, requireNonNullElse(inJson, ""), called, value);
    }
  }

  private Records() {}

  /** {@code type} is null for maps and lists that no schema describes. */
  public static List<List<Cell>> in(Object row, @Nullable ColumnType type) {
    Records root = new Records();
    root.walk(new At("", null, "", type), row);
    List<List<Cell>> records = new ArrayList<>();
    root.collect(List.of(), records);
    return records;
  }

  private void collect(List<Cell> around, List<List<Cell>> into) {
    List<Cell> own = Stream.concat(around.stream(), cells.stream()).toList();
    if (items.isEmpty()) {
      into.add(own);
    }
    items.forEach(item -> item.collect(own, into));
  }

  private void walk(At at, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      walkMap(at, map);
    } else if (value instanceof List<?> list) {
      At element =
          at.step(
              FieldPath.ELEMENT,
              at.name,
              at.type instanceof ColumnType.ListOf of ? of.element() : null);
      list.forEach(item -> (item instanceof Map ? item() : this).walk(element, item));
    } else if (value instanceof String text) {
      walkText(at, text);
    } else if (value instanceof byte[] bytes) {
      walkText(at, new String(bytes, UTF_8));
    } else if (value instanceof LookAlike alike) {
      walk(at, alike.value());
    } else if (value != null) {
      cells.add(at.cell(at.name, value));
    }
  }

  private void walkMap(At at, Map<?, ?> map) {
    if (at.type == ColumnType.Simple.VARIANT) {
      if (map.get("value") instanceof byte[] bytes && map.get("metadata") instanceof byte[] names) {
        walkText(at, Installed.one(Variants.class).json(bytes, names));
      }
    } else if (at.type instanceof ColumnType.Struct struct) {
      for (Column member : struct.children()) {
        walk(at.step(member.name(), member.name(), member.type()), map.get(member.folded()));
      }
    } else {
      ColumnType values = at.type instanceof ColumnType.MapOf of ? of.value() : null;
      map.forEach(
          (key, item) -> {
            String text = key.toString();
            boolean isName = ValueKinds.isFieldName(text);
            // Objects under keys that are data, such as ids, are a list in another form.
            Records into = !isName && item instanceof Map ? item() : this;
            into.cells.add(at.cell("", text));
            into.walk(
                at.step(
                    isName && values == null ? text : FieldPath.VALUE,
                    isName ? text : at.name,
                    values),
                item);
          });
    }
  }

  private void walkText(At at, String text) {
    if (isJson(text)) {
      try {
        walk(
            new At(at.column, requireNonNullElse(at.inJson, ""), at.name, null),
            JsonRecords.readValue(text));
        return;
      } catch (Rejection notJson) {
        // It is searched as any other text is.
      }
    }
    if (!text.isBlank()) {
      cells.add(at.cell(at.name, text));
    }
  }

  private static boolean isJson(String text) {
    return text.stripLeading().startsWith("{") || text.stripLeading().startsWith("[");
  }

  private Records item() {
    Records item = new Records();
    items.add(item);
    return item;
  }
}
