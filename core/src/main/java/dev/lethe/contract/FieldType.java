package dev.lethe.contract;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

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
  record MapOf(Field value, Optional<Masking> keyMasking) implements FieldType {}

  /** A type that Lethe cannot write. Its table can still be checked and erased from. */
  record Unknown(String text) implements FieldType {}

  /** Whether the contract leaves open what a value holds. */
  default boolean isOpen() {
    return this instanceof Unknown || (this instanceof Struct struct && struct.fields().isEmpty());
  }

  default List<Field> children() {
    if (this instanceof Struct struct) {
      return struct.fields();
    }
    if (this instanceof ListOf list) {
      return List.of(list.element());
    }
    return this instanceof MapOf map ? List.of(map.value()) : List.of();
  }

  /** This type with each of its children replaced. A map's keys lose their masking. */
  default FieldType withChildren(UnaryOperator<Field> replacement) {
    if (this instanceof Struct struct) {
      return new Struct(struct.fields().stream().map(replacement).toList());
    }
    if (this instanceof ListOf list) {
      return new ListOf(replacement.apply(list.element()));
    }
    return this instanceof MapOf map
        ? new MapOf(replacement.apply(map.value()), Optional.empty())
        : this;
  }
}
