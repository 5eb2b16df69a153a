package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.lethe.delta.FileBounds;
import dev.lethe.delta.LooseFiles;
import dev.lethe.json.Json;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** What an action says of one data file's values. */
record FileAction(ObjectNode json) {
  private static final String TEXT = "stats";

  /**
   * The lowest and the highest values as rows, from the statistics in text and those in columns.
   */
  List<JsonNode> bounds() {
    return Stream.of(statistics(), json.path("stats_parsed"))
        .flatMap(all -> Stream.of(all.path(FileBounds.MIN), all.path(FileBounds.MAX)))
        .toList();
  }

  /** Whether its statistics are text that is no JSON, and so could be anything. */
  boolean isGarbled() {
    return !json.path(TEXT).asText("").isBlank() && !statistics().isObject();
  }

  /** As a row. A removal need not list them, so those in the file's path count too. */
  ObjectNode partition() {
    ObjectNode values = Json.object();
    for (String folder : Splitter.on('/').split(URI.create(path()).getPath())) {
      String[] pair = folder.split("=", 2);
      if (pair.length == 2) {
        values.put(LooseFiles.decoded(pair[0]), LooseFiles.decoded(pair[1]));
      }
    }
    return json.get("partitionValues") instanceof ObjectNode listed
        ? values.setAll(listed)
        : values;
  }

  String path() {
    return json.path("path").asText();
  }

  Instant removedAt() {
    return Instant.ofEpochMilli(json.path("deletionTimestamp").asLong());
  }

  /**
   * Drops all bounds from the text, as {@link FileBounds} asks. Those in columns go where they pass
   * a test: a column with more nulls in it can take more room.
   */
  void dropBounds(BiPredicate<String, JsonNode> isTelling) {
    if (statistics() instanceof ObjectNode statistics) {
      json.put(TEXT, Json.write(FileBounds.without(statistics)));
    } else if (isGarbled()) {
      json.remove(TEXT);
    }
    for (String end : List.of(FileBounds.MIN, FileBounds.MAX)) {
      if (json.path("stats_parsed").get(end) instanceof ObjectNode row) {
        row.properties().removeIf(cell -> isTelling.test(cell.getKey(), cell.getValue()));
      }
    }
  }

  private JsonNode statistics() {
    return Json.readOrMissing(json.path(TEXT).asText(""));
  }

  @Override
  public String toString() {
    return "FileAction[hidden]";
  }
}
