package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import java.util.Optional;

/** Something that Lethe records of a table, as versioned JSON in one of its properties. */
interface Marks {
  int FORMAT = 1;

  int format();

  static <M extends Marks> Optional<M> read(Snapshot snapshot, String property, Class<M> type) {
    String json = snapshot.properties().get(property);
    if (json == null) {
      return Optional.empty();
    }
    M marks = Json.read(json, type, "The table property " + property);
    if (marks.format() > FORMAT) {
      throw new Refusal("A newer Lethe has written " + snapshot.address() + ". Upgrade this one.");
    }
    return Optional.of(marks);
  }
}
