package dev.lethe.contract;

import dev.lethe.fault.Location;
import dev.lethe.yaml.Yaml;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table, as its contract and the defaults above it describe it.
 *
 * @param enabled false where the table need not exist
 * @param materialization such as {@code append}, {@code merge} or {@code scd2}
 * @param ageColumn the column that tells when a row was written, if the contract names one
 * @param orderColumn of two changes to one key, the one that is larger here wins
 */
public record Contract(
    String table,
    String domain,
    String version,
    boolean enabled,
    List<Field> fields,
    List<String> primaryKey,
    String materialization,
    List<String> partitionBy,
    Optional<Address> address,
    ErasureStrategy erasure,
    Optional<String> retention,
    Optional<String> ageColumn,
    Optional<String> orderColumn,
    Location location,
    List<UnreadMark> unreadMarks,
    Governance governance) {

  /** A mention of personal data that made no field personal. With no field, it is the table's. */
  public record UnreadMark(@Nullable String field, Location location) {}

  /** A table's own path. Its variables are read only when the table is needed. */
  public record Address(String text, Location location) {
    static Address of(Yaml path) {
      return new Address(path.text(), path.location());
    }
  }

  /** The same with more fields at the end. */
  public Contract plus(List<Field> more) {
    return new Contract(
        table,
        domain,
        version,
        enabled,
        Stream.concat(fields.stream(), more.stream()).toList(),
        primaryKey,
        materialization,
        partitionBy,
        address,
        erasure,
        retention,
        ageColumn,
        orderColumn,
        location,
        unreadMarks,
        governance);
  }

  /** Every field, at every depth. */
  public Stream<Field> allFields() {
    return fields.stream().flatMap(Field::withNested);
  }

  /** Every field that a table can hold as such: not those inside a masked whole. */
  public Stream<Field> visibleFields() {
    return fields.stream().flatMap(Contract::visible);
  }

  private static Stream<Field> visible(Field field) {
    List<Field> nested = field.isMaskedToText() ? List.of() : field.type().children();
    return Stream.concat(Stream.of(field), nested.stream().flatMap(Contract::visible));
  }

  public Optional<Field> field(String path) {
    return allFields().filter(field -> field.isCalled(path)).findFirst();
  }

  /** The fields whose erasure leaves nothing personal in a row. */
  public List<Field> personalFields() {
    return fields.stream().flatMap(Field::outermostPersonal).toList();
  }

  /** The personal fields that reach the table as they are. */
  public List<Field> unmaskedPersonalFields() {
    return fields.stream().flatMap(field -> unmasked(field, false)).toList();
  }

  private static Stream<Field> unmasked(Field field, boolean insidePersonal) {
    boolean personal = insidePersonal || field.personal();
    if (field.masking().isPresent()) {
      return Stream.empty();
    }
    if (personal && field.withNestedAndKeys().allMatch(nested -> nested.masking().isEmpty())) {
      return Stream.of(field);
    }
    // Nothing says that the keys beside personal values are harmless, and they are often addresses.
    Stream<Field> keys =
        field.mapKey().stream()
            .filter(key -> key.masking().isEmpty())
            .filter(key -> personal || field.withNested().anyMatch(Field::personal));
    return Stream.concat(
        keys, field.type().children().stream().flatMap(child -> unmasked(child, personal)));
  }

  public List<Field> storedFields() {
    return fields.stream().map(Field::stored).toList();
  }

  public boolean masksBy(Masking.Strategy strategy) {
    return allFields().anyMatch(field -> field.isMaskedBy(strategy));
  }

  /** Whether the contract forbids a null there. */
  public boolean forbidsNull(Field field) {
    return field.required() || isPrimaryKey(field);
  }

  public boolean isPrimaryKey(Field field) {
    return primaryKey.stream().anyMatch(field::isCalled);
  }

  /** Whether a record replaces the row with its key, where it would otherwise add one. */
  public boolean isKeyed() {
    return materialization.equals("merge") && !primaryKey.isEmpty();
  }

  /**
   * The key of a keyed table, and nothing for any other. Refuses one that cannot tell rows apart.
   */
  public List<Field> keyFields() {
    return isKeyed()
        ? primaryKey.stream()
            .map(name -> comparable(name, "primary_key", Set.of(Masking.Strategy.HASH)))
            .toList()
        : List.of();
  }

  public Optional<Field> orderField() {
    return orderColumn.map(name -> comparable(name, "order_column", Set.of()));
  }

  private Field comparable(String name, String setting, Set<Masking.Strategy> allowed) {
    Field field = field(name).filter(fields::contains).orElse(null);
    if (field == null
        || !field.type().children().isEmpty()
        || field.type() == FieldType.Primitive.BINARY) {
      throw location.mistake(
          setting
              + " names '"
              + name
              + "', which is no top-level field of text, number or time. Name one that is.");
    }
    if (field.masking().filter(masking -> !allowed.contains(masking.strategy())).isPresent()) {
      String wayOut = allowed.isEmpty() ? "Leave it clear." : "Leave it clear, or hash it.";
      throw field.mistake(
          "'"
              + name
              + "' is in "
              + setting
              + ", and masked this way it cannot be compared. "
              + wayOut);
    }
    return field;
  }

  /** Refuses a contract that Lethe can erase from, but cannot write a table for. */
  public void requireWritable() {
    if (fields.isEmpty()) {
      throw location.mistake(table + " has no fields, so it cannot be written. Declare them.");
    }
    visibleFields().forEach(Contract::requireWritable);
  }

  private static void requireWritable(Field field) {

    String name = "'" + field.path() + "'";
    if (field.stored().type() instanceof FieldType.Unknown unknown) {
      throw field.mistake(
          name + " cannot be written as '" + unknown.text() + "'. " + TypeNames.HELP);
    }
    if (field.stored().type() instanceof FieldType.Struct struct && struct.fields().isEmpty()) {
      throw field.mistake(
          name
              + " has no declared fields, so all of it would be dropped. Declare them by path,"
              + " or give it the type json to keep it whole.");
    }
    if (!FieldPath.isRepeat(field.name()) && field.name().matches("(?s).*[ ,;{}()\n\t=].*")) {
      throw field.mistake(name + " has a space or one of ,;{}()= which Delta forbids. Rename it.");
    }
    if (field.path().toLowerCase(Locale.ROOT).startsWith("_lethe_")) {
      throw field.mistake("names that start with _lethe_ are added by Lethe. Remove " + name + ".");
    }
  }
}
