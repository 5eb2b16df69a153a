package dev.lethe.subject;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Field;
import dev.lethe.settings.SubjectType;
import dev.lethe.yaml.Yaml;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A personal column of a shared row that no type owns. Erasing it may lose someone else's value,
 * and keeping it may keep the person's, so nothing is done until the settings say whose it is.
 */
public final class Unowned {
  private Unowned() {}

  /** Why an erasure of this type may not change the table or copy yet, if that is so. */
  public static Optional<String> obstacle(TableScope table, SubjectType type) {
    TableScope records = table.payload().orElse(table);
    List<Field> fields = records.hasRowsOf(type) ? records.unownedFields() : List.of();
    return fields.isEmpty() ? Optional.empty() : Optional.of(advice(records, fields));
  }

  /** The cause, and the lines of the settings that mend it. */
  public static String advice(TableScope table, List<Field> fields) {
    String name = table.copyOf().orElse(table.name());
    List<String> columns = fields.stream().map(field -> name + "." + field.path()).toList();
    List<SubjectType> types = table.subjectTypes().stream().filter(table::hasRowsOf).toList();
    String lines =
        types.stream()
            .map(type -> "under subjects." + type.name() + " write \"" + line(type, columns) + '"')
            .collect(joining(", or "));
    return "A row of "
        + name
        + " can name several people, and nothing says whose "
        + String.join(", ", columns)
        + (columns.size() == 1 ? " is" : " are")
        + ". In the settings, "
        + lines
        + (types.size() > 1
            ? ". Give each type only its own columns. One that several types list is erased for"
                + " any of them."
            : ". That erases them for any of the row's ids. If they belong to one id only, give the"
                + " other id columns a type of their own.");
  }

  private static String line(SubjectType type, List<String> columns) {
    return Stream.concat(type.owns().stream().map(SubjectType.ColumnName::text), columns.stream())
        .map(Yaml::quote)
        .collect(joining(", ", "owns: [", "]"));
  }
}
