package dev.lethe.link;

import dev.lethe.contract.FieldPath;
import dev.lethe.table.ColumnType;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.KeyFilter.Probe;
import dev.lethe.table.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A test of rows that the reader may spare most rows, by probing their bytes first. */
record ProbedFilter(
    Collection<String> columns,
    Predicate<Map<String, @Nullable Object>> test,
    Optional<List<Probe>> anyOf)
    implements KeyFilter.Probing {
  private static final Set<ColumnType> PLAIN =
      Set.of(ColumnType.Simple.STRING, ColumnType.Simple.LONG, ColumnType.Simple.INTEGER);

  /** Empty for a column that no reader can probe. */
  static Optional<Probe> probe(Snapshot snapshot, FieldPath path, TextTest test) {
    return snapshot
        .schema()
        .find(path)
        .filter(column -> path.steps().size() == 1 && PLAIN.contains(column.type()))
        .map(column -> new Probe(column.folded(), test, false));
  }

  @Override
  public boolean keeps(Map<String, @Nullable Object> row) {
    return test.test(row);
  }

  @Override
  public Optional<List<Probe>> probes(Statistics split) {
    return anyOf;
  }
}
