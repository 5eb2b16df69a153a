package dev.lethe.subject;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.fault.Location;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the subject types reach one table, and whose its personal columns are. */
public final class TableScope {
  private final Contract contract;
  private final List<SubjectType> types;
  private final List<KeyColumn> keyColumns = new ArrayList<>();
  private final List<Field> personalFields;

  private final @Nullable Copied copied;
  private final @Nullable TableScope payload;
  private final Map<String, List<Field>> mentions = new HashMap<>();

  /** The contract that governs a copy, and the copy's column that holds its records as JSON. */
  public record Copied(Contract of, Optional<String> jsonColumn) {}

  /** All that a scope is made from, as a plain value. */
  public record Recipe(Contract contract, List<SubjectType> types, @Nullable Copied copied) {
    public TableScope scope() {
      return new TableScope(contract, types, copied);
    }
  }

  public Recipe recipe() {
    return new Recipe(contract, types, copied);
  }

  TableScope(Contract contract, Collection<SubjectType> types, @Nullable Copied copied) {
    this.contract = contract;
    this.types = List.copyOf(types);
    this.copied = copied;
    this.payload =
        copied != null && copied.jsonColumn().isPresent()
            ? new TableScope(copied.of(), types, new Copied(copied.of(), Optional.empty()))
            : null;
    this.personalFields = contract.personalFields();
    types.forEach(type -> mentions.put(type.name(), named(type.mentions()).toList()));
    for (SubjectType type : types) {
      addKeys(type, null, type.id());
      type.links().forEach(link -> addKeys(type, link, link.columns()));
    }
  }

  private void addKeys(
      SubjectType type, SubjectType.@Nullable Link link, List<SubjectType.ColumnName> names) {
    named(names.stream().filter(name -> name.parts().size() == 1).toList())
        .forEach(field -> keyColumns.add(new KeyColumn(type, link, field)));
    names.stream()
        .filter(name -> name.parts().size() > 1)
        .flatMap(name -> fields(name).stream())
        .distinct()
        .forEach(parts -> keyColumns.addAll(KeyColumn.of(type, link, parts)));
  }

  /** The columns of a key that the settings name, if the table has them all. */
  public Optional<List<Field>> fields(SubjectType.ColumnName key) {
    List<Field> parts =
        key.parts().stream().flatMap(part -> named(List.of(part)).limit(1)).toList();
    return parts.size() == key.parts().size() ? Optional.of(parts) : Optional.empty();
  }

  /** The table that a line of the settings names. */
  static TableScope among(Map<String, TableScope> tables, String name, Location at) {
    TableScope table = tables.get(name);
    if (table == null) {
      throw at.mistake(
          "no contract has the table '" + name + "'. " + Words.suggest(name, tables.keySet()));
    }
    return table;
  }

  public String name() {
    return contract.table();
  }

  public Contract contract() {
    return contract;
  }

  /** The key columns of all subject types: they also tell whom else a row names. */
  public List<KeyColumn> keyColumns() {
    return keyColumns;
  }

  public List<KeyColumn> keyColumns(SubjectType type) {
    return keyColumns.stream().filter(key -> key.type().name().equals(type.name())).toList();
  }

  /** One column for each key, however many parts it has. */
  public List<KeyColumn> keys(SubjectType type) {
    return keyColumns(type).stream().filter(KeyColumn::isLast).toList();
  }

  public boolean hasIdOf(SubjectType type) {
    return keyColumns(type).stream().anyMatch(KeyColumn::isId);
  }

  public boolean hasLinks(SubjectType type) {
    return !keyColumns(type).stream().allMatch(KeyColumn::isId);
  }

  public boolean hasPersonalFields() {
    return !personalFields.isEmpty();
  }

  /** For a copy, the table whose contract governs it. */
  public Optional<String> copyOf() {
    return Optional.ofNullable(copied).map(copy -> copy.of().table());
  }

  /** The scope of the records that a copy holds as JSON, in its first field. */
  public Optional<TableScope> payload() {
    return Optional.ofNullable(payload);
  }

  /** The columns of free text from which this type's identifiers are cut. */
  public List<Field> mentions(SubjectType type) {
    return mentions.getOrDefault(type.name(), List.of());
  }

  /** The columns in which people are found within the text: mentions, and a JSON payload. */
  public List<Field> textColumns() {
    return Stream.concat(
            payload().map(any -> contract.fields().get(0)).stream(),
            types.stream().flatMap(type -> mentions(type).stream()))
        .distinct()
        .toList();
  }

  public boolean isInScopeOf(SubjectType type) {
    return hasRowsOf(type)
        || !mentions(type).isEmpty()
        || (payload != null && payload.isInScopeOf(type));
  }

  /** Whether the table has personal fields, and no key by which an erasure could reach them. */
  public boolean isOutOfReach() {
    return hasPersonalFields() && types.stream().noneMatch(this::hasRowsOf);
  }

  /** Whether key columns tell which rows are this type's, and an erasure changes those. */
  public boolean hasRowsOf(SubjectType type) {
    return keyColumns(type).stream()
        .anyMatch(key -> hasPersonalFields() || (key.isId() && type.unlink()));
  }

  /** The subject types whose erasure changes this table. */
  public List<SubjectType> subjectTypes() {
    return types.stream().filter(this::isInScopeOf).toList();
  }

  /** Whether the settings show that two types are two ways to name one person in these rows. */
  public boolean isSamePerson(SubjectType one, SubjectType other) {
    return one.name().equals(other.name()) || takesTheIdOf(one, other) || takesTheIdOf(other, one);
  }

  // With two ids of either type in a row, nothing says which of them is this person's.
  private boolean takesTheIdOf(SubjectType type, SubjectType other) {
    List<Field> ids = ids(other);
    return ids.size() == 1
        && ids(type).size() == 1
        && Stream.concat(
                named(type.owns()),
                named(
                    type.links().stream()
                        .flatMap(link -> link.from().stream())
                        .flatMap(from -> from.parts().stream())
                        .toList()))
            .anyMatch(ids::contains);
  }

  private List<Field> ids(SubjectType type) {
    return keys(type).stream().filter(KeyColumn::isId).map(KeyColumn::field).toList();
  }

  // It stays unless it is personal, as it does when its own type is erased.
  private boolean isAnotherTypesId(KeyColumn key) {
    return key.link() != null
        && key.link().match() == SubjectType.Match.EXACT
        && keyColumns.stream().anyMatch(other -> other.isId() && other.field().equals(key.field()));
  }

  /** The personal columns that an erasure of this type acts on. */
  public List<Field> erasableBy(SubjectType type) {
    if (keyColumns(type).isEmpty()) {
      return List.of();
    }
    List<Field> others =
        types.stream()
            .filter(other -> !isSamePerson(type, other))
            .flatMap(this::claimedBy)
            .filter(field -> claimedBy(type).noneMatch(field::equals))
            .toList();
    // The type's own ids stand apart too: one of them may be another person's.
    List<Field> ids = ids(type);
    Stream<Field> links =
        keyColumns(type).stream()
            .filter(key -> key.link() != null && !key.link().keep() && key.tellsPeopleApart())
            .filter(key -> hasPersonalFields() && !isAnotherTypesId(key))
            .map(KeyColumn::field);
    List<Field> personal =
        personalFields.stream().flatMap(field -> split(field, others, ids)).toList();
    return Stream.concat(
            personal.stream(),
            links.filter(link -> personal.stream().noneMatch(field -> field.contains(link))))
        .toList();
  }

  private static Stream<Field> split(Field field, List<Field> others, List<Field> apart) {
    boolean mixed =
        Stream.concat(others.stream(), apart.stream())
            .anyMatch(inner -> field.contains(inner) && !inner.equals(field));
    if (mixed) {
      return field.type().children().stream().flatMap(child -> split(child, others, apart));
    }
    return others.stream().anyMatch(other -> other.contains(field))
        ? Stream.empty()
        : Stream.of(field);
  }

  /** Where several people share rows: the personal columns that no subject type claims. */
  public List<Field> unownedFields() {
    List<SubjectType> keyed = types.stream().filter(this::hasRowsOf).toList();
    if (keyed.stream().noneMatch(this::sharesRows)) {
      return List.of();
    }
    List<Field> claimed = types.stream().flatMap(this::claimedBy).toList();
    return personalFields.stream().flatMap(field -> split(field, claimed, List.of())).toList();
  }

  private boolean sharesRows(SubjectType type) {
    return ids(type).size() > 1
        || types.stream()
            .filter(other -> !isSamePerson(type, other))
            .anyMatch(other -> hasKeyOfItsOwn(type, other) && hasKeyOfItsOwn(other, type));
  }

  // An address that two types are found by is one person's, whichever of them a request names.
  private boolean hasKeyOfItsOwn(SubjectType type, SubjectType other) {
    List<Field> others = keyColumns(other).stream().map(KeyColumn::field).toList();
    return keyColumns(type).stream().anyMatch(key -> !others.contains(key.field()));
  }

  /** Whether a field holds, or is part of, something personal or a subject's key. */
  public boolean isSensitive(Field field) {
    return Stream.of(
                personalFields.stream(),
                keyColumns.stream().map(KeyColumn::field),
                textColumns().stream())
            .flatMap(some -> some)
            .anyMatch(other -> other.contains(field) || field.contains(other))
        || field.withNested().anyMatch(nested -> nested.masking().isPresent());
  }

  // A type that has no key here cannot erase here, so it cannot keep a column from the others.
  private Stream<Field> claimedBy(SubjectType type) {
    List<KeyColumn> keys = keyColumns(type);
    return keys.isEmpty()
        ? Stream.empty()
        : Stream.concat(keys.stream().map(KeyColumn::field), named(type.owns()));
  }

  private Stream<Field> named(List<SubjectType.ColumnName> names) {
    return contract
        .visibleFields()
        .filter(field -> names.stream().anyMatch(name -> isCalled(field, name)));
  }

  // A copy's columns also go by the names that they have in the table that governs it.
  private boolean isCalled(Field field, SubjectType.ColumnName name) {
    return name.names(name(), field.path())
        || (copied != null && payload == null && name.names(copied.of().table(), field.path()));
  }
}
