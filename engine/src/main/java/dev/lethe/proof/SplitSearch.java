package dev.lethe.proof;

import com.google.common.collect.Lists;
import dev.lethe.profile.Records;
import dev.lethe.search.FileSearch;
import dev.lethe.search.TableLayout;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Searches the files of one snapshot. Each column is probed as bytes, and only a row that may have
 * something is read whole. What the contract erases counts as gone, so a plan sees what an apply
 * will.
 */
public final class SplitSearch {
  /** In so many rows. */
  public record Count(Sighting sighting, long rows) {}

  private final Snapshot snapshot;
  private final Sought sought;
  private final boolean asErased;
  private final RecordSearch records;
  private final List<TableLayout> layouts = new ArrayList<>();
  private final @Nullable FileSearch ownRows;
  private final List<KeyFilter.Probe> probes = new ArrayList<>();
  private final List<Column> nested = new ArrayList<>();

  /** {@code scope} is null for a table with no contract. */
  public SplitSearch(Snapshot snapshot, @Nullable TableScope scope, Sought sought) {
    this(snapshot, scope, sought, true);
  }

  /** Without {@code asErased}, what the contract erases counts as any other value does. */
  public SplitSearch(
      Snapshot snapshot, @Nullable TableScope scope, Sought sought, boolean asErased) {
    this.asErased = asErased;
    this.snapshot = snapshot;
    this.sought = sought;
    this.records = new RecordSearch(sought, scope, snapshot);
    sought
        .governing(scope)
        .forEach(one -> layouts.add(new TableLayout(one, sought.terms, snapshot, false)));
    // A row that goes by a kept link has nothing that a probe would notice.
    this.ownRows =
        scope == null || ContractDrift.undeclared(scope.contract(), snapshot).isEmpty()
            ? null
            : new FileSearch(List.of(), snapshot, layouts.get(0), sought.terms, sought.people);
    for (Column column : snapshot.schema().columns()) {
      boolean isWhole =
          column.type() == ColumnType.Simple.LONG || column.type() == ColumnType.Simple.INTEGER;
      boolean isId =
          sought.isIdName(column.name())
              || (scope != null
                  && scope.keyColumns().stream()
                      .anyMatch(key -> key.isId() && key.field().isCalled(column.name())));
      if (column.type() == ColumnType.Simple.STRING
          || (isWhole && (isId || sought.mayBeInNumbers(column.name())))) {
        KeyFilter.TextTest test =
            isId
                ? (text, start, length) ->
                    sought.mayBeId(text, start, length) || sought.mayBeIn(text, start, length)
                : sought::mayBeIn;
        probes.add(new KeyFilter.Probe(column.folded(), test, false));
      } else if (isId || hasText(column.type())) {
        nested.add(column);
      }
    }
  }

  private static boolean hasText(ColumnType type) {
    return type == ColumnType.Simple.STRING
        || type == ColumnType.Simple.BINARY
        || type == ColumnType.Simple.VARIANT
        || type instanceof ColumnType.MapOf
        || type.children().stream().anyMatch(child -> hasText(child.type()));
  }

  public List<Count> in(Split file) {
    Map<Sighting, Long> counts = new HashMap<>();
    BitSet judged = new BitSet();
    ObjIntConsumer<Map<String, @Nullable Object>> judge =
        (row, number) -> {
          if (!judged.get(number)) {
            judged.set(number);
            in(row).forEach(sighting -> counts.merge(sighting, 1L, Long::sum));
          }
        };
    List<String> all = snapshot.schema().names();
    if (!probes.isEmpty()) {
      snapshot.readRows(file, all, KeyFilter.anyOf(probes), judge);
    }
    if (!nested.isEmpty()) {
      snapshot.readRows(
          file,
          all,
          KeyFilter.of(Lists.transform(nested, Column::name), this::mayBeInNested),
          judge);
    }
    if (ownRows != null) {
      ownRows.readOwnRows(file, judge);
    }
    return counts.entrySet().stream()
        .map(count -> new Count(count.getKey(), count.getValue()))
        .toList();
  }

  private boolean mayBeInNested(Map<String, @Nullable Object> row) {
    for (Column column : nested) {
      Object value = row.get(column.folded());
      // A variant keeps its numbers and its keys apart, so it is decoded first.
      boolean mayBe =
          (value != null && hasVariant(column.type()))
              ? Records.in(value, column.type()).stream()
                  .flatMap(List::stream)
                  .anyMatch(cell -> sought.mayBeIn(cell.name(), cell.value()))
              : sought.mayBeIn(column.name(), value);
      if (mayBe) {
        return true;
      }
    }
    return false;
  }

  static boolean hasVariant(ColumnType type) {
    return type == ColumnType.Simple.VARIANT
        || type.children().stream().anyMatch(child -> hasVariant(child.type()));
  }

  Set<Sighting> in(Map<String, @Nullable Object> row) {
    Set<SubjectRef> owners = new HashSet<>();
    Map<String, @Nullable Object> left = row;
    for (TableLayout layout : layouts) {
      owners.addAll(layout.owners(row, sought.people));
      Set<SubjectRef> linked = layout.lostInPayload(row, sought.people);
      // Among several records, nothing here says which one the link has reached.
      if (!linked.isEmpty() && Records.in(row, snapshot.schema().root().type()).size() == 1) {
        owners.addAll(linked);
      }
      left = asErased ? layout.erased(left, sought.people) : left;
    }
    return records.in(left, snapshot.schema().root().type(), owners);
  }
}
