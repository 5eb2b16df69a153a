package dev.lethe.input;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings a row's names and values to the contract's own spelling. One instance serves one file. */
public final class Spellings {
  private final NumberSpelling numbers;
  private final DateSpelling dates;

  public Spellings(
      NumberSpelling.@Nullable Mark decimalMark, DateSpelling.@Nullable Order dateOrder) {
    this.numbers = new NumberSpelling(decimalMark);
    this.dates = new DateSpelling(dateOrder);
  }

  /** A name without its letter case, spaces and word separators. */
  static String fold(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC)
        .replaceAll("[\\s\\u00A0\\u200B\\uFEFF_-]", "")
        .toLowerCase(Locale.ROOT);
  }

  /** The field that a name means: the one spelt just so, or else the only one that is like it. */
  static Optional<Field> field(List<Field> fields, Function<Field, String> nameOf, String name) {
    Optional<Field> exact =
        fields.stream().filter(field -> nameOf.apply(field).equals(name)).findFirst();
    if (exact.isPresent()) {
      return exact;
    }
    String folded = fold(name);
    List<Field> alike =
        fields.stream().filter(field -> fold(nameOf.apply(field)).equals(folded)).toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  void expectDecimalCommas() {
    numbers.expectCommas();
  }

  /** Undeclared names stay, for the masker to drop and count. */
  Map<String, @Nullable Object> row(List<Field> fields, Map<?, ?> record) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    record.forEach(
        (key, value) -> {
          Optional<Field> field =
              field(fields, Field::name, (String) key)
                  .filter(found -> found.name().equals(key) || !record.containsKey(found.name()));
          String name = field.map(Field::name).orElse((String) key);
          if (row.containsKey(name)) {
            throw new BadValue("'" + name + "' is given twice, in two spellings. Keep one");
          }
          row.put(name, field.isEmpty() || value == null ? value : value(field.get(), value));
        });
    return row;
  }

  private @Nullable Object value(Field field, Object value) {
    FieldType type = field.type();
    if (type instanceof FieldType.Struct struct && value instanceof Map<?, ?> members) {
      return row(struct.fields(), members);
    }
    if (type instanceof FieldType.ListOf list && value instanceof List<?> items) {
      return items.stream().map(item -> item == null ? null : value(list.element(), item)).toList();
    }
    if (!(value instanceof String text)) {
      return value;
    }
    if (type instanceof FieldType.Primitive primitive) {
      return switch (primitive) {
        case STRING, JSON, BINARY -> text;
        case BOOLEAN ->
            text.isBlank()
                ? null
                : text.strip()
                    .replaceFirst("(?i)^y(es)?$", "true")
                    .replaceFirst("(?i)^no?$", "false");
        case INT, LONG, FLOAT, DOUBLE -> text.isBlank() ? null : numbers.plain(field.path(), text);
        case DATE, TIMESTAMP -> text.isBlank() ? null : dates.iso(field.path(), text);
      };
    }
    return type instanceof FieldType.Decimal
        ? (text.isBlank() ? null : numbers.plain(field.path(), text))
        : text;
  }
}
