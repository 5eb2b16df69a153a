package dev.lethe.subject;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.json.Json;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.Conversions;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges and erases a contract's records as a copy holds them: as maps and lists, with names in any
 * spelling, nested or flattened, and with values of any type. A key ends with the record's age.
 */
public final class RawRecords implements KeyJudge {
  private static final Pattern NO_PART_OF_A_NAME = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final String TIME_OF_OUR_SINK = "_lethe_ingested_at";
  private static final int MOST_NAMES = 10_000;

  private final TableScope scope;
  private final RowJudge judge;
  private final Map<Field, List<String>> paths = new HashMap<>();
  private final List<Field> keyFields;
  private final List<Field> erasable;
  private final List<String> agePath;
  private final Set<String> declared;
  private final Map<String, String> folded = new ConcurrentHashMap<>();

  public RawRecords(TableScope scope, IdentifierForms terms) {
    List<KeyColumn> keys =
        scope.keyColumns().stream().filter(key -> key.obstacle().isEmpty()).toList();
    this.scope = scope;
    this.judge = new RowJudge(scope, keys, scope.textColumns(), terms);
    this.keyFields =
        Stream.concat(keys.stream().map(KeyColumn::field), scope.textColumns().stream()).toList();
    this.erasable =
        scope.subjectTypes().stream()
            .flatMap(type -> scope.erasableBy(type).stream())
            .distinct()
            .toList();
    scope.contract().allFields().forEach(field -> paths.put(field, plain(field.steps().steps())));
    this.agePath =
        plain(List.of(scope.contract().ageColumn().orElse(TIME_OF_OUR_SINK).split("\\.")));
    this.declared =
        Stream.concat(paths.values().stream(), Stream.of(agePath))
            .map(steps -> String.join("", steps))
            .collect(toSet());
  }

  /**
   * A name without its letter case and punctuation, so that "Customer ID" is customer_id. But _id
   * is not id.
   */
  public static String plain(String name) {
    return (name.startsWith("_") ? "_" : "")
        + NO_PART_OF_A_NAME.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  private static List<String> plain(List<String> steps) {
    return steps.stream().map(RawRecords::plain).toList();
  }

  // The names in a map can be data, and then have no end.
  private String plainOnce(Object name) {
    String known = folded.get(name);
    if (known == null) {
      known = plain(name.toString());
      if (folded.size() < MOST_NAMES) {
        folded.put(name.toString(), known);
      }
    }
    return known;
  }

  @Override
  public TableScope scope() {
    return scope;
  }

  @Override
  public @Nullable Verdict verdict(List<@Nullable Object> key, SubjectMatcher wanted) {
    return judge.judge(key, (Instant) key.get(key.size() - 1), wanted);
  }

  @Override
  public boolean names(List<@Nullable Object> key, SubjectMatcher people) {
    return judge.names(key, people);
  }

  /** The contract's records in a value: itself, or those inside an envelope or a list. */
  public List<Map<?, ?>> recordsIn(@Nullable Object value) {
    if (value instanceof Map<?, ?> map
        && scope.keyColumns().stream()
            .anyMatch(key -> key.tellsPeopleApart() && has(map, key.field()))) {
      // An envelope may repeat the key beside the record.
      List<Map<?, ?>> records = new ArrayList<>(List.of(map));
      map.forEach(
          (name, member) -> {
            if (member != null && Values.isNested(member) && !declares(name.toString())) {
              records.addAll(recordsIn(member));
            }
          });
      return records;
    }
    Collection<?> inside =
        value instanceof Map<?, ?> map
            ? map.values()
            : value instanceof List<?> list ? list : List.of();
    List<Map<?, ?>> nested = inside.stream().flatMap(item -> recordsIn(item).stream()).toList();
    // A record that is nobody's may still mention someone.
    return nested.isEmpty()
            && value instanceof Map<?, ?> map
            && keyFields.stream().anyMatch(field -> has(map, field))
        ? List.of(map)
        : nested;
  }

  /** The time in the contract's age column. Empty if the record has none there, in ISO 8601. */
  public Optional<Instant> age(Map<?, ?> record) {
    return at(record, agePath).stream()
        .filter(Objects::nonNull)
        .flatMap(time -> Conversions.convert(time, FieldType.Primitive.TIMESTAMP).stream())
        .map(Instant.class::cast)
        .findFirst();
  }

  public List<Field> erasable() {
    return erasable;
  }

  /** Whether a record has a place for a field, with a value or without. */
  public boolean has(Map<?, ?> record, Field field) {
    return !at(record, steps(field)).isEmpty();
  }

  /** Whether a name at the top of a record is a field's, or a flattened part of one. */
  public boolean declares(String name) {
    return declared.contains(plainOnce(name));
  }

  public List<@Nullable Object> key(Map<?, ?> record, @Nullable Instant age) {
    List<@Nullable Object> key = new ArrayList<>(keyFields.size() + 1);
    keyFields.forEach(field -> key.add(value(record, field)));
    key.add(age);
    return key;
  }

  /** The first value of a field that is no list or map. */
  public @Nullable Object value(Map<?, ?> record, Field field) {
    return at(record, steps(field)).stream()
        .filter(value -> value != null && !Values.isNested(value))
        .findFirst()
        .map(LookAlike::unwrap)
        .orElse(null);
  }

  /** The erasable fields that still hold something in a record. */
  public Set<Field> holding(Map<?, ?> record) {
    return erasable.stream()
        .filter(field -> !at(record, steps(field)).stream().allMatch(RawRecords::isEmptied))
        .collect(toSet());
  }

  private static boolean isEmptied(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map instanceof SortedMap
          ? map.isEmpty()
          : map.values().stream().allMatch(RawRecords::isEmptied);
    }
    return "".equals(value) || value instanceof LookAlike || StandIns.isSurelyEmptied(value, false);
  }

  /** Changes the record in place, and answers whether it did. A deletion empties it. */
  public boolean erase(Map<?, ?> record, Verdict verdict) {
    if (verdict.delete()) {
      empty(record);
      return true;
    }
    boolean[] changed = {false};
    BiConsumer<Field, UnaryOperator<@Nullable Object>> change =
        (field, next) ->
            visit(
                record,
                steps(field),
                old -> {
                  changed[0] |= !isEmptied(old);
                  return isEmptied(old) ? old : next.apply(old);
                });
    boolean marks =
        Set.of(ErasureStrategy.REDACT, ErasureStrategy.HASH).contains(scope.contract().erasure());
    Stream.concat(verdict.erase().stream(), verdict.unlink().keySet().stream())
        .forEach(
            field ->
                change.accept(
                    field, old -> marks && old instanceof String ? RecordShaper.REDACTED : null));
    verdict.newText().forEach((field, text) -> change.accept(field, old -> text));
    return changed[0];
  }

  /** Takes out all of a record's values, but for the other records that lie inside it. */
  @SuppressWarnings("unchecked") // A record's maps take any value.
  public void empty(Map<?, ?> record) {
    ((Map<Object, @Nullable Object>) record)
        .replaceAll(
            (name, value) ->
                declares(name.toString()) || recordsIn(value).isEmpty() ? null : value);
  }

  /** Puts the answer in place of each value of a field, nulls too. */
  public void replace(Map<?, ?> record, Field field, UnaryOperator<@Nullable Object> replacement) {
    visit(record, steps(field), replacement);
  }

  /** The values at a path, nulls too. */
  private List<@Nullable Object> at(Map<?, ?> record, List<String> steps) {
    List<@Nullable Object> values = new ArrayList<>(1);
    visit(
        record,
        steps,
        value -> {
          values.add(value);
          return value;
        });
    return values;
  }

  private List<String> steps(Field field) {
    return requireNonNull(paths.get(field));
  }

  /**
   * Puts the answer in place of each value at a path. An empty step is an item of a list or map.
   */
  @SuppressWarnings("unchecked") // A record's maps and lists take any value.
  private @Nullable Object visit(
      @Nullable Object node, List<String> steps, UnaryOperator<@Nullable Object> action) {
    if (steps.isEmpty()) {
      return action.apply(node);
    }
    List<String> rest = steps.subList(1, steps.size());
    if (node instanceof List<?> list) {
      for (ListIterator<@Nullable Object> items = ((List<@Nullable Object>) list).listIterator();
          items.hasNext(); ) {
        Object old = items.next();
        Object now = visit(old, steps.get(0).isEmpty() ? rest : steps, action);
        // A list that is only read need not allow changes.
        if (!Objects.equals(old, now)) {
          items.set(now);
        }
      }
    } else if (node instanceof Map<?, ?> map) {
      for (Map.Entry<?, @Nullable Object> entry : ((Map<?, @Nullable Object>) map).entrySet()) {
        int taken = steps.get(0).isEmpty() ? 1 : stepsIn(plainOnce(entry.getKey()), steps);
        if (taken > 0) {
          entry.setValue(visit(entry.getValue(), steps.subList(taken, steps.size()), action));
        }
      }
    } else if (node instanceof String text && (text.startsWith("{") || text.startsWith("["))) {
      return visitJson(text, steps, action);
    } else if (node != null) {
      return action.apply(node);
    }
    return node;
  }

  /** A nested value in one cell of text, as CSV has it. */
  private @Nullable Object visitJson(
      String text, List<String> steps, UnaryOperator<@Nullable Object> action) {
    try {
      Object inner = visit(JsonRecords.readValue(text), steps, action);
      return inner == null || inner.equals(JsonRecords.readValue(text)) ? text : Json.write(inner);
    } catch (Rejection notJson) {
      return action.apply(text);
    }
  }

  /** How many steps a name spells: two for address_street, where the path is address.street. */
  private static int stepsIn(String name, List<String> steps) {
    int at = 0;
    for (int step = 0; step < steps.size() && name.startsWith(steps.get(step), at); step++) {
      at += steps.get(step).length();
      if (at == name.length()) {
        return step + 1;
      }
    }
    return 0;
  }
}
