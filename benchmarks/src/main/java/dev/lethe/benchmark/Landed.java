package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.Commit;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.StopSignal;
import dev.lethe.subject.Deployment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Follows the log of the table of rides, whoever writes it. */
final class Landed {
  private final LakeTable table;
  private final Process writer;
  private final Map<String, Long> readableAt = new HashMap<>();
  private long version;
  private long rows;

  Landed(Deployment deployment, String name, Process writer) {
    this.table = LakeTable.of(deployment, deployment.table(name).contract());
    this.writer = writer;
  }

  LakeTable table() {
    return table;
  }

  long rows() {
    return rows;
  }

  /** When a data file was first seen in the log, by {@link System#nanoTime}. */
  long readableAt(String file) {
    return requireNonNull(readableAt.get(file));
  }

  void await(long wanted) {
    long deadline = System.nanoTime() + Duration.ofMinutes(15).toNanos();
    while (rows < wanted) {
      Optional<List<JsonNode>> actions = table.actions(version);
      long now = System.nanoTime();
      if (actions.isPresent()) {
        actions.get().stream()
            .filter(action -> action.has("add"))
            .forEach(action -> readableAt.put(action.at("/add/path").asText(), now));
        rows += requireNonNullElse(Commit.read(table, version++).orElseThrow().rowsAdded(), 0L);
      } else {
        Rig.require(
            writer.isAlive() && now < deadline && new StopSignal().pause(Duration.ofMillis(10)),
            "the writer has stopped; see its log");
      }
    }
  }
}
