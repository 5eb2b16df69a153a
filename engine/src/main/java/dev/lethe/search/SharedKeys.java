package dev.lethe.search;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Unowned;
import dev.lethe.table.Connectors;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the values that would be lost with a person's key, and that may be someone else's. */
public final class SharedKeys {
  private SharedKeys() {}

  /** Why no key of this type may be deleted yet, as far as one table goes. */
  public static Optional<String> obstacle(
      Deployment deployment, TableScope table, SubjectType type) {
    PersonColumns columns = new PersonColumns(deployment, table);
    List<String> own = columns.paths(type);
    List<Field> sealed =
        table.contract().visibleFields().filter(f -> columns.paths().contains(f.path())).toList();
    if (sealed.stream()
        .anyMatch(field -> table.unownedFields().stream().anyMatch(it -> it.contains(field)))) {
      return Unowned.obstacle(table, type).map(why -> "The person's key stays for now. " + why);
    }
    List<Field> others = sealed.stream().filter(field -> !own.contains(field.path())).toList();
    if (others.isEmpty() || table.keyColumns(type).isEmpty()) {
      return Optional.empty();
    }
    return Connectors.open(deployment, table)
        .current()
        .filter(snapshot -> hasValueUnderOthersKeys(snapshot, columns, others))
        .map(
            snapshot ->
                "The person's key stays for now, since "
                    + table.name()
                    + " has other people's values under the keys of both. Run 'lethe table remask "
                    + table.name()
                    + "', which moves them to their owner's.");
  }

  private static boolean hasValueUnderOthersKeys(
      Snapshot snapshot, PersonColumns columns, List<Field> fields) {
    List<FieldPath> ids = columns.idFields().stream().map(id -> id.steps().folded()).toList();
    List<String> names =
        Stream.concat(ids.stream(), fields.stream().map(field -> field.steps().folded()))
            .map(FieldPath::first)
            .toList();
    AtomicBoolean found = new AtomicBoolean();
    for (Split split : snapshot.splits()) {
      snapshot.readRows(
          split,
          names,
          KeyFilter.ALL_ROWS,
          (row, number) -> {
            PersonColumns.Owners owners = columns.owners(id -> ids.get(id).valueIn(row));
            if (fields.stream().anyMatch(field -> isUnderOthersKeys(row, field, owners))) {
              found.set(true);
            }
          });
      if (found.get()) {
        return true;
      }
    }
    return false;
  }

  private static boolean isUnderOthersKeys(
      Map<String, @Nullable Object> row, Field field, PersonColumns.Owners owners) {
    return field
        .steps()
        .folded()
        .valuesIn(row)
        .anyMatch(
            value ->
                value instanceof String text && owners.ifUnderOthersKeys(field, text).isPresent());
  }
}
