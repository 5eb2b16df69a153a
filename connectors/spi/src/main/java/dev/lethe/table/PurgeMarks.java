package dev.lethe.table;

import dev.lethe.json.Json;
import java.util.Map;

/**
 * What a purge records in the property {@code lethe.purge} before it removes a person's files.
 * After a crash, nothing else may tell that the table had them, and that its log is still to be
 * cleaned.
 *
 * @param keptFrom the first version that has all its files afterwards
 */
public record PurgeMarks(int format, long keptFrom) implements Marks {
  private static final String PROPERTY = "lethe.purge";

  /** Negative for a table that has no such mark. */
  public static long keptFrom(Snapshot snapshot) {
    return Marks.read(snapshot, PROPERTY, PurgeMarks.class).map(PurgeMarks::keptFrom).orElse(-1L);
  }

  public static Map<String, String> asProperties(long keptFrom) {
    return Map.of(PROPERTY, Json.write(new PurgeMarks(FORMAT, keptFrom)));
  }
}
