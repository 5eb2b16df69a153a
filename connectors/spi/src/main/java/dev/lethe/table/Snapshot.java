package dev.lethe.table;

import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** A table as it was at one version. Several threads may read it at once. */
public interface Snapshot {
  Place place();

  /** Its place as its own format spells it, for messages. */
  String address();

  /** Tells the table from another that is put in the same place. */
  String tableId();

  long version();

  Schema schema();

  /** The SQL type of a column of text whose length is limited, such as {@code varchar(8)}. */
  default Optional<String> sizedType(FieldPath column) {
    return Optional.empty();
  }

  /** All that the table says of its columns, in its own words. It changes whenever they do. */
  String schemaText();

  List<String> partitionColumns();

  /** The table's properties, among which Lethe keeps its marks. */
  Map<String, String> properties();

  /** Who reads the table past its log, and would keep the old rows, with the way out. */
  default Optional<String> otherReaders() {
    return Optional.empty();
  }

  /** Why the table's owner forbids changes to its rows, with the way out. */
  default Optional<String> appendOnly() {
    return Optional.empty();
  }

  /** The SQL conditions that every row must meet, by their names. */
  Map<String, String> constraints();

  /** All its live rows, in a list that the caller may change. */
  List<Split> splits();

  default TableStorage storage() {
    return new TableStorage() {};
  }

  /**
   * Passes on the rows of a split that a filter keeps. They have at least the named top-level
   * columns, whatever their letter case, less those that the table lacks.
   *
   * @return how many live rows the split has, kept or not, if the sink never stopped the read
   */
  long read(Split split, Collection<String> columns, KeyFilter filter, Batch.Sink out);

  /** {@link #read}, row by row, with each row's number in the split. */
  default long readRows(
      Split split,
      Collection<String> columns,
      KeyFilter filter,
      ObjIntConsumer<Map<String, @Nullable Object>> action) {
    return read(split, columns, filter, Batch.Sink.ofRows(action));
  }

  /** Some columns of every live row of the table. */
  default void forEachRow(
      Collection<String> columns, Consumer<Map<String, @Nullable Object>> action) {
    for (Split split : splits()) {
      readRows(split, columns, KeyFilter.ALL_ROWS, (row, number) -> action.accept(row));
    }
  }
}
