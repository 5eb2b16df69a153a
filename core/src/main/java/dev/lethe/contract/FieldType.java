package dev.lethe.contract;

import java.util.List;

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

  /** A map with text keys, whose value has the path <code>name{}</code>. */
  record MapOf(Field value) implements FieldType {}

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
