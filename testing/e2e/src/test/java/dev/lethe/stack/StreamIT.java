package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.broker.Clients;
import dev.lethe.delta.TableDefinition;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.sink.SinkHooks;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(3)
class StreamIT extends Scenario {
  @Test
  void abortedRecordsAreSkippedAndTheirGapDoesNotHang() {
    lake.configure(STREAMED, RIDERS).stream();
    try (KafkaProducer<byte[], byte[]> producer =
        new Clients(lake.deployment().settings().kafka())
            .producer(Map.of("transactional.id", lake.prefix))) {
      producer.initTransactions();
      for (String ids : List.of("abc", "xy", "d")) {
        producer.beginTransaction();
        ids.chars()
            .forEach(
                id ->
                    producer.send(
                        new ProducerRecord<>(
                            lake.prefix + "raw",
                            ("{\"rider_id\":\"" + (char) id + "\"}").getBytes(UTF_8))));
        producer.flush();
        if (ids.equals("xy")) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
      }
    }
    lake.land("riders");
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("a", "b", "c", "d");
  }

  @Test
  void sinkThatDiesBetweenTheDeltaCommitAndKafkasLandsEachRecordOnce() {
    AtomicBoolean first = new AtomicBoolean(true);
    lake.configure(STREAMED, RIDERS).stream(
        () -> {},
        () -> {
          if (first.getAndSet(false)) {
            throw new IllegalStateException("crash");
          }
        });
    lake.land("riders", "{'rider_id':'1'}", "{'rider_id':'2'}");
    lake.land("riders", "{'rider_id':'3'}");
    assertThat(first).isFalse();
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void zombieSinkWithAnOverlappingBatchCommitsNothing() {
    lake.configure(STREAMED, RIDERS);
    Gate gate = new Gate();
    IntFunction<List<Map<String, Object>>> batch =
        size ->
            IntStream.range(0, size)
                .mapToObj(i -> Setups.json("{'rider_id':'" + i + "'}"))
                .toList();
    CompletableFuture<Boolean> zombie =
        CompletableFuture.supplyAsync(
            () -> SinkHooks.landAlone(lake.deployment(), "riders", batch.apply(4), 4, gate::pass));
    gate.awaitArrival();
    assertThat(SinkHooks.landAlone(lake.deployment(), "riders", batch.apply(2), 2, () -> {}))
        .isTrue();
    gate.open();
    assertThat(zombie.join()).isFalse();
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("0", "1");
  }

  @Test
  void rejectedRecordsAreRedrivenOnceAndTheLostOnesReported() {
    lake
        .configure(STREAMED, contract("riders", ID, "name: age, type: long, required: true"))
        .stream();
    lake.land("riders", "{'rider_id':'lost'}");
    lake.expire("raw");
    lake.land(
        "riders", "{'rider_id':'1'}", "{'rider_id': jane@example.com}", "{'rider_id':'2','age':3}");
    assertThat(lake.read("riders.rejected"))
        .extracting(record -> record.get("code"))
        .containsExactly("missing_required", "missing_required", "malformed_json");
    lake.stopApps();

    lake.configure(STREAMED, contract("riders", ID, "name: age, type: long", NAME)).stream();
    JsonNode report = lake.lethe("redrive", "riders", "--json").exits(1).json();
    assertThat(
            List.of(
                report.get("redriven").asInt(),
                report.get("still_rejected").size(),
                report.get("gone").size()))
        .containsExactly(1, 1, 1);
    assertThat(lake.lethe("redrive", "riders", "--json").json().get("redriven").asInt()).isZero();
    lake.land("riders", "{'rider_id':'3','name':'New'}");
    assertThat(riders()).containsExactlyInAnyOrder("1 null", "2 null", "3 New");
    assertThat(Servers.log() + lake.read("riders.rejected")).doesNotContain("jane@example.com");
  }

  @Test
  void registryOutageDelaysRecordsAndRejectsNone() throws IOException {
    URI url = URI.create("http://127.0.0.1:" + Ports.next());
    Path settings = lake.configure(STREAMED, RIDERS).deployment().settings().file();
    Files.writeString(
        settings, Files.readString(settings).replace(Servers.REGISTRY.toString(), url.toString()));
    EmbeddedRegistry registry = new EmbeddedRegistry(url, lake.folder.resolve("registry.json"));
    try (StreamsApp app = new StreamsApp(Deployment.load(settings), Clock.systemUTC()).start()) {
      app.awaitStarted(new StopSignal());
      byte[] record =
          MemoryRegistry.framed(
              new RestSchemaRegistry(RegistryAccess.open(url)),
              "{'type':'record','name':'R','fields':[{'name':'rider_id','type':'int'}]}",
              "{'rider_id':7}");
      registry.close();
      lake.publish(lake.prefix + "raw", null, record);
      eventually(
          () -> StreamHooks.problems(app, "riders").toString().contains("does not answer"),
          () -> "no outage was reported");
      registry = new EmbeddedRegistry(url, lake.folder.resolve("registry.json"));
      lake.land("riders");
    } finally {
      registry.close();
    }
    assertThat(riders()).containsExactly("7 null");
    assertThat(lake.read("riders.rejected")).isEmpty();
  }

  @Test
  void breakInOneTablesTopicStopsThatTableUntilItIsAccepted() {
    String settings =
        "streams: {riders: {topic: ~raw, clear: all}, remade: {topic: ~remade, clear: all}, other:"
            + " {topic: ~other, clear: all}}\n";
    lake.configure(settings, RIDERS, contract("remade", ID), contract("other", ID)).stream();
    lake.land("riders", "{'rider_id':'1'}");
    lake.stopApps();
    lake.send("riders", "{'rider_id':'expired'}");
    lake.expire("raw");
    lake.deleteTopic("remade");

    StreamsApp app = lake.stream();
    lake.land("other", "{'rider_id':'goes on'}");
    assertThat(StreamHooks.problems(app, "riders").toString())
        .contains("retention", "lethe table resume riders");
    assertThat(StreamHooks.problems(app, "remade").toString())
        .contains("deleted, re-created", "lethe table resume remade");
    for (String table : List.of("riders", "remade")) {
      assertThat(lake.lethe("table", "resume", table).exits(0).out())
          .contains("Nothing was changed");
      lake.lethe("table", "resume", table, "--confirm", "RESUME").exits(0);
      lake.land(table, "{'rider_id':'2'}");
    }
    assertThat(lake.rows("riders", "rider_id")).containsExactlyInAnyOrder("1", "2");
    assertThat(lake.rows("remade", "rider_id")).containsExactly("2");
  }

  @Test
  void instanceWithAnOlderContractStopsMasking() {
    StreamsApp old = lake.configure(STREAMED, RIDERS).stream();
    lake.configure(STREAMED, contract("riders", ID, NAME + ", masking: hash"));
    new TableDefinition(lake.deployment(), lake.deployment().table("riders")).fit();
    eventually(
        () -> StreamHooks.problems(old, "riders").toString().contains("would unmask"),
        () -> "the old masker goes on");
  }

  @Test
  void maskedRecordsThatExpiredBeforeTheFirstSinkAreAGap() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.land("riders", "{'rider_id':'1'}");
    lake.stopApps();
    lake.expire("riders.masked");
    FileUtils.deleteQuietly(lake.table("riders").folder().path().toFile());
    StreamsApp app = lake.stream();
    eventually(
        () -> StreamHooks.problems(app, "riders").toString().contains("no longer has the offsets"),
        () -> "the gap was passed in silence");
    lake.lethe("table", "resume", "riders", "--confirm", "RESUME").exits(0);
    lake.land("riders", "{'rider_id':'2'}");
    assertThat(riders()).containsExactly("2 null");
  }

  @Test
  void historyTableIsRefusedAtStartUpAndNothingIsWritten() {
    lake.configure(
        "streams: {a: {topic: ~a, clear: all}, riders: {topic: ~raw, clear: all}}\n",
        contract("a", ID),
        RIDERS + "materialization: {strategy: scd2}");
    assertThatThrownBy(lake::stream).hasMessageContaining("riders is materialized by scd2");
    assertThat(lake.folder.resolve("lake")).doesNotExist();
  }
}
