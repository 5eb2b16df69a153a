package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Status;
import dev.lethe.monitor.Monitor;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MonitorIT extends Scenario {
  private final int port = Ports.next();

  private HttpResponse<String> get(String page) {
    return Programs.get("http://127.0.0.1:" + port + page);
  }

  private void awaitMetrics(String... lines) {
    TestDeployment.eventually(
        () -> get("/metrics").body().lines().toList().containsAll(List.of(lines)),
        () -> get("/metrics").body());
  }

  @Test
  void metricsCountWhatHappensAndNameNoOne() throws IOException {
    lake.configure(
        STREAMED.replace("[rider_id]", "[rider_id], person_keys: true")
            + "erasure: {due: PT0S}\ndesk: {port: "
            + Ports.next()
            + "}",
        RIDERS,
        Setups.contract("absent", ID, NAME));
    try (Monitor monitor = new Monitor(lake.deployment(), Optional.of(port))) {
      assertThat(get("/ready").statusCode()).isEqualTo(503);
      monitor.watch(lake.stream());
      monitor.watch(lake.eraser());
      monitor.setReady(true);
      lake.land("riders", "{'rider_id':'rdr-77','name':'Annika'}", "not JSON");
      lake.await(lake.apply("rdr-77"), Status.INCOMPLETE);
      lake.land("riders", "{'rider_id':'rdr-77','name':'Annika'}");
      awaitMetrics(
          "lethe_records_masked_total{table=\"riders\"} 2.0",
          "lethe_records_rejected_total{table=\"riders\"} 1.0",
          "lethe_records_suppressed_total{app=\"stream\",table=\"riders\"} 1.0",
          "lethe_records_landed_total{app=\"stream\",table=\"riders\"} 2.0",
          "lethe_lag_offsets{stage=\"mask\",table=\"riders\"} 0.0",
          "lethe_requests_open{status=\"incomplete\"} 1.0",
          "lethe_requests_overdue 1.0",
          "lethe_retention_breached_tables 0.0",
          "lethe_requests_unshredded 0.0",
          "lethe_service_up{service=\"key_store\"} 1.0",
          "lethe_service_up{service=\"desk\"} 0.0",
          "lethe_eraser_active 1.0");
      assertThat(get("/ready").statusCode()).isEqualTo(200);
      assertThat(get("/ready").body()).contains("Overdue: 1 request");
      assertThat(lake.lethe("doctor").exits(1).out())
          .contains("q1 was due at", "The desk does not answer");
      assertThat(get("/health").body()).contains("\"status\"");
      String metrics = get("/metrics").body();
      assertThat(metrics).contains("lethe_commit_seconds_sum").doesNotContain("rdr-77", "Annika");
      for (String page :
          List.of("deploy/alerts.yml", "deploy/dashboard.json", "docs/operations.md")) {
        assertThat(words("(?m)^([a-z_]+)[ {]", metrics))
            .containsAll(
                words(
                    "(?<!_)((?:lethe|jvm)_[a-z_]+)",
                    Files.readString(Setups.root().resolve(page))));
      }
      assertPanelsUseRealLabels(metrics);

      lake.stopApps();
      lake.send("riders", "{'rider_id':'B'}");
      awaitMetrics(
          "lethe_lag_offsets{stage=\"mask\",table=\"riders\"} 1.0", "lethe_eraser_active 0.0");
    }
  }

  private static List<String> words(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** Each label that a query selects, groups or names its series by is on that query's metric. */
  private static void assertPanelsUseRealLabels(String metrics) throws IOException {
    JsonNode dashboard =
        Json.read(
            Files.readString(Setups.root().resolve("deploy/dashboard.json")),
            JsonNode.class,
            "The dashboard");
    assertThat(dashboard.findParents("expr"))
        .hasSizeGreaterThan(10)
        .allSatisfy(
            query -> {
              String text = query.get("expr").asText();
              String name = words("((?:lethe|jvm)_[a-z_]+)", text).get(0);
              String sample =
                  metrics
                      .lines()
                      .filter(line -> line.matches(name + "[ {].*"))
                      .findFirst()
                      .orElseThrow();
              // Prometheus adds the instance.
              List<String> labels =
                  Stream.concat(words("(\\w+)=", sample).stream(), Stream.of("instance")).toList();
              assertThat(labels)
                  .as(text)
                  .containsAll(words("(\\w+)=", text))
                  .containsAll(words("\\{\\{(\\w+)", query.path("legendFormat").asText()))
                  .containsAll(
                      words("by \\((.*?)\\)", text).stream()
                          .flatMap(list -> Stream.of(list.split(", ")))
                          .toList());
            });
  }
}
