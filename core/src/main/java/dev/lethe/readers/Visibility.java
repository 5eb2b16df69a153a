package dev.lethe.readers;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Governance;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a reader sees of one table. A dialect says how a reader's groups are told. */
public final class Visibility {
  static final String ALWAYS = "TRUE";
  static final String NEVER = "FALSE";

  private final Contract contract;

  /** From some groups to the condition that the reader is in one of them. */
  private final Function<List<String>, String> isMember;

  Visibility(Contract contract, Function<List<String>, String> isMember) {
    this.contract = contract;
    this.isMember = isMember;
  }

  /** Tells of each field whose groups will not see what the contract lets them, and why. */
  public static void forEachObstacle(Contract contract, BiConsumer<Field, String> found) {
    for (Field field : contract.allFields().toList()) {
      obstacle(contract, field).ifPresent(why -> found.accept(field, why));
    }
  }

  private static Optional<String> obstacle(Contract contract, Field field) {
    List<String> groups = contract.governance().groups().get(field.path());
    if (groups == null) {
      return Optional.empty();
    }
    if (groups.isEmpty()) {
      return Optional.of(
          "'security_groups' names no group, so the field is hidden from everyone. Write a list of"
              + " names.");
    }
    Optional<Field> masked =
        contract
            .allFields()
            .filter(other -> other.masking().isPresent() && other.contains(field))
            .findFirst();
    if (masked.isPresent()) {
      return Optional.of(
          "It is masked by "
              + Words.of(masked.get().masking().orElseThrow().strategy())
              + " before it lands, so no mask can show it to "
              + String.join(", ", groups)
              + ". Remove the masking, or the groups.");
    }
    return contract.fields().stream()
        .filter(column -> column.contains(field))
        .flatMap(Field::withNested)
        .filter(part -> part.type().isOpen() && !part.isMaskedToText())
        .findFirst()
        .map(
            part ->
                "A column mask needs the whole type of '"
                    + part.path()
                    + "'. Declare its members, or a type that Lethe knows.");
  }

  boolean restricts(Field field) {
    return field
        .withNested()
        .anyMatch(part -> contract.governance().groups().containsKey(part.path()));
  }

  /** All the groups that the table names. */
  List<String> groups() {
    return Stream.concat(
            contract.governance().groups().values().stream().flatMap(List::stream),
            contract.governance().rowFilter().stream()
                .flatMap(filter -> filter.values().keySet().stream()))
        .distinct()
        .sorted()
        .toList();
  }

  /** A field's value, with null for what the reader may not see. */
  String value(Field field, String stored) {
    if (!restricts(field)) {
      return stored;
    }
    // What is masked as a whole is one text, which only those may see who may see all its parts.
    List<String> conditions =
        (field.isMaskedToText() ? field.withNested() : Stream.of(field))
            .flatMap(part -> Stream.ofNullable(contract.governance().groups().get(part.path())))
            .map(isMember)
            .filter(condition -> !condition.equals(ALWAYS))
            .toList();
    String inner =
        field.isMaskedToText() || field.type().children().stream().noneMatch(this::restricts)
            ? stored
            : parts(field, stored);
    return conditions.isEmpty()
        ? inner
        : "CASE WHEN " + String.join(" AND ", conditions) + " THEN " + inner + " END";
  }

  private String parts(Field field, String stored) {
    String item = "item" + field.steps().steps().size();
    if (field.type() instanceof FieldType.ListOf list) {
      return "transform(" + stored + ", " + item + " -> " + value(list.element(), item) + ")";
    }
    if (field.type() instanceof FieldType.MapOf map) {
      String entry = "(key_of_" + item + ", " + item + ")";
      return "transform_values(" + stored + ", " + entry + " -> " + value(map.value(), item) + ")";
    }
    return field.type().children().stream()
        .map(
            member ->
                SqlText.literal(member.name())
                    + ", "
                    + value(member, stored + "." + SqlText.name(member)))
        .collect(joining(", ", "CASE WHEN " + stored + " IS NOT NULL THEN named_struct(", ") END"));
  }

  /**
   * The column by which rows are filtered. Refuses one whose stored values are not the contract's.
   */
  public static Field filterColumn(Contract contract, Governance.RowFilter filter) {
    Field field = contract.field(filter.column()).filter(contract.fields()::contains).orElse(null);
    if (field == null
        || field.masking().isPresent()
        || !(field.type() instanceof FieldType.Primitive)) {
      String problem =
          "'row_filter' needs a top-level column of single values that is not masked, and the"
              + " values that each group may see. Write {column: NAME, groups: {GROUP: [VALUE]}}.";
      throw filter.location().mistake(problem);
    }
    return field;
  }

  /** The condition under which the reader sees a row. A reader in none of the groups sees none. */
  String row(Governance.RowFilter filter, String column) {
    List<String> ways = new ArrayList<>();
    for (Map.Entry<String, List<String>> group : filter.values().entrySet()) {
      String member = isMember.apply(List.of(group.getKey()));
      List<String> values = group.getValue();
      if (!member.equals(NEVER) && !values.isEmpty()) {
        String listed = values.stream().map(SqlText::literal).collect(joining(", "));
        String some = "(" + member + " AND CAST(" + column + " AS STRING) IN (" + listed + "))";
        ways.add(values.contains(Governance.RowFilter.ALL) ? member : some);
      }
    }
    return ways.isEmpty() ? NEVER : String.join(" OR ", ways);
  }
}
