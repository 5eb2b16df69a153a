package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.delta.Append;
import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Status;
import dev.lethe.monitor.Monitor;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.schemas.ErasureRequest;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import dev.lethe.table.Schema;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One bad answer from a registry, a broker or a topic costs nothing, and its cause is told. */
@Order(2)
class BadAnswersIT extends Scenario {
  private static final String BOMBED =
      "streams: {riders: {topic: ~raw, clear: all}, other: {topic: ~other, clear: all}}\n" + RIDER;

  /** As hosted brokers have. The broker makes one by its name. */
  public static final class Capped implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata topic) {
      if (Long.parseLong(topic.configs().getOrDefault("max.message.bytes", "0")) > 3 << 20
          || Long.parseLong(topic.configs().getOrDefault("segment.ms", "600000")) < 600_000
          || topic.topic().equals("banned")) {
        throw new PolicyViolationException("Not on this plan.");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void topicsAreCreatedWithinABrokersCaps() {
    String kafka = "127.0.0.1:" + Ports.next();
    try (EmbeddedBroker broker =
            new EmbeddedBroker(
                kafka,
                lake.folder.resolve("kafka"),
                properties ->
                    properties.put("create.topic.policy.class.name", Capped.class.getName()));
        TestDeployment closedFirst = lake) {
      closedFirst
          .configure(
              "kafka: {bootstrap.servers: '"
                  + kafka
                  + "'}\nschema_registry: {url: '"
                  + Servers.REGISTRY
                  + "'}\ntopics: {prefix: ~, retention: PT30M}\n"
                  + STREAMED,
              RIDERS)
          .stream();
      lake.land(
          "riders",
          "{'rider_id':'A','name':'Ann'}",
          "{'rider_id':'B','name':'" + "x".repeat(3 << 20) + "'}");
      assertThat(riders()).containsExactly("A Ann");
      assertThat(lake.lethe("rejected", "riders").exits(1).out()).contains("too_large");
      assertThat(lake.lethe("doctor").out()).contains("up to 2,097,152 bytes");
      try (TopicAdmin topics = new TopicAdmin(lake.deployment().settings())) {
        assertThatThrownBy(() -> topics.ensureRaw("banned"))
            .hasMessageContainingAll("Not on this plan.", "Create it yourself");
      }
    }
  }

  @Test
  void requestWhoseSchemaComesLateIsShownAndThenTakenUp() throws IOException {
    URI url = URI.create("http://127.0.0.1:" + Ports.next());
    try (EmbeddedRegistry registry =
            new EmbeddedRegistry(url, lake.folder.resolve("registry.json"));
        TestDeployment closedFirst = lake) {
      closedFirst
          .configure(
              "kafka: {bootstrap.servers: '"
                  + Servers.KAFKA
                  + "'}\nschema_registry: {url: '"
                  + url
                  + "'}\n"
                  + RIDER,
              RIDERS)
          .eraser();
      writeOwnRiders("riders", "A Ann");
      lake.await(lake.request("", "A"), Status.PLANNED);
      eventually(
          () -> !Programs.get(url + "/schemas/ids/2").body().contains("error_code"),
          () -> "the relay has not registered its two schemas");
      byte[] request =
          MemoryRegistry.framed(
              new MemoryRegistry(),
              ErasureRequest.newBuilder()
                  .setRequestId("late")
                  .setSubjectType("rider")
                  .setSubjectIds(List.of("A"))
                  .setDryRun(false)
                  .setConfirm("ERASE")
                  .setCaseRef("CASE")
                  .build());
      request[4] = 3;
      lake.publish(lake.prefix + "erasure-requests", null, request);
      eventually(() -> lake.lethe("status").out().contains("unknown_schema"), () -> "not shown");
      assertThat(
              new RestSchemaRegistry(RegistryAccess.open(url))
                  .register("requests", ErasureRequest.getClassSchema()))
          .isEqualTo(3);
      lake.await("late", Status.APPLIED);
      assertThat(lake.lethe("status").out()).doesNotContain("unknown_schema");
    }
  }

  @Test
  void offsetsSurviveAnotherEnginesCheckpointAndVanishedOnesStopTheTable() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.land("riders", "{'rider_id':'A'}");
    lake.land("riders", "{'rider_id':'B'}");
    lake.stopApps();
    lake.sql(
        "ALTER TABLE @riders SET TBLPROPERTIES (delta.setTransactionRetentionDuration = 'interval"
            + " 30 days', delta.checkpointInterval = 1)");
    lake.lethe("table", "optimize", "riders").exits(0);
    lake.stream();
    lake.land("riders", "{'rider_id':'C'}");
    lake.stopApps();

    lake.sql(
        "ALTER TABLE @riders SET TBLPROPERTIES (delta.setTransactionRetentionDuration = 'interval 0"
            + " seconds')",
        "ALTER TABLE @riders UNSET TBLPROPERTIES (delta.setTransactionRetentionDuration)");
    StreamsApp app = lake.stream();
    eventually(
        () -> StreamHooks.problems(app, "riders").toString().contains("has lost the offset"),
        () -> StreamHooks.problems(app, "riders").toString());
    assertThat(lake.lethe("doctor").exits(1).out()).contains("has lost the offset");
    lake.stopApps();
    assertThat(lake.lethe("table", "resume", "riders", "--confirm", "RESUME").exits(0).out())
        .contains("Go on from offset");
    lake.stream();
    lake.land("riders", "{'rider_id':'D'}");
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("A", "B", "C", "D");
  }

  @Test
  void rowsFromAnEarlierTopicAreNoSignOfVanishedOffsets() {
    lake.configure(STREAMED, RIDERS).lethe("table", "create").exits(0);
    new Append(
            lake.table("riders"),
            lake.table("riders").require(),
            List.of(
                Map.of(
                    "rider_id",
                    "old",
                    Schema.PARTITION,
                    0,
                    Schema.OFFSET,
                    0L,
                    Schema.INGESTED_AT,
                    Instant.EPOCH)),
            List.of())
        .commit(Map.of());
    lake.stream();
    lake.land("riders", "{'rider_id':'A'}", "{'rider_id':'B'}");
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("old", "A", "B");
  }

  /** Sends one compressed batch from a process of its own, so that the tests' heap is spared. */
  private void bomb(String topic, int records, int megabytesEach) throws Exception {
    Programs.run(
        lake.folder,
        Programs.java(),
        "-Xmx2g",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        System.getProperty("java.class.path"),
        Bomb.class.getName(),
        Servers.KAFKA,
        lake.prefix + topic,
        String.valueOf(records),
        String.valueOf(megabytesEach));
  }

  private void awaitLog(String text) {
    Supplier<String> log = () -> Uncheck.get(() -> Files.readString(lake.folder.resolve("log")));
    eventually(() -> log.get().contains(text), log);
  }

  @Test
  void batchThatOpensToMoreThanTheHeapStopsNoOtherTableAndLosesNothing() throws Exception {
    lake.configure(BOMBED, RIDERS, contract("other", ID, NAME));
    Process small = Programs.start(lake.folder, "256m", List.of("stream"));
    try {
      bomb("raw", 300, 1);
      lake.land("riders", "{'rider_id':'A'}");
      bomb("raw", 1, 300);
      lake.send("riders", "{'rider_id':'B'}");
      awaitLog("opens to more than this process's heap");
      lake.land("other", "{'rider_id':'goes on'}");
      assertThat(small.isAlive()).isTrue();
    } finally {
      small.destroy();
      small.waitFor();
    }
    Process large = Programs.start(lake.folder, "stream");
    try {
      lake.land("riders");
    } finally {
      large.destroy();
      large.waitFor();
    }
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("A", "B");
    assertThat(lake.lethe("rejected", "riders", "--json").json().get("reasons"))
        .extracting(reason -> reason.get("code").asText() + " " + reason.get("count"))
        .containsExactly("unknown_format 300", "too_large 1");
  }

  @Test
  void batchThatOpensToMoreThanTheErasersHeapLosesNoRequest() throws Exception {
    lake.configure(STREAMED, RIDERS);
    writeOwnRiders("riders", "A Ann");
    String before = lake.request("", "A");
    bomb("erasure-requests", 300, 1);
    String after = lake.request("", "A");
    Process eraser = Programs.start(lake.folder, "256m", List.of("eraser"));
    try {
      lake.await(before, Status.PLANNED);
      lake.await(after, Status.PLANNED);
    } finally {
      eraser.destroy();
      eraser.waitFor();
    }
  }

  @Test
  void doctorAndReadinessTellOfRejectionsAndOfAStoppedTable() {
    lake.configure(STREAMED, contract("riders", ID, "name: born, type: date"));
    int port = Ports.next();
    Supplier<HttpResponse<String>> ready =
        () -> Programs.get("http://127.0.0.1:" + port + "/ready");
    try (Monitor monitor = new Monitor(lake.deployment(), Optional.of(port))) {
      monitor.watch(lake.stream());
      monitor.setReady(true);
      lake.land("riders", "{'rider_id':'A'}", "junk");
      assertThat(ready.get().statusCode()).isEqualTo(200);
      lake.publish(lake.prefix + "riders.rejected", null, "hello".getBytes(UTF_8));
      lake.land(
          "riders",
          Collections.nCopies(6, "{'rider_id':'B','born':'" + SECRET + "'}")
              .toArray(String[]::new));
      assertThat(ready.get().statusCode()).isEqualTo(503);
      assertThat(ready.get().body() + lake.lethe("doctor").exits(1).out())
          .containsSubsequence("7 of the newest 8", "7 of the newest 8");
      assertThat(lake.lethe("rejected", "riders").exits(1).out())
          .contains("7 rejected records", "passed over: 1")
          .containsPattern("type_mismatch +born +6 +0 +2 +2 3 4 5 6 7")
          .doesNotContain(SECRET);
      lake.lethe("redrive", "riders").exits(1);

      lake.publish(lake.prefix + "riders.masked", null, "not masked".getBytes(UTF_8));
      eventually(
          () -> ready.get().body().contains("sink of riders has stopped: Offset"),
          () -> ready.get().body());
      assertThat(lake.lethe("doctor").exits(1).out())
          .contains("It has stopped: records wait at offset");
    }
  }
}
