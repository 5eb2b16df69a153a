package dev.lethe.sink;

import dev.lethe.change.ChangeColumns;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Refusal;
import dev.lethe.record.AvroCells;
import dev.lethe.record.Conversions;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RowEraser;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.StandIns;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Unowned;
import dev.lethe.subject.Verdict;
import dev.lethe.suppression.SuppressionIndex;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Gives a masked row of an erased person its table's erasure strategy. */
public final class ErasedRowFilter {
  private final StreamedTable table;
  private final SuppressionIndex index;
  private final SubjectMatcher wanted;
  private final RowJudge judge;
  private final RowEraser eraser;
  private final List<FieldPath> paths;
  private final @Nullable FieldPath agePath;
  private final List<Field> unowned;
  private final boolean applies;
  private final SuppressionPrecheck precheck;

  public ErasedRowFilter(StreamedTable table, SuppressionIndex index, SubjectMatcher wanted) {
    TableScope scope = table.scope();
    List<KeyColumn> columns =
        scope.keyColumns().stream().filter(key -> key.obstacle().isEmpty()).toList();
    this.table = table;
    this.index = index;
    this.wanted = wanted;
    this.judge =
        new RowJudge(scope, columns, scope.textColumns(), new IdentifierForms(table.deployment()));
    this.precheck = new SuppressionPrecheck(table, index, judge);
    this.eraser = new RowEraser(scope.contract());
    this.paths = judge.paths();
    this.unowned = scope.unownedFields();
    Optional<Field> age = table.contract().ageColumn().flatMap(table.contract()::field);
    this.agePath = age.map(Field::steps).orElse(null);
    this.applies =
        !scope.subjectTypes().isEmpty()
            && scope.contract().erasure() != ErasureStrategy.NOT_APPLICABLE;
  }

  /** True only for a record, masked under our contract, that {@link #filter} would not change. */
  public boolean isClear(byte[] masked) {
    return !applies || index.isEmpty() || precheck.isClear(precheck.keys(masked));
  }

  boolean isClear(AvroCells masked) {
    return !applies || index.isEmpty() || precheck.isClear(masked);
  }

  /** The change as it may be written; empty where nothing may be. */
  public Optional<Change> filter(Change change) {
    return filter(change, table.suppressed);
  }

  /** For a batch that may be filtered again, and is counted only once it has landed. */
  Optional<Change> filter(Change change, LongAdder suppressed) {
    // A delete can bring nobody back.
    if (change.deleted()) {
      return Optional.of(change);
    }
    Optional<Map<String, @Nullable Object>> row =
        filter(change.row(), change.producedAt(), suppressed);
    RowKey key = table.key();
    if (row.isPresent() && key.of(row.get()).equals(key.of(change.row()))) {
      return Optional.of(new Change(row.get(), change.producedAt(), change.deleted()));
    }
    // The record replaces whichever row has its key, so that row goes: unless the key names the
    // person, or an ordering column might have said that the row is newer.
    return !table.isKeyed()
            || key.isSensitive()
            || (table.contract().orderColumn().isPresent() && !table.isChangeData())
        ? Optional.empty()
        : Optional.of(new Change(key.alone(change.row()), change.producedAt(), true));
  }

  private Optional<Map<String, @Nullable Object>> filter(
      Map<String, @Nullable Object> row, @Nullable Instant producedAt, LongAdder suppressed) {
    if (!applies || index.isEmpty()) {
      return Optional.of(row);
    }
    List<@Nullable Object> cells = cells(row);
    Verdict verdict = judge.judgeArrival(cells, producedAt, wantedIn(row));
    if (verdict == null
        || (wanted instanceof SuppressionExemptions exempt && exempt.isHeld(judge, cells))) {
      return Optional.of(row);
    }
    requireOwners(row, verdict);
    Optional<Map<String, @Nullable Object>> erased = eraser.erase(row, verdict);
    if (!erased.equals(Optional.of(row))) {
      suppressed.increment();
    }
    erased
        .filter(kept -> kept.get(ChangeColumns.MISSING) != null)
        .ifPresent(kept -> settleMissing(kept, verdict, producedAt));
    return erased;
  }

  private void requireOwners(Map<String, @Nullable Object> row, Verdict verdict) {
    for (Field field : unowned) {
      if (verdict.erase().stream().anyMatch(erased -> erased.contains(field))
          && !field
              .steps()
              .valuesIn(row)
              .allMatch(value -> StandIns.isSurelyEmptied(value, false))) {
        throw new Refusal(
            "A record names an erased person, and its table waits. "
                + Unowned.advice(table.scope(), unowned));
      }
    }
  }

  /**
   * A record that is sent again gets a new timestamp, and one in a file has none. So for a link
   * that has expired, the record's own age counts too.
   */
  private SubjectMatcher wantedIn(Map<String, @Nullable Object> row) {
    Object age = agePath == null || !index.hasExpiredLinks() ? null : agePath.valueIn(row);
    if (age == null
        || !(Conversions.convert(age, FieldType.Primitive.TIMESTAMP).orElse(null)
            instanceof Instant made)) {
      return wanted;
    }
    return wanted.and(
        (term, producedAt) -> index.hasExpired(term) ? wanted.owners(term, made) : List.of());
  }

  private List<@Nullable Object> cells(Map<String, @Nullable Object> row) {
    List<@Nullable Object> cells = new ArrayList<>(paths.size());
    paths.forEach(path -> cells.add(path.valueIn(row)));
    return cells;
  }

  /**
   * A value that the source has left out is taken from the stored row, which may still have it. The
   * row is then filtered again, but that helps only if it can still be told whose it is.
   */
  private void settleMissing(
      Map<String, @Nullable Object> erased, Verdict verdict, @Nullable Instant producedAt) {
    Verdict again = judge.judge(cells(erased), producedAt, wantedIn(erased));
    if (again == null || !again.erase().containsAll(verdict.erase())) {
      List<String> missing = new ArrayList<>(ChangeColumns.missing(erased));
      verdict.erase().forEach(field -> missing.removeIf(field.steps().first()::equals));
      ChangeColumns.setMissing(erased, missing);
    }
  }
}
