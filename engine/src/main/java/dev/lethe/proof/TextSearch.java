package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.FieldPath;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.FlatFile;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.spark.Variants;
import dev.lethe.digest.Hmac;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.VariantType;
import java.util.ArrayList;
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
  private final List<StructField> columns;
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
    this.basis = Hmac.sha256(snapshot.getSchema().toJson());
    this.columns =
        snapshot.getSchema().fields().stream()
            .filter(column -> hasText(column.getDataType()))
            .toList();
  }

  private static boolean hasText(DataType type) {
    return type instanceof StringType
        || type instanceof BinaryType
        || type instanceof VariantType
        || type instanceof MapType
        || DeltaTypes.children(type).stream().anyMatch(child -> hasText(child.getDataType()));
  }

  /** What a file's result depends on, beside the file and the people. */
  String basis() {
    return basis;
  }

  public List<Count> in(TableScan.DataFile file) {
    return in(file, FlatFile.suits(snapshot, file));
  }

  /**
   * With {@code flat}, plain columns are read where they lie in the pages. The result is the same.
   */
  public List<Count> in(TableScan.DataFile file, boolean flat) {
    Map<Spot, Long> rows = new HashMap<>();
    List<StructField> rest = new ArrayList<>(columns);
    if (flat && !columns.isEmpty()) {
      try (FlatFile pages = FlatFile.open(snapshot, file)) {
        rest.removeIf(
            column -> column.getDataType() instanceof StringType && inPages(pages, column, rows));
      }
    }
    if (!rest.isEmpty()) {
      new TableScan(snapshot, rest.stream().map(StructField::getName).toList())
          .read(
              file,
              row -> {
                Set<Spot> spots = new HashSet<>();
                rest.forEach(
                    column ->
                        walk(
                            FieldPath.join("", column.getName()),
                            column.getDataType(),
                            row.get(folded(column)),
                            spots));
                spots.forEach(spot -> rows.merge(spot, 1L, Long::sum));
              });
    }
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

  private boolean inPages(FlatFile pages, StructField column, Map<Spot, Long> rows) {
    List<String> name = List.of(folded(column));
    if (!pages.reads(name)) {
      return false;
    }
    String path = FieldPath.join("", column.getName());
    pages.visitUnlessNoneCanPass(
        name.get(0),
        (text, start, length) -> !identifiers.find(text, start, length, null, people).isEmpty(),
        false,
        (row, text, start, length) -> {
          List<Identifiers.Hit> hits =
              text == null ? List.of() : identifiers.find(text, start, length, null, people);
          if (!hits.isEmpty()) {
            spots(path, hits).distinct().forEach(spot -> rows.merge(spot, 1L, Long::sum));
          }
        });
    return true;
  }

  private void walk(String path, DataType type, @Nullable Object value, Set<Spot> spots) {
    if (value instanceof String || value instanceof byte[]) {
      byte[] text = value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
      spots(path, identifiers.find(text, 0, text.length, null, people)).forEach(spots::add);
    } else if (value instanceof Map<?, ?> members && type instanceof StructType struct) {
      struct
          .fields()
          .forEach(
              member ->
                  walk(
                      FieldPath.join(path, member.getName()),
                      member.getDataType(),
                      members.get(folded(member)),
                      spots));
    } else if (value instanceof Map<?, ?> entries && type instanceof MapType map) {
      entries.forEach(
          (key, item) -> {
            walk(path, map.getKeyType(), key, spots);
            walk(path + FieldPath.VALUE, map.getValueType(), item, spots);
          });
    } else if (value instanceof List<?> items && type instanceof ArrayType array) {
      items.forEach(item -> walk(path + FieldPath.ELEMENT, array.getElementType(), item, spots));
    } else if (value instanceof Map<?, ?> variant
        && variant.get("value") instanceof byte[] bytes
        && variant.get("metadata") instanceof byte[] names) {
      walk(path, StringType.STRING, Variants.json(bytes, names), spots);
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

  private static String folded(StructField column) {
    return column.getName().toLowerCase(Locale.ROOT);
  }
}
