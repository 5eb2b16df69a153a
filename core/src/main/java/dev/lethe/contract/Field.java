package dev.lethe.contract;

import dev.lethe.fault.Location;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A field of a contract, at any depth.
 *
 * @param path from the top, such as {@code contacts[].email}
 */
public record Field(
    String name,
    String path,
    FieldType type,
    boolean required,
    boolean personal,
    Optional<Masking> masking,
    Location location) {

  public boolean isMaskedBy(Masking.Strategy strategy) {
    return masking.isPresent() && masking.get().strategy() == strategy;
  }

  /** Whether masking turns the whole field into one string. */
  public boolean isMaskedToText() {
    return masking.isPresent() && !isMaskedBy(Masking.Strategy.NULLIFY);
  }

  /** The field as it stands after masking, with nothing more to do to it. */
  public Field stored() {
    return new Field(name, path, storedType(), false, personal, Optional.empty(), location);
  }

  private FieldType storedType() {
    if (isMaskedToText() || type == FieldType.Primitive.JSON) {
      return FieldType.Primitive.STRING;
    }
    if (type instanceof FieldType.Struct struct) {
      return new FieldType.Struct(struct.fields().stream().map(Field::stored).toList());
    }
    if (type instanceof FieldType.ListOf list) {
      return new FieldType.ListOf(list.element().stored());
    }
    return type instanceof FieldType.MapOf map ? new FieldType.MapOf(map.value().stored()) : type;
  }

  /** This field and all that are nested in it. */
  public Stream<Field> withNested() {
    return Stream.concat(Stream.of(this), type.children().stream().flatMap(Field::withNested));
  }

  /** A map's keys, as a field of their own. They are as personal as the map. */
  public Optional<Field> mapKey() {
    return type instanceof FieldType.MapOf map
        ? Optional.of(
            new Field(
                FieldPath.KEY,
                path + FieldPath.KEY,
                FieldType.Primitive.STRING,
                true,
                personal,
                map.keyMasking(),
                location))
        : Optional.empty();
  }

  public boolean isMapKey() {
    return name.equals(FieldPath.KEY);
  }

  /** This field, all that are nested in it, and the keys of the maps among them. */
  public Stream<Field> withNestedAndKeys() {
    return withNested().flatMap(part -> Stream.concat(Stream.of(part), part.mapKey().stream()));
  }

  /** The outermost personal fields here: erasing those erases all that is personal. */
  Stream<Field> outermostPersonal() {
    if (personal || (isMaskedToText() && withNested().anyMatch(Field::personal))) {
      return Stream.of(this);
    }
    return type.children().stream().flatMap(Field::outermostPersonal);
  }

  /** Whether the other field is this one, or is nested in it. */
  public boolean contains(Field other) {
    return withNested().anyMatch(nested -> nested.path.equals(other.path));
  }

  /** Whether this is the field's path or, at the top, its name without backticks. */
  public boolean isCalled(String text) {
    return path.equalsIgnoreCase(text) || path.equalsIgnoreCase(FieldPath.join("", text));
  }

  public FieldPath steps() {
    return FieldPath.parse(path, location);
  }
}
