package dev.lethe.table;

import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The columns whose hashes are Lethe's tokens although another program wrote the rows, as JSON in
 * the table property {@code lethe.remasked}.
 */
public record RemaskMarks(int format, String tokenKey, List<String> columns) implements Marks {
  private static final String PROPERTY = "lethe.remasked";

  public static Optional<RemaskMarks> of(Snapshot snapshot) {
    return Marks.read(snapshot, PROPERTY, RemaskMarks.class);
  }

  public static Set<String> columns(Snapshot snapshot) {
    return of(snapshot).map(marks -> Set.copyOf(marks.columns)).orElse(Set.of());
  }

  /** The property to set for these further columns; nothing if the table has them already. */
  public static Map<String, String> adding(Snapshot snapshot, Keys keys, Collection<String> more) {
    Set<String> all = new TreeSet<>(columns(snapshot));
    return all.addAll(more)
        ? Map.of(
            PROPERTY,
            Json.write(new RemaskMarks(FORMAT, keys.token().fingerprint(), List.copyOf(all))))
        : Map.of();
  }
}
