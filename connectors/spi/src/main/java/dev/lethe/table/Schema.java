package dev.lethe.table;

import dev.lethe.contract.FieldPath;
import java.util.List;
import java.util.Optional;

/** A table's columns. */
public record Schema(List<Column> columns) {
  /** When Lethe's own writer stored a row. Other programs' rows have no value in it. */
  public static final String INGESTED_AT = "_lethe_ingested_at";

  public static final String PARTITION = "_lethe_partition";
  public static final String OFFSET = "_lethe_offset";

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** A whole row, as one nameless column. */
  public Column root() {
    return new Column("", new ColumnType.Struct(columns), false);
  }

  /** The column at a contract's path, whatever its letter case. */
  public Optional<Column> find(FieldPath path) {
    Optional<Column> found = Optional.of(root());
    for (String step : path.steps()) {
      found = found.flatMap(parent -> parent.type().child(step));
    }
    return found;
  }

  public boolean has(FieldPath path) {
    return find(path).isPresent();
  }
}
