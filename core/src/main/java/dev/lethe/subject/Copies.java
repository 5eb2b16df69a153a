package dev.lethe.subject;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Governance;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Location;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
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
    Contract of = TableScope.among(tables, copy.of(), copy.location()).contract();
    requireApart(copy);
    String name = name(copy);
    List<Field> raw = of.fields().stream().map(Copies::raw).toList();
    List<Field> fields =
        new ArrayList<>(
            copy.jsonColumn().map(json -> List.of(text(json, copy.location()))).orElse(raw));
    // A copy has columns of its own, such as the text of an error, which can quote a person.
    for (SubjectType type : settings.subjects().values()) {
      for (SubjectType.ColumnName mention : type.mentions()) {
        if (mention.text().regionMatches(true, 0, name + ".", 0, name.length() + 1)) {
          String column = mention.text().substring(name.length() + 1);
          if (fields.stream().flatMap(Field::withNested).noneMatch(old -> old.isCalled(column))) {
            fields.add(text(column, mention.location()));
          }
        }
      }
    }
    return new TableScope(
        contract(copy, name, of, fields),
        settings.subjects().values(),
        new TableScope.Copied(contract(copy, of.table(), of, raw), copy.jsonColumn()));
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
        String cause = "this lies within the copy at " + other.location();
        throw copy.location().mistake(cause + ". Give each copy a folder of its own.");
      }
    }
  }

  /** A copy may be from before or after the masking, and a record there may lack any field. */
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
