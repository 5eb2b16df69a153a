package dev.lethe.subject;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Governance;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Location;
import dev.lethe.settings.Settings;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives each copy in the settings a contract of its own, made from the one that governs it. */
final class Copies {
  private final Settings settings;
  private final Map<String, TableScope> tables;

  Copies(Settings settings, Map<String, TableScope> tables) {
    this.settings = settings;
    this.tables = Map.copyOf(tables);
  }

  TableScope scope(Settings.Copy copy) {
    TableScope governing = tables.get(copy.of());
    if (governing == null) {
      throw copy.location()
          .mistake(
              "no contract has the table '"
                  + copy.of()
                  + "'. "
                  + Words.suggest(copy.of(), tables.keySet()));
    }
    requireApart(copy);
    Contract of = governing.contract();
    String name = name(copy);
    List<Field> fields =
        new ArrayList<>(
            copy.jsonColumn()
                .map(column -> List.of(text(column, copy.location())))
                .orElseGet(() -> raw(of.fields())));
    // A copy has columns of its own, such as the text of an error, which can quote a person.
    settings.subjects().values().stream()
        .flatMap(type -> type.mentions().stream())
        .filter(mention -> mention.text().regionMatches(true, 0, name + ".", 0, name.length() + 1))
        .map(mention -> text(mention.text().substring(name.length() + 1), mention.location()))
        .filter(
            extra ->
                fields.stream()
                    .flatMap(Field::withNested)
                    .noneMatch(field -> field.isCalled(extra.name())))
        .forEachOrdered(fields::add);
    return new TableScope(
        contract(copy, name, of, fields),
        settings.subjects().values(),
        new TableScope.Copied(contract(copy, of.table(), of, raw(of.fields())), copy.jsonColumn()));
  }

  private static Contract contract(
      Settings.Copy copy, String name, Contract of, List<Field> fields) {
    // The contract's age column lies inside a JSON payload, where retention cannot read it.
    Optional<String> age =
        copy.ageColumn().or(() -> of.ageColumn().filter(any -> copy.jsonColumn().isEmpty()));
    return new Contract(
        name,
        of.domain(),
        of.version(),
        true,
        List.copyOf(fields),
        List.of(),
        "append",
        List.of(),
        Optional.of(new Contract.Address(copy.path(), copy.location())),
        of.erasure(),
        of.retention().filter(window -> copy.jsonColumn().isEmpty() || age.isPresent()),
        age,
        Optional.empty(),
        copy.location(),
        List.of(),
        Governance.NONE);
  }

  private String name(Settings.Copy copy) {
    boolean taken =
        tables.containsKey(copy.path())
            || settings.copies().stream().filter(other -> other.path().equals(copy.path())).count()
                > 1;
    return taken ? copy.path() + ":" + copy.of() : copy.path();
  }

  private void requireApart(Settings.Copy copy) {
    for (Settings.Copy other : settings.copies()) {
      boolean sharesTable = !copy.isFiles() && !other.isFiles() && !copy.of().equals(other.of());
      if (!other.equals(copy) && copy.place().startsWith(other.place()) && !sharesTable) {
        throw copy.location()
            .mistake(
                "this lies within the copy at "
                    + other.location()
                    + ". Give each copy a folder of its own.");
      }
    }
  }

  /** A copy may be from before or after the masking, and a record there may lack any field. */
  private static List<Field> raw(List<Field> fields) {
    return fields.stream().map(Copies::raw).toList();
  }

  private static Field raw(Field field) {
    FieldType type = field.type().withChildren(Copies::raw);
    Optional<Masking> searchable = field.masking().filter(Masking::isSearchable);
    return new Field(
        field.name(), field.path(), type, false, field.personal(), searchable, field.location());
  }

  private static Field text(String name, Location at) {
    return Field.plain(name, FieldType.Primitive.STRING, at);
  }
}
