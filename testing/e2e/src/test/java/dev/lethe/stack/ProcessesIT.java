package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Run;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.subject.Deployment;
import java.io.BufferedWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What only a process of its own can show. */
@Order(2)
class ProcessesIT extends Scenario {
  @Test
  void devKeepsItsStateAcrossARestartAndEndsCleanlyOnSigterm() throws Exception {
    String settings =
        "kafka: {bootstrap.servers: '127.0.0.1:%d'}\nschema_registry: {url: 'http://127.0.0.1:%d'}\nstreams: {riders: {topic: raw, clear: all}}"
            .formatted(Ports.next(), Ports.next());
    Deployment deployment =
        Setups.deployment(lake.folder, settings + "\nmonitoring: {json_logs: true}", RIDERS);
    Path file = Setups.write(lake.folder.resolve("riders.csv"), "rider_id,name\n007,Ann\n");
    for (int run = 1; run <= 2; run++) {
      int port = Ports.next();
      Process dev = Programs.start(lake.folder, "dev", "--monitoring-port", String.valueOf(port));
      try {
        assertThat(Programs.get("http://127.0.0.1:" + port + "/ready").statusCode()).isEqualTo(200);
        Run.lethe(
                "produce",
                "riders",
                file.toString(),
                "--wait",
                "-c",
                deployment.settings().file().toString())
            .exits(0);
      } finally {
        dev.destroy();
      }
      assertThat(dev.waitFor()).isZero();
      assertThat(
              TableScan.rows(
                  LakeTable.of(deployment, deployment.table("riders").contract()).require()))
          .extracting(row -> row.get("rider_id"))
          .hasSize(run)
          .containsOnly("007");
      assertThat(Files.readAllLines(lake.folder.resolve("log")))
          .map(line -> Json.read(line, JsonNode.class, "A log line").get("message").asText())
          .anyMatch(line -> line.startsWith("riders: 1 masked, 0 rejected"))
          .noneMatch(line -> line.contains("has stopped"));
    }
  }

  @Test
  void fileOfTenTimesTheHeapStreamsThrough() throws Exception {
    lake.configure(STREAMED, contract("riders", ID, NAME));
    try (BufferedWriter file = Files.newBufferedWriter(lake.folder.resolve("big.jsonl"))) {
      for (int i = 0; i < 160_000; i++) {
        file.write("{\"rider_id\":" + i + ",\"name\":\"" + "x".repeat(4096) + "\"}\n");
      }
    }
    assertThat(Programs.run(lake.folder, Programs.lethe("64m", "produce", "riders", "big.jsonl")))
        .contains("Sent 160,000 records");
    lake.expire("raw");
  }
}
