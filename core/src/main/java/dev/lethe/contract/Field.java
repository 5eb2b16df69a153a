package dev.lethe.contract;

import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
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

  /** A top-level field that no contract declares: optional, not personal and not masked. */
  public static Field plain(String name, FieldType type, Location location) {
    return new Field(
        name, FieldPath.join("", name), type, false, false, Optional.empty(), location);
  }

  public Mistake mistake(String problem) {
    return location.mistake(problem);
  }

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
    boolean isText = isMaskedToText() || type == FieldType.Primitive.JSON;
    return isText ? FieldType.Primitive.STRING : type.withChildren(Field::stored);
  }

  /** This field and all that are nested in it. */
  public Stream<Field> withNested() {
    return Stream.concat(Stream.of(this), type.children().stream().flatMap(Field::withNested));
  }

  /** A map's keys, as a field of their own. They are as personal as the map. */
  public Optional<Field> mapKey() {
    if (!(type instanceof FieldType.MapOf map)) {
      return Optional.empty();
    }
    String key = FieldPath.KEY;
    return Optional.of(
        new Field(
            key,
            path + key,
            FieldType.Primitive.STRING,
            true,
            personal,
            map.keyMasking(),
            location));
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
