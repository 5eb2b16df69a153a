package dev.lethe.search;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.ledger.Reason;
import dev.lethe.record.Conversions;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.KeyJudge;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.TableMarks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A contract laid over the columns that its table really has. */
public final class TableLayout implements KeyJudge {

  private final TableScope scope;
  private final Snapshot snapshot;
  private final Schema schema;
  private final RowJudge judge;
  private final List<FieldPath> keyPaths = new ArrayList<>();
  private final List<Field> erasable;
  private final Set<Field> neverNull;
  private final Set<Field> neverNullOrChecked;
  private final boolean hasAge;

  /** With {@code byAge}, a row's age is a part of its key, so that lifts can spare new rows. */
  public TableLayout(TableScope scope, IdentifierForms terms, Snapshot snapshot, boolean byAge) {
    this.scope = scope;
    this.snapshot = snapshot;
    this.schema = snapshot.schema();
    List<KeyColumn> usable =
        scope.keyColumns().stream().filter(key -> obstacle(key).isEmpty()).toList();
    this.judge =
        new RowJudge(
            scope, usable, scope.textColumns().stream().filter(this::isText).toList(), terms);
    judge.paths().forEach(path -> keyPaths.add(path.folded()));
    Optional<FieldPath> age =
        byAge
            ? agePath(TableMarks.of(snapshot).filter(TableMarks::streamed).isPresent())
            : Optional.empty();
    age.ifPresent(keyPaths::add);
    this.hasAge = age.isPresent();
    this.erasable =
        scope.subjectTypes().stream()
            .flatMap(type -> scope.erasableBy(type).stream())
            .distinct()
            .filter(this::has)
            .toList();
    this.neverNull =
        erasable.stream()
            .filter(
                field ->
                    scope.contract().forbidsNull(field) || !column(field).orElseThrow().nullable())
            .collect(toSet());
    String checks = String.join(" ", snapshot.constraints().values()).toLowerCase(Locale.ROOT);
    this.neverNullOrChecked =
        erasable.stream()
            .filter(
                field ->
                    neverNull.contains(field) || checks.contains(field.steps().folded().first()))
            .collect(toSet());
  }

  @Override
  public TableScope scope() {
    return scope;
  }

  /** The columns whose values pick a row, in the order of {@link Match#key}. */
  public List<FieldPath> keyPaths() {
    return keyPaths;
  }

  /** The fields that need a stand-in; with {@code checked}, also those in a CHECK constraint. */
  public Set<Field> neverNull(boolean checked) {
    return checked ? neverNullOrChecked : neverNull;
  }

  @Override
  public @Nullable Verdict verdict(List<@Nullable Object> key, SubjectMatcher wanted) {
    Object age = hasAge ? key.get(key.size() - 1) : null;
    Instant time =
        age == null
            ? null
            : (Instant) Conversions.convert(age, FieldType.Primitive.TIMESTAMP).orElse(null);
    return judge.judge(key, time, wanted);
  }

  @Override
  public boolean names(List<@Nullable Object> key, SubjectMatcher people) {
    return judge.names(key, people);
  }

  /** The key columns that the table has, in a form that can be searched. */
  public List<KeyColumn> usableColumns() {
    return judge.columns();
  }

  /** The wanted people whose id or link the row goes by. A mention does not make it theirs. */
  public Set<SubjectRef> owners(Map<String, @Nullable Object> row, SubjectMatcher wanted) {
    return judge.owners(key(row), wanted);
  }

  /** Those whose record a row has as JSON, and by whose id it cannot be found once it is erased. */
  public Set<SubjectRef> lostInPayload(Map<String, @Nullable Object> row, SubjectMatcher wanted) {
    Verdict verdict =
        scope.payload().isPresent() && names(key(row), wanted) ? verdict(key(row), wanted) : null;
    return verdict == null ? Set.of() : Sets.difference(verdict.subjects(), verdict.stillFound());
  }

  /** The row as an erasure of these people would leave it; nothing if it would be deleted. */
  public Map<String, @Nullable Object> erased(
      Map<String, @Nullable Object> row, SubjectMatcher wanted) {
    Verdict verdict = verdict(key(row), wanted);
    if (verdict == null || scope.contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
      return row;
    }
    Map<String, @Nullable Object> left = new HashMap<>(verdict.delete() ? Map.of() : row);
    for (Field field :
        Iterables.concat(verdict.erase(), verdict.unlink().keySet(), verdict.newText().keySet())) {
      FieldPath path = field.steps().folded();
      left.computeIfPresent(
          path.first(),
          (name, value) -> path.rest().replaceIn(value, old -> verdict.newText().get(field)));
    }
    return left;
  }

  RowJudge judge() {
    return judge;
  }

  private boolean isText(Field field) {
    return column(field).filter(column -> column.type() == ColumnType.Simple.STRING).isPresent();
  }

  List<Field> erasable() {
    return erasable;
  }

  List<@Nullable Object> key(Map<String, @Nullable Object> row) {
    List<@Nullable Object> key = new ArrayList<>(keyPaths.size());
    keyPaths.forEach(path -> key.add(path.valueIn(row)));
    return key;
  }

  /** The erasable fields that still hold something in a row. */
  Set<Field> holding(Map<String, @Nullable Object> row) {
    return fieldsWith(
        row,
        (field, value) ->
            (value instanceof String text && !StandIns.isErased(text))
                ? !isCutStandIn(field, text)
                : !StandIns.isEmptied(value, neverNullOrChecked.contains(field)));
  }

  /** The same, and those whose value could be a stand-in as well as the person's own. */
  Set<Field> mayHold(Map<String, @Nullable Object> row) {
    return fieldsWith(
        row, (field, value) -> !StandIns.isSurelyEmptied(value, neverNull.contains(field)));
  }

  private Set<Field> fieldsWith(
      Map<String, @Nullable Object> row, BiPredicate<Field, Object> test) {
    return erasable.stream()
        .filter(
            field ->
                field.steps().folded().valuesIn(row).anyMatch(value -> test.test(field, value)))
        .collect(toSet());
  }

  // A stand-in is short only where it fills its column, or lies in a list that declares a length.
  private boolean isCutStandIn(Field field, String text) {
    FieldPath path = field.steps();
    List<String> outer =
        path.steps().stream()
            .takeWhile(step -> !step.equals(FieldPath.ELEMENT) && !step.equals(FieldPath.VALUE))
            .toList();
    return (StandIns.PREFIX.startsWith(text) || StandIns.mayBeErased(text))
        && snapshot
            .sizedType(new FieldPath(outer))
            .filter(declared -> declared.contains("char(" + text.length() + ")"))
            .isPresent();
  }

  boolean has(Field field) {
    return column(field).isPresent();
  }

  Optional<String> obstacle(KeyColumn key) {
    return key.parts().stream()
        .flatMap(part -> obstacle(part).stream())
        .findFirst()
        .or(key::obstacle);
  }

  private Optional<String> obstacle(Field part) {
    Optional<ColumnType> type = column(part).map(Column::type);
    String column = "The column " + part.path();
    if (type.isEmpty()) {
      return Optional.of(
          column
              + " is in the contract and not in the table. Mend the contract"
              + (schema.names().stream().anyMatch(part.path()::equalsIgnoreCase)
                  ? ": a name with a dot goes in backticks."
                  : "."));
    }
    if (type.get() == ColumnType.Simple.BINARY
        || type.get() == ColumnType.Simple.VARIANT
        || !type.get().children().isEmpty()) {
      return Optional.of(column + " is binary or nested in the table, so Lethe cannot search it.");
    }
    return Optional.empty();
  }

  /** A declared column that is absent may have been renamed, if the table has undeclared ones. */
  Optional<Obstacle> mismatch(SubjectType type) {
    for (Field text : scope.textColumns()) {
      if (!isText(text) && (has(text) || mayBeRenamed(text) || scope.payload().isPresent())) {
        return Optional.of(
            new Obstacle(
                Reason.CONTRACT_MISMATCH,
                "The table has no column of text called "
                    + text.path()
                    + ". Mend 'mentions' or 'json_column' in the settings."));
      }
    }
    List<Field> absent = scope.erasableBy(type).stream().filter(field -> !has(field)).toList();
    if (absent.stream().noneMatch(this::mayBeRenamed)) {
      return Optional.empty();
    }
    return Optional.of(
        new Obstacle(
            Reason.CONTRACT_MISMATCH,
            "The table lacks "
                + absent.stream().map(Field::path).collect(joining(", "))
                + " and has columns that its contract does not declare, which may hold the same"
                + " values. Bring the contract in line with the table."));
  }

  boolean mayBeRenamed(Field absent) {
    return schema.has(new FieldPath(List.of(absent.steps().first())))
        || schema.names().stream()
            .anyMatch(name -> !name.startsWith("_") && scope.contract().field(name).isEmpty());
  }

  private Optional<Column> column(Field field) {
    return schema.find(field.steps());
  }

  private Optional<FieldPath> agePath(boolean streamed) {
    // Where our sink writes, its own time comes first: the contract's column may be backdated.
    Stream<String> first =
        streamed ? Stream.of(Schema.INGESTED_AT) : scope.contract().ageColumn().stream();
    return Stream.concat(first, Stream.of("_lakelogic_processed_at", Schema.INGESTED_AT))
        .map(name -> new FieldPath(List.of(name)).folded())
        .filter(schema::has)
        .findFirst();
  }
}
