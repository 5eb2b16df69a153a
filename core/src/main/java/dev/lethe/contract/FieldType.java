package dev.lethe.contract;

import java.util.List;
import java.util.Optional;

/** The type of a contract's field. */
public sealed interface FieldType {
  /** Types of one value. {@code JSON} is any value, kept whole as text. */
  enum Primitive implements FieldType {
    STRING,
    JSON,
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    BINARY,
    DATE,
    TIMESTAMP
  }

  /** An exact number. */
  record Decimal(int precision, int scale) implements FieldType {}

  /** Named fields; any other is dropped. */
  record Struct(List<Field> fields) implements FieldType {}

  /** An array, whose element has the path {@code name[]}. */
  record ListOf(Field element) implements FieldType {}

  /**
   * A map with text keys. Its value has the path <code>name{}</code>, and its key <code>name{key}
   * </code>.
   */
  record MapOf(Field value, Optional<Masking> keyMasking) implements FieldType {
    public MapOf(Field value) {
      this(value, Optional.empty());
    }
  }

  /** A type that Lethe cannot write. Its table can still be checked and erased from. */
  record Unknown(String text) implements FieldType {}

  default List<Field> children() {
    if (this instanceof Struct struct) {
      return struct.fields();
    }
    if (this instanceof ListOf list) {
      return List.of(list.element());
    }
    return this instanceof MapOf map ? List.of(map.value()) : List.of();
  }
}
