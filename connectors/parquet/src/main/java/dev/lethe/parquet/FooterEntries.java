package dev.lethe.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The keys and values of a Parquet footer that a rewrite keeps: those that say how to read the
 * rows. Any other entry could hold a value.
 */
public final class FooterEntries {
  private static final String GEOPARQUET = "geo";
  private static final String SPARK = "org.apache.spark.";

  private static final Set<String> SCHEMAS =
      Set.of(
          "ARROW:schema",
          "avro.schema",
          GEOPARQUET,
          "iceberg.schema",
          SPARK + "sql.parquet.row.metadata",
          "pandas",
          "parquet.avro.schema",
          "parquet.proto.class",
          "parquet.proto.descriptor",
          "parquet.proto.writeSpecsCompliant",
          "pig.schema",
          "thrift.class",
          "thrift.descriptor");

  /** How Hive has written dates and times. */
  private static final Set<String> CALENDARS =
      Set.of("writer.date.proleptic", "writer.time.zone", "writer.zone.conversion.legacy");

  private FooterEntries() {}

  public static Map<String, String> forSameColumns(Map<String, String> old) {
    Map<String, String> kept = new HashMap<>(old);
    kept.keySet()
        .removeIf(
            key -> !SCHEMAS.contains(key) && !CALENDARS.contains(key) && !key.startsWith(SPARK));
    kept.computeIfPresent(GEOPARQUET, (key, json) -> withoutBounds(json));
    return kept;
  }

  public static Map<String, String> forFewerColumns(Map<String, String> old) {
    Map<String, String> kept = forSameColumns(old);
    kept.keySet().removeAll(SCHEMAS);
    return kept;
  }

  // A column's bounding box is made of the outermost people's coordinates.
  private static String withoutBounds(String json) {
    JsonNode geo = Json.read(json, JsonNode.class, "A Parquet file's footer entry 'geo'");
    for (JsonNode column : geo.path("columns")) {
      if (column instanceof ObjectNode described) {
        described.remove("bbox");
      }
    }
    return Json.write(geo);
  }
}
