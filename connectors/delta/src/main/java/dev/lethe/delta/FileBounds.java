package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.json.Json;
import java.util.List;

/**
 * The bounds in the log's statistics of a file. Where a file has some and one column lacks them,
 * delta-rs tells pyarrow that no row passes a filter on that column. So such a file must get none.
 */
public final class FileBounds {
  public static final String MIN = "minValues";
  public static final String MAX = "maxValues";
  public static final String NULLS = "nullCount";

  private FileBounds() {}

  /** Those of an {@code add} action. They are empty where it has none. */
  public static ObjectNode statisticsOf(JsonNode add) {
    return Json.read(add.path("stats").asText("{}"), ObjectNode.class, "A file's statistics");
  }

  /** Whether the file has bounds, but none for this column, in which it may have values. */
  public static boolean lack(JsonNode statistics, List<String> path) {
    return statistics.hasNonNull(MIN)
        && !isValue(find(statistics, MIN, path))
        && find(statistics, NULLS, path).asLong() != statistics.path("numRecords").asLong();
  }

  public static ObjectNode without(ObjectNode statistics) {
    return statistics.deepCopy().remove(List.of(MIN, MAX));
  }

  public static JsonNode find(JsonNode statistics, String part, List<String> path) {
    JsonNode found = statistics.path(part);
    for (String name : path) {
      found = found.path(name);
    }
    return found;
  }

  public static boolean isValue(JsonNode node) {
    return node.isValueNode() && !node.isNull();
  }
}
