package dev.lethe.table;

import dev.lethe.contract.FieldPath;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The type of a stored column. It is wider than a contract's, since anyone may write a table. */
public sealed interface ColumnType {
  /** The columns one step down, a list's element and a map's value among them. */
  default List<Column> children() {
    return List.of();
  }

  /** The column one step down, whatever its letter case. */
  default Optional<Column> child(String step) {
    return children().stream().filter(child -> child.name().equalsIgnoreCase(step)).findFirst();
  }

  /** A type with no parameters. */
  enum Simple implements ColumnType {
    BOOLEAN,
    BYTE,
    SHORT,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    /** Read as a struct of two binaries, {@code value} and {@code metadata}. */
    VARIANT,
    /** A type that Lethe cannot read. */
    OTHER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  record Decimal(int precision, int scale) implements ColumnType {}

  /** Read as a map of lower-case names. */
  record Struct(@Override List<Column> children) implements ColumnType {}

  record ListOf(ColumnType element, boolean nullable) implements ColumnType {
    @Override
    public List<Column> children() {
      return List.of(new Column(FieldPath.ELEMENT, element, nullable));
    }
  }

  /** Read as a sorted map, whose keys are text. */
  record MapOf(ColumnType key, ColumnType value, boolean nullable) implements ColumnType {
    @Override
    public List<Column> children() {
      return List.of(new Column(FieldPath.VALUE, value, nullable));
    }
  }
}
