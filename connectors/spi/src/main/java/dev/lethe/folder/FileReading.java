package dev.lethe.folder;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.TableScope;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the records of one file, which also tells whether finding nobody there can be
 * believed.
 */
public final class FileReading implements RecordEditor {
  private static final int MOST_NAMES = 50;

  /** What to do with one of the contract's records. */
  public interface Action {
    /** It changes the record in place, and {@link RawRecords#empty empties} one that it deletes. */
    Change on(Map<?, ?> record);
  }

  /** What an action did. */
  public enum Change {
    NONE,
    CHANGED,
    DELETED
  }

  private final RawRecords raw;
  private final Action action;
  private final Set<String> undeclared = new TreeSet<>();
  private final Set<Field> absent;
  private @Nullable String problem;
  private long records;
  private boolean hasValues;

  public FileReading(RawRecords raw, Action action) {
    this.raw = raw;
    this.action = action;
    this.absent =
        Stream.concat(
                raw.erasable().stream(), raw.scope().keyColumns().stream().map(KeyColumn::field))
            .collect(Collectors.toCollection(HashSet::new));
  }

  @Override
  public Edit edit(Object value) {
    hasValues |= !List.of().equals(value);
    List<Map<?, ?>> found = raw.recordsIn(value);
    if (found.isEmpty() && value instanceof Map<?, ?> nobodys) {
      found = List.of(nobodys);
    }
    Set<Change> changes = EnumSet.noneOf(Change.class);
    for (Map<?, ?> record : found) {
      records++;
      absent.removeIf(field -> raw.has(record, field));
      record.forEach(
          (name, member) -> {
            if (undeclared.size() < MOST_NAMES
                && !name.toString().startsWith("_")
                && !raw.declares(name.toString())
                && raw.recordsIn(member).isEmpty()) {
              undeclared.add(name.toString());
            }
          });
      changes.add(action.on(record));
    }
    return changes.equals(Set.of(Change.DELETED))
        ? Edit.DELETE
        : changes.stream().allMatch(Change.NONE::equals) ? Edit.KEEP : Edit.CHANGE;
  }

  @Override
  public void problem(String why) {
    problem = requireNonNullElse(problem, why);
  }

  @Override
  public boolean isKnownName(String name) {
    return !RawRecords.plain(name).isEmpty() && raw.declares(name);
  }

  public long records() {
    return records;
  }

  /** The names that the contract does not know. One that could be a value is not repeated. */
  public List<String> undeclared() {
    return undeclared.stream()
        .map(String::strip)
        .map(name -> name.matches("(?!.*\\d{4})[\\p{L}][\\p{L}\\d _.-]{0,63}") ? name : "(another)")
        .distinct()
        .toList();
  }

  /** Why somebody's record could have gone unseen, if that is so. */
  public Optional<String> blindSpot() {
    TableScope scope = raw.scope();
    for (SubjectType type : scope.subjectTypes()) {
      List<KeyColumn> keys = scope.keys(type);
      List<KeyColumn> deciding =
          keys.stream().anyMatch(KeyColumn::isId)
              ? keys.stream().filter(KeyColumn::isId).toList()
              : keys;
      boolean lacksKey =
          hasValues && scope.hasRowsOf(type) && deciding.stream().allMatch(this::lacks);
      boolean nothingElseTells =
          keys.stream().allMatch(this::lacks)
              && (records == 0 || !absent.containsAll(scope.erasableBy(type)));
      if (lacksKey && (nothingElseTells || !undeclared.isEmpty())) {
        problem(
            "It has no "
                + deciding.stream().map(KeyColumn::path).collect(joining(" or "))
                + ", so nothing tells whose its records are. Give it the contract's names, or move"
                + " it away.");
      }
    }
    return Optional.ofNullable(problem);
  }

  private boolean lacks(KeyColumn key) {
    return !Collections.disjoint(key.parts(), absent);
  }

  /** Why an erased record could still have its values, under other names. */
  public Optional<String> mismatch() {
    List<String> lacking =
        raw.erasable().stream().filter(absent::contains).map(Field::path).toList();
    return lacking.isEmpty() || undeclared.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "It lacks "
                + String.join(", ", lacking)
                + " and has "
                + String.join(", ", undeclared())
                + ", which the contract does not declare and which may hold the same values."
                + " Declare those.");
  }
}
