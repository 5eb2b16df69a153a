package dev.lethe.table;

import dev.lethe.json.Json;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which rows were written before their column was hashed, as JSON in the table property {@code
 * lethe.hashing}. Nothing else tells a token from a clear value of 64 hex digits.
 *
 * @param began for each column that our writer used to fill in clear, when that ended
 * @param remasked for each column, the newest ingestion that a remasking has seen. It has hashed
 *     the clear digests up to there, and those in other programs' rows
 */
public record HashingMarks(int format, Map<String, Start> began, Map<String, Instant> remasked)
    implements Marks {
  private static final String PROPERTY = "lethe.hashing";

  /** The records below {@code offsets} were on the masked topic by then, and may land later. */
  public record Start(Instant at, @Nullable String maskedTopicId, Map<Integer, Long> offsets) {}

  public static HashingMarks of(Snapshot snapshot) {
    return Marks.read(snapshot, PROPERTY, HashingMarks.class)
        .orElse(new HashingMarks(FORMAT, Map.of(), Map.of()));
  }

  /** The property for the commit that changes a table's marks; nothing if no hashing begins. */
  public static Map<String, String> between(
      Snapshot snapshot, TableMarks old, TableMarks now, Supplier<Map<Integer, Long>> maskedEnds) {
    List<String> columns =
        now.columns().keySet().stream()
            .filter(path -> "hash".equals(now.columns().get(path)) && wroteInClear(old, path))
            .toList();
    if (columns.isEmpty()) {
      return Map.of();
    }
    HashingMarks marks = of(snapshot);
    Start start = new Start(Instant.now(), old.maskedTopicId(), maskedEnds.get());
    return new HashingMarks(FORMAT, with(marks.began, columns, start), marks.remasked).asProperty();
  }

  /** The property for a commit that hashes all the clear digests that a remasking has found. */
  public Map<String, String> afterRemasking(Collection<String> columns, Instant newestRow) {
    HashingMarks after = new HashingMarks(FORMAT, began, with(remasked, columns, newestRow));
    return after.equals(this) ? Map.of() : after.asProperty();
  }

  static boolean wroteInClear(TableMarks marks, String path) {
    return marks.hasOurWriter() && "none".equals(marks.columns().get(path));
  }

  private static <T> Map<String, T> with(Map<String, T> old, Collection<String> columns, T value) {
    Map<String, T> all = new TreeMap<>(old);
    columns.forEach(column -> all.put(column, value));
    return all;
  }

  private Map<String, String> asProperty() {
    return Map.of(PROPERTY, Json.write(this));
  }
}
