package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.subject.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Which store has the person keys of a table's columns, as JSON in the table property {@code
 * lethe.person_keys}. Without it, an eraser could delete from one store while a stream used
 * another.
 */
public record PersonKeyMarks(int format, String store, List<String> columns) implements Marks {
  private static final String PROPERTY = "lethe.person_keys";

  public static Optional<PersonKeyMarks> of(Snapshot snapshot) {
    return Marks.read(snapshot, PROPERTY, PersonKeyMarks.class);
  }

  public static String otherStore(String table) {
    return table
        + " was written with another store of person keys. Give every app the same"
        + " person_keys.store.";
  }

  /** The property to set before values are written under person keys; nothing if it is there. */
  public static Map<String, String> adding(
      Deployment deployment, Snapshot snapshot, String table, Set<String> more) {
    if (more.isEmpty()) {
      return Map.of();
    }
    String store = deployment.personKeys().open();
    Optional<PersonKeyMarks> marks = of(snapshot);
    if (marks.filter(found -> !found.store.equals(store)).isPresent()) {
      throw new Refusal(otherStore(table));
    }
    Set<String> all = new TreeSet<>(marks.map(PersonKeyMarks::columns).orElse(List.of()));
    return all.addAll(more)
        ? Map.of(PROPERTY, Json.write(new PersonKeyMarks(FORMAT, store, List.copyOf(all))))
        : Map.of();
  }
}
