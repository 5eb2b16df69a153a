package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One line of a table's history. It leaves out the operation's parameters, which can hold ids.
 *
 * @param rowsAdded in the added files; null where the log has no counts
 * @param label what Lethe wrote into one of its own commits
 */
public record Commit(
    long version,
    Instant time,
    String operation,
    int filesAdded,
    int filesRemoved,
    @Nullable Long rowsAdded,
    Map<String, Long> rows,
    @Nullable String label) {
  private static final Map<String, String> METRICS =
      Map.of(
          "numTargetRowsInserted",
          "inserted",
          "numTargetRowsUpdated",
          "updated",
          "numTargetRowsDeleted",
          "deleted",
          "numUpdatedRows",
          "updated",
          "numDeletedRows",
          "deleted");

  /** The commits that the log still has, oldest first. */
  public static Stream<Commit> history(LakeTable table) {
    return LongStream.rangeClosed(new TableLog(table).lowestVersion(), table.require().getVersion())
        .mapToObj(version -> read(table, version))
        .flatMap(Optional::stream);
  }

  public static Optional<Commit> read(LakeTable table, long version) {
    return table
        .actions(version)
        .map(actions -> of(version, table.committedAt(version, actions), actions));
  }

  private static Commit of(long version, Instant time, List<JsonNode> actions) {
    JsonNode info = only(actions, "commitInfo").findFirst().orElse(Json.object());
    List<JsonNode> counts =
        only(actions, "add").map(add -> FileBounds.statisticsOf(add).path("numRecords")).toList();
    Map<String, Long> rows = new TreeMap<>();
    METRICS.forEach(
        (metric, name) ->
            Optional.ofNullable(info.path("operationMetrics").get(metric))
                .ifPresent(count -> rows.put(name, count.asLong())));
    String label = info.path("userMetadata").asText();
    boolean fence =
        only(actions, "metaData")
            .anyMatch(metadata -> metadata.path("configuration").has("lethe.fence"));
    return new Commit(
        version,
        time,
        info.path("operation").asText("unknown"),
        counts.size(),
        (int) only(actions, "remove").count(),
        counts.stream().allMatch(JsonNode::isNumber)
            ? counts.stream().mapToLong(JsonNode::asLong).sum()
            : null,
        rows,
        label.startsWith("lethe ")
            ? label
            : fence && info.path("engineInfo").asText().endsWith(LakeTable.ENGINE_INFO)
                ? "lethe fence"
                : null);
  }

  private static Stream<JsonNode> only(List<JsonNode> actions, String kind) {
    return actions.stream()
        .filter(action -> action.hasNonNull(kind))
        .map(action -> action.get(kind));
  }
}
