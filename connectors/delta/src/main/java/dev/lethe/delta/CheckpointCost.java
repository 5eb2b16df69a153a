package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;

/** A checkpoint's cost grows with the files that it lists, so a large table gets one less often. */
public final class CheckpointCost {
  private static final int ACTIONS_PER_COMMIT = 500;

  private CheckpointCost() {}

  public static boolean isWorthIt(Place log, long version) {
    try {
      JsonNode last =
          Json.read(
              Store.of(log).read(log.resolve("_last_checkpoint")).orElse("{}"),
              JsonNode.class,
              "_last_checkpoint");
      return last.path("version").asLong() > version
          || version - last.path("version").asLong()
              >= last.path("size").asLong() / ACTIONS_PER_COMMIT;
    } catch (Refusal damaged) {
      return true;
    }
  }
}
