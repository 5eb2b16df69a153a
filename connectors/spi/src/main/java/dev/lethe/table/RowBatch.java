package dev.lethe.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A batch for a reader that has already made its rows, as maps of lower-case names. */
public final class RowBatch implements Batch {
  private final List<Column> columns;
  private final List<Map<String, @Nullable Object>> rows = new ArrayList<>();
  private final List<Integer> numbers = new ArrayList<>();

  public RowBatch(List<Column> columns) {
    this.columns = columns;
  }

  public void add(Map<String, @Nullable Object> row, int number) {
    rows.add(row);
    numbers.add(number);
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public int number(int row) {
    return numbers.get(row);
  }

  @Override
  public @Nullable Object value(int column, int row) {
    return rows.get(row).get(columns.get(column).folded());
  }

  @Override
  public Map<String, @Nullable Object> row(int row) {
    return rows.get(row);
  }
}
