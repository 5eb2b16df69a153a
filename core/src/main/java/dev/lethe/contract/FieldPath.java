package dev.lethe.contract;

import dev.lethe.fault.Limits;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.text.Backticks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps to a nested field: names, {@link #ELEMENT} and {@link #VALUE}. */
public record FieldPath(List<String> steps) {
  public static final String ELEMENT = "[]";
  public static final String VALUE = "{}";

  /** Ends the name under which a contract declares a map's keys. No path steps through it. */
  static final String KEY = "{key}";

  private static final Pattern NAME =
      Pattern.compile("`((?:[^`]++|``)++)`|((?:[^.\\[{]++|\\[(?!])|\\{(?!}))++)");

  /** Reads a path as users write it. Backticks go around a name that has a dot in it. */
  public static FieldPath parse(String path, Location at) {
    List<String> steps = new ArrayList<>();
    Matcher name = NAME.matcher(path);
    int next = -1;
    do {
      if (!name.region(next + 1, path.length()).lookingAt() || name.group().isBlank()) {
        throw misspelt(at);
      }
      steps.add(name.group(1) == null ? name.group() : name.group(1).replace("``", "`"));
      if (isRepeat(steps.get(steps.size() - 1))) {
        throw misspelt(at);
      }
      for (next = name.end();
          path.startsWith(ELEMENT, next) || path.startsWith(VALUE, next);
          next += 2) {
        steps.add(path.substring(next, next + 2));
      }
    } while (path.startsWith(".", next));
    if (next < path.length()) {
      throw misspelt(at);
    }
    if (steps.size() > Limits.DEPTH) {
      throw at.mistake("the field is nested past the limit of 64 levels. Flatten it.");
    }
    return new FieldPath(List.copyOf(steps));
  }

  private static Mistake misspelt(Location at) {
    return at.mistake(
        "a field's name must look like email, address.street, contacts[].email or `a.b`.");
  }

  /** The path of a member, an element or a map's value, as {@link #parse} reads it. */
  public static String join(String parent, String step) {
    if (isRepeat(step)) {
      return parent + step;
    }
    boolean plain =
        Stream.of(".", ELEMENT, VALUE).noneMatch(step::contains) && !step.startsWith("`");
    return (parent.isEmpty() ? "" : parent + ".") + (plain ? step : Backticks.around(step));
  }

  static boolean isRepeat(String step) {
    return step.equals(ELEMENT) || step.equals(VALUE);
  }

  public String first() {
    return steps.get(0);
  }

  /** The name of the innermost member, which for an element or a map's value is its holder's. */
  public String lastName() {
    return steps.stream()
        .filter(step -> !isRepeat(step))
        .reduce((outer, inner) -> inner)
        .orElseThrow();
  }

  public FieldPath rest() {
    return new FieldPath(steps.subList(1, steps.size()));
  }

  /** This path in lower case, as rows read from a table have their names. */
  public FieldPath folded() {
    return new FieldPath(steps.stream().map(step -> step.toLowerCase(Locale.ROOT)).toList());
  }

  public boolean isEmpty() {
    return steps.isEmpty();
  }

  /** Whether a row can have several values here. */
  public boolean isRepeated() {
    return steps.stream().anyMatch(FieldPath::isRepeat);
  }

  /** The values at this path in a row of maps and lists, nulls left out. */
  public Stream<Object> valuesIn(@Nullable Object value) {
    if (value == null || isEmpty()) {
      return Stream.ofNullable(value);
    }
    if (value instanceof List<?> list) {
      return list.stream().flatMap(rest()::valuesIn);
    }
    if (value instanceof Map<?, ?> map) {
      return first().equals(VALUE)
          ? map.values().stream().flatMap(rest()::valuesIn)
          : rest().valuesIn(map.get(first()));
    }
    return Stream.of(value);
  }

  /** The one value at a path that does not repeat. */
  public @Nullable Object valueIn(Map<String, @Nullable Object> row) {
    return steps.size() == 1 ? row.get(first()) : valuesIn(row).findFirst().orElse(null);
  }

  /** A copy of a row, or of a part of one, with each value at this path replaced. */
  public @Nullable Object replaceIn(
      @Nullable Object value, Function<Object, @Nullable Object> replacement) {
    if (value == null) {
      return null;
    }
    if (!isEmpty() && value instanceof List<?> list) {
      return list.stream().map(item -> rest().replaceIn(item, replacement)).toList();
    }
    if (!isEmpty() && value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>(map);
      copy.replaceAll(
          (key, old) ->
              first().equals(VALUE) || first().equals(key)
                  ? rest().replaceIn(old, replacement)
                  : old);
      return copy;
    }
    return replacement.apply(value);
  }
}
