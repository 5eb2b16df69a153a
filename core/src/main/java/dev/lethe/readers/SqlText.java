package dev.lethe.readers;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Location;
import dev.lethe.json.Json;
import dev.lethe.text.Backticks;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** Users' text as SQL that Spark and Databricks read as just that text. */
final class SqlText {
  private SqlText() {}

  static String name(String text, Location at) {
    // Spark fills in ${...} before it parses, also within backticks.
    if (text.contains("${") || text.chars().anyMatch(Character::isISOControl)) {
      throw at.mistake(
          "a name or a path with ${ or a control character cannot be written in SQL. Rename it.");
    }
    return Backticks.around(text);
  }

  static String name(Field field) {
    return name(field.name(), field.location());
  }

  static String name(List<String> parts, Location at) {
    return parts.stream().map(part -> name(part, at)).collect(joining("."));
  }

  static String literal(String text) {
    return text.chars()
        .mapToObj(
            next ->
                next == '$' || next == ';' || Character.isISOControl(next)
                    ? String.format(Locale.ROOT, "\\u%04x", next)
                    : (next == '\'' || next == '\\' ? "\\" : "") + (char) next)
        .collect(joining("", "'", "'"));
  }

  /**
   * A name that every catalog takes for a view or a function. Other words never get the same one.
   */
  static String plainName(List<String> words) {
    String joined = String.join("__", words);
    return words.stream().allMatch(word -> word.matches("[a-z0-9]+(_[a-z0-9]+)*"))
            && joined.length() <= 120
        ? joined
        : StringUtils.left(joined.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_"), 100)
            + "___"
            + Hmac.sha256(Json.write(words)).substring(0, 8);
  }

  /** Of a field as it is stored. */
  static String type(Field field) {
    FieldType type = field.type();
    if (type instanceof FieldType.Struct struct && !struct.fields().isEmpty()) {
      return struct.fields().stream()
          .map(member -> name(member) + ": " + type(member))
          .collect(joining(", ", "STRUCT<", ">"));
    }
    if (type instanceof FieldType.ListOf list) {
      return "ARRAY<" + type(list.element()) + ">";
    }
    if (type instanceof FieldType.MapOf map) {
      return "MAP<STRING, " + type(map.value()) + ">";
    }
    if (type instanceof FieldType.Decimal decimal) {
      return "DECIMAL(" + decimal.precision() + ", " + decimal.scale() + ")";
    }
    if (type instanceof FieldType.Primitive primitive) {
      return primitive == FieldType.Primitive.LONG ? "BIGINT" : primitive.name();
    }
    throw field.mistake(
        "a mask needs the whole type of '"
            + field.path()
            + "'. Declare its members, or a type that Lethe knows.");
  }
}
