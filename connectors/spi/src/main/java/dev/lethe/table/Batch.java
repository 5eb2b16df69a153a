package dev.lethe.table;

import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Some live rows of a split, by column. It is only lent: keep its values, and not the batch. */
public interface Batch {
  /** Takes the batches of a read, in the split's order. */
  interface Sink {
    /** Answers whether it wants more. */
    boolean accept(Batch batch);

    /** Takes every row, with its number in the split. */
    static Sink ofRows(ObjIntConsumer<Map<String, @Nullable Object>> action) {
      return batch -> {
        for (int row = 0; row < batch.size(); row++) {
          action.accept(batch.row(row), batch.number(row));
        }
        return true;
      };
    }
  }

  List<Column> columns();

  int size();

  /** A row's number in its split, in which rows that are no longer live count too. */
  int number(int row);

  /** A plain value, of the kind that the column's {@link ColumnType} says. */
  @Nullable Object value(int column, int row);

  /** One row, as a map of lower-case names. */
  Map<String, @Nullable Object> row(int row);
}
