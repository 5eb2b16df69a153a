package dev.lethe.link;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Refusal;
import dev.lethe.record.Conversions;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.SearchForms;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.text.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a subject type's id columns can hold: by the tables' own types where there are tables. */
public final class IdColumns {
  private static final Pattern SIZED_TEXT = Pattern.compile("(?:var)?char\\((\\d{1,9})\\)");

  /** {@code holds} is true unless no value of the column could be that id. */
  private record Column(String table, String type, boolean numeric, Predicate<String> holds) {}

  /** For each part of the id, its columns. */
  private final List<List<Supplier<Column>>> columns = new ArrayList<>();

  private final Map<Supplier<Column>, Column> read = new HashMap<>();

  /** It reads a table only when the answer needs it, and most ids fit the first. */
  public IdColumns(Deployment deployment, SubjectType type) {
    IntStream.range(0, type.idParts()).forEach(part -> columns.add(new ArrayList<>()));
    for (TableScope table : deployment.tables()) {
      for (KeyColumn id : table.keyColumns(type)) {
        if (id.isId()) {
          columns
              .get(id.parts().indexOf(id.field()))
              .add(() -> column(deployment, table, id.field()));
        }
      }
    }
  }

  private Stream<Column> of(int part) {
    return columns.get(part).stream().map(column -> read.computeIfAbsent(column, Supplier::get));
  }

  private Stream<Column> all() {
    return IntStream.range(0, columns.size()).boxed().flatMap(this::of);
  }

  private List<String> parts(String id) {
    return columns.size() == 1 ? List.of(id) : KeyParts.split(id);
  }

  /** Why these ids cannot be anybody's, if any of them cannot. It repeats none. */
  public Optional<String> objection(List<String> ids) {
    if (columns.size() > 1
        && ids.stream()
            .map(this::parts)
            .anyMatch(
                parts ->
                    parts.size() != columns.size() || parts.stream().anyMatch(String::isBlank))) {
      return Optional.of(
          "An id of this subject type has "
              + columns.size()
              + " parts. Give them in the order of the settings, with ' + ' between them.");
    }
    long impossible =
        columns.get(0).isEmpty() ? 0 : ids.stream().filter(id -> !fits(parts(id))).count();
    return impossible == 0
        ? Optional.empty()
        : Optional.of(
            "No id column of this subject type can hold "
                + (ids.size() == 1 ? "this id" : impossible + " of the ids")
                + ": those columns are "
                + all().map(Column::type).distinct().collect(joining(", "))
                + ". Check the ids and their type.");
  }

  private boolean fits(List<String> parts) {
    return IntStream.range(0, parts.size())
        .allMatch(i -> of(i).anyMatch(column -> column.holds().test(parts.get(i))));
  }

  /** The id, and with it 7 for 007 where every id is a number, so that it can mean nobody else. */
  public List<String> forms(String id) {
    return forms(id, part -> of(part).allMatch(Column::numeric));
  }

  /** For a hold, where keeping too much is the lesser harm. */
  public List<String> possibleForms(String id) {
    return forms(id, part -> of(part).anyMatch(Column::numeric));
  }

  private List<String> forms(String id, IntPredicate isNumeric) {
    List<String> parts = new ArrayList<>(parts(id));
    for (int i = 0; i < Math.min(parts.size(), columns.size()); i++) {
      Optional<String> number = respelt(parts.get(i));
      if (number.isPresent() && isNumeric.test(i)) {
        parts.set(i, number.get());
      }
    }
    return parts.equals(parts(id))
        ? List.of(id)
        : List.of(id, columns.size() == 1 ? parts.get(0) : KeyParts.join(parts));
  }

  /** The tables in which one of these ids could only be a number that may be someone else's. */
  public Set<String> ambiguousIn(List<String> ids) {
    return ids.stream().anyMatch(id -> !possibleForms(id).equals(forms(id)))
        ? all().filter(Column::numeric).map(Column::table).collect(toSet())
        : Set.of();
  }

  private static Optional<String> respelt(String id) {
    return SearchForms.number(id)
        .map(BigDecimal::toPlainString)
        .filter(number -> !number.equals(SearchForms.plain(id)));
  }

  private static Column column(Deployment deployment, TableScope table, Field field) {
    Optional<Snapshot> snapshot;
    try {
      snapshot =
          field.masking().isPresent()
              ? Optional.empty()
              : Connectors.open(deployment, table).current();
    } catch (Refusal unreadable) {
      return new Column(table.name(), "unknown", false, id -> true);
    }
    Column column =
        snapshot
            .flatMap(
                now ->
                    now.schema()
                        .find(field.steps())
                        .map(
                            found ->
                                stored(table.name(), found.type(), now.sizedType(field.steps()))))
            .orElseGet(() -> declared(table.name(), field.type()));
    return field.isMaskedBy(Masking.Strategy.HASH)
        ? new Column(
            table.name(),
            column.type(),
            column.numeric(),
            column.holds().or(IdentifierForms::isHash))
        : column;
  }

  private static Column stored(String table, ColumnType type, Optional<String> sizedType) {
    Matcher sized = SIZED_TEXT.matcher(sizedType.orElse(""));
    if (sized.matches()) {
      int length = Integer.parseInt(sized.group(1));
      // Another program may have put hashes there, if they fit.
      return new Column(
          table,
          sized.group(),
          false,
          id ->
              length >= 32
                  || SearchForms.of(id).stream()
                      .anyMatch(form -> form.codePointCount(0, form.length()) <= length));
    }
    return declared(
        table,
        type instanceof ColumnType.Decimal decimal
            ? new FieldType.Decimal(decimal.precision(), decimal.scale())
            : switch (type.toString()) {
              case "byte", "short", "integer" -> FieldType.Primitive.INT;
              case "long" -> FieldType.Primitive.LONG;
              case "float", "double" -> FieldType.Primitive.DOUBLE;
              case "date" -> FieldType.Primitive.DATE;
              default -> FieldType.Primitive.STRING;
            });
  }

  private static Column declared(String table, FieldType type) {
    if (type instanceof FieldType.Decimal
        || Set.of(
                FieldType.Primitive.INT,
                FieldType.Primitive.LONG,
                FieldType.Primitive.FLOAT,
                FieldType.Primitive.DOUBLE)
            .contains(type)) {
      return new Column(
          table,
          type instanceof FieldType.Primitive named ? Words.of(named) : "decimal",
          true,
          id ->
              SearchForms.number(id)
                  .flatMap(number -> Conversions.convert(number, type))
                  .isPresent());
    }
    return type == FieldType.Primitive.DATE
        ? new Column(
            table,
            "date",
            false,
            id -> Conversions.convert(SearchForms.plain(id), type).isPresent())
        : new Column(table, "text", false, id -> true);
  }
}
