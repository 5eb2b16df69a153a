package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.partitioningBy;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.FieldPath;
import dev.lethe.digest.Hmac;
import dev.lethe.settings.Installed;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.Variants;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches all the text of one snapshot's files, at any depth, for people's identifiers. */
public final class TextSearch {
  /** The rows of one file in whose column a person was found. */
  public record Count(String column, boolean declared, SubjectRef subject, long rows) {}

  private record Spot(String column, SubjectRef subject) {}

  private final Snapshot snapshot;
  private final @Nullable TableScope scope;
  private final Identifiers identifiers;
  private final SubjectMatcher people;
  private final List<Column> plain;
  private final List<Column> others;
  private final String basis;

  /** {@code scope} is null for a table with no contract. */
  public TextSearch(
      Snapshot snapshot,
      @Nullable TableScope scope,
      Identifiers identifiers,
      SubjectMatcher people) {
    this.snapshot = snapshot;
    this.scope = scope;
    this.identifiers = identifiers;
    this.people = people;
    this.basis = Hmac.sha256(snapshot.schemaText());
    Map<Boolean, List<Column>> byPlainness =
        snapshot.schema().columns().stream()
            .filter(column -> hasText(column.type()))
            .collect(
                partitioningBy(
                    column ->
                        column.type() == ColumnType.Simple.STRING
                            && !snapshot.partitionColumns().contains(column.name())));
    this.plain = byPlainness.getOrDefault(true, List.of());
    this.others = byPlainness.getOrDefault(false, List.of());
  }

  private static boolean hasText(ColumnType type) {
    return type == ColumnType.Simple.STRING
        || type == ColumnType.Simple.BINARY
        || type == ColumnType.Simple.VARIANT
        || type instanceof ColumnType.MapOf
        || type.children().stream().anyMatch(child -> hasText(child.type()));
  }

  /** What a file's result depends on, beside the file and the people. */
  String basis() {
    return basis;
  }

  public List<Count> in(Split file) {
    Map<Spot, Long> rows = new HashMap<>();
    count(file, plain, KeyFilter.anyOf(plain.stream().map(this::probe).toList()), rows);
    count(file, others, KeyFilter.ALL_ROWS, rows);
    return rows.entrySet().stream()
        .map(
            spot ->
                new Count(
                    spot.getKey().column(),
                    isDeclared(spot.getKey().column()),
                    spot.getKey().subject(),
                    spot.getValue()))
        .toList();
  }

  private KeyFilter.Probe probe(Column column) {
    String path = FieldPath.join("", column.name());
    return new KeyFilter.Probe(
        column.folded(),
        (text, start, length) -> {
          List<Identifiers.Hit> hits = identifiers.find(text, start, length, null, people);
          return !hits.isEmpty() && spots(path, hits).findAny().isPresent();
        },
        false);
  }

  private void count(Split file, List<Column> columns, KeyFilter filter, Map<Spot, Long> rows) {
    if (columns.isEmpty()) {
      return;
    }
    snapshot.readRows(
        file,
        columns.stream().map(Column::name).toList(),
        filter,
        (row, number) -> {
          Set<Spot> spots = new HashSet<>();
          for (Column column : columns) {
            walk(FieldPath.join("", column.name()), column.type(), row.get(column.folded()), spots);
          }
          spots.forEach(spot -> rows.merge(spot, 1L, Long::sum));
        });
  }

  private void walk(String path, ColumnType type, @Nullable Object value, Set<Spot> spots) {
    if (value instanceof String || value instanceof byte[]) {
      byte[] text = value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
      spots(path, identifiers.find(text, 0, text.length, null, people)).forEach(spots::add);
    } else if (value instanceof Map<?, ?> members && type instanceof ColumnType.Struct struct) {
      struct
          .children()
          .forEach(
              member ->
                  walk(
                      FieldPath.join(path, member.name()),
                      member.type(),
                      members.get(member.folded()),
                      spots));
    } else if (value instanceof Map<?, ?> entries && type instanceof ColumnType.MapOf map) {
      entries.forEach(
          (key, item) -> {
            walk(path, map.key(), key, spots);
            walk(path + FieldPath.VALUE, map.value(), item, spots);
          });
    } else if (value instanceof List<?> items && type instanceof ColumnType.ListOf array) {
      items.forEach(item -> walk(path + FieldPath.ELEMENT, array.element(), item, spots));
    } else if (value instanceof Map<?, ?> variant
        && variant.get("value") instanceof byte[] bytes
        && variant.get("metadata") instanceof byte[] names) {
      walk(path, ColumnType.Simple.STRING, Installed.one(Variants.class).json(bytes, names), spots);
    }
  }

  private Stream<Spot> spots(String path, List<Identifiers.Hit> hits) {
    return hits.stream()
        .filter(hit -> !isExpected(path, hit.key()))
        .flatMap(hit -> hit.owners().stream())
        .map(subject -> new Spot(path, subject));
  }

  /**
   * Ids stay, and a row with an id belongs to that id, whoever's address it has. Mentions are
   * verified.
   */
  private boolean isExpected(String path, KeyColumn as) {
    return scope != null
        && (scope.keyColumns().stream()
                .anyMatch(
                    key ->
                        key.field().isCalled(path)
                            && scope.isSamePerson(key.type(), as.type())
                            && (key.isId() || scope.hasRowsOf(as.type())))
            || scope.mentions(as.type()).stream().anyMatch(field -> field.isCalled(path))
            || (as.isId()
                && scope.payload().isPresent()
                && scope.textColumns().get(0).isCalled(path)));
  }

  private boolean isDeclared(String path) {
    String folded = path.toLowerCase(Locale.ROOT);
    return scope != null
        && (scope.contract().erasure() == ErasureStrategy.DELETE
            || Stream.concat(
                    scope.contract().personalFields().stream(), scope.textColumns().stream())
                .map(field -> field.path().toLowerCase(Locale.ROOT))
                .anyMatch(field -> folded.matches(Pattern.quote(field) + "([.\\[{].*)?")));
  }
}
