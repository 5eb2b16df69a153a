package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.broker.Clients;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Status;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Tables that share one Streams application and one consumer for their sinks. */
@Order(2)
class SharedStreamIT extends Scenario {
  private static final String SHARED = "scale: {share_from_tables: 1}\n";

  private TestDeployment configure(String more, String... tables) {
    return lake.configure(
        RIDER
            + more
            + Arrays.stream(tables)
                .map(table -> table + ": {clear: all, topic: ~" + table + "}")
                .collect(joining(", ", "streams: {", "}\n")),
        Arrays.stream(tables).map(table -> contract(table, ID, NAME)).toArray(String[]::new));
  }

  private void land(String id, String... tables) {
    Arrays.stream(tables).forEach(table -> lake.send(table, "{'rider_id':'" + id + "'}"));
    Arrays.stream(tables).forEach(lake::land);
  }

  private void awaitProblem(StreamsApp app, String table, String text) {
    eventually(
        () -> StreamHooks.problems(app, table).toString().contains(text),
        () -> table + ": " + StreamHooks.problems(app, table));
  }

  @Test
  void eachRecordLandsOnceWhileInstancesWithOtherSettingsTakeOverFromEachOther() {
    StreamsApp apart = configure("", "a").stream();
    land("1", "a");
    StreamsApp shared = configure(SHARED, "a", "b").stream();
    land("2", "a", "b");
    apart.close();
    land("3", "a", "b");
    StreamsApp larger = configure(SHARED, "a", "b", "c").stream();
    land("4", "a", "b");
    shared.close();
    land("5", "a", "b", "c");
    configure("", "a", "b", "c").stream();
    land("6", "a", "b", "c");
    larger.close();
    land("7", "a", "b", "c");
    assertThat(lake.rows("a", "rider_id"))
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6", "7");
    assertThat(lake.rows("b", "rider_id")).containsExactlyInAnyOrder("2", "3", "4", "5", "6", "7");
    assertThat(lake.rows("c", "rider_id")).containsExactlyInAnyOrder("5", "6", "7");
    assertThat(lake.read("a.masked")).hasSize(7);
  }

  @Test
  void brokenTablesStopNoOtherAndKeepTheirPositions() {
    configure(SHARED, "expired", "deleted", "foreign", "good").stream();
    land("1", "expired", "deleted", "foreign", "good");
    lake.stopApps();
    lake.send("expired", "{'rider_id':'lost'}");
    lake.expire("expired");
    StreamsApp app = lake.stream();
    land("2", "deleted", "good");
    awaitProblem(app, "expired", "retention");
    assertThat(lake.lethe("table", "resume", "expired", "--confirm", "RESUME").exits(2).err())
        .contains("Stop every 'lethe stream'");
    lake.deleteTopic("deleted");
    lake.publish(lake.prefix + "foreign.masked", null, new byte[] {7});
    awaitProblem(app, "deleted", "deleted, re-created");
    awaitProblem(app, "foreign", "Offset");
    land("3", "good");
    lake.stopApps();
    for (String table : List.of("expired", "deleted")) {
      lake.lethe("table", "resume", table, "--confirm", "RESUME").exits(0);
    }
    lake.stream();
    land("4", "expired", "deleted", "good");
    assertThat(lake.rows("expired", "rider_id")).containsExactlyInAnyOrder("1", "4");
    assertThat(lake.rows("deleted", "rider_id")).containsExactlyInAnyOrder("1", "2", "4");
    assertThat(lake.rows("good", "rider_id")).containsExactlyInAnyOrder("1", "2", "3", "4");
  }

  @Test
  void resumeIsRefusedWhileTheStreamLivesThoughItsApplicationIsDown() {
    configure(SHARED, "only").stream();
    land("1", "only");
    lake.stopApps();
    lake.send("only", "{'rider_id':'2'}");
    lake.expire("only");
    // With no table that may run, the application's group has no member, as in a restart.
    awaitProblem(lake.stream(), "only", "retention");
    try (TopicAdmin topics = new TopicAdmin(lake.deployment().settings())) {
      TestDeployment.eventually(
          () -> topics.hasMembers(lake.prefix + "lethe-mask-alive+shared"), () -> "no member");
    }

    assertThat(lake.lethe("table", "resume", "only", "--confirm", "RESUME").exits(2).err())
        .contains("Stop every 'lethe stream'");
    lake.stopApps();
    lake.lethe("table", "resume", "only", "--confirm", "RESUME").exits(0);
  }

  @Test
  void registryOutageDelaysOnlyTheRecordsThatNeedIt() throws IOException {
    URI url = URI.create("http://127.0.0.1:" + Ports.next());
    Path file = lake.folder.resolve("registry.json");
    EmbeddedRegistry registry = new EmbeddedRegistry(url, file);
    try {
      StreamsApp app =
          configure(
              SHARED
                  + "kafka: {bootstrap.servers: '%s'}\nschema_registry: {url: '%s'}\n"
                      .formatted(Servers.KAFKA, url),
              "avro",
              "json")
              .stream();
      land("1", "avro", "json");
      byte[] record =
          MemoryRegistry.framed(
              new RestSchemaRegistry(RegistryAccess.open(url)),
              "{'type':'record','name':'R','fields':[{'name':'rider_id','type':'int'}]}",
              "{'rider_id':3}");
      registry.close();
      lake.send("avro", "{'rider_id':'2'}");
      lake.publish(lake.prefix + "avro", null, record);
      lake.send("avro", "{'rider_id':'4'}");
      awaitProblem(app, "avro", "does not answer");
      land("2", "json");
      assertThat(StreamHooks.problems(app, "json")).isEmpty();
      registry = new EmbeddedRegistry(url, file);
      lake.land("avro");
    } finally {
      registry.close();
    }
    assertThat(lake.rows("avro", "rider_id")).containsExactlyInAnyOrder("1", "2", "3", "4");
    assertThat(lake.read("avro.rejected")).isEmpty();
  }

  @Test
  void tableWhoseRecordsTheBrokerRefusesRestsAndLosesNothing() {
    StreamsApp app = configure(SHARED, "capped", "good").stream();
    land("1", "capped", "good");
    capMaskedTopic("10");
    lake.send("capped", "{'rider_id':'2'}");
    awaitProblem(app, "capped", "larger than its topic takes");
    land("2", "good");
    assertThat(StreamHooks.problems(app, "good")).isEmpty();
    capMaskedTopic("1000000");
    land("3", "capped", "good");
    for (String table : List.of("capped", "good")) {
      assertThat(lake.rows(table, "rider_id")).containsExactlyInAnyOrder("1", "2", "3");
    }
  }

  private void capMaskedTopic(String bytes) {
    String topic = lake.prefix + "capped.masked";
    Clients clients = new Clients(lake.deployment().settings().kafka());
    try (Admin admin = clients.admin();
        TopicAdmin topics = new TopicAdmin(lake.deployment().settings())) {
      clients.await(
          admin
              .incrementalAlterConfigs(
                  Map.of(
                      new ConfigResource(ConfigResource.Type.TOPIC, topic),
                      List.of(
                          new AlterConfigOp(
                              new ConfigEntry("max.message.bytes", bytes),
                              AlterConfigOp.OpType.SET))))
              .all());
      eventually(
          () -> bytes.equals(topics.config(topic).get("max.message.bytes")),
          () -> "the limit is the old one");
    }
  }

  @Test
  void offsetsThatKafkaDroppedFromATablesOwnGroupComeBack() {
    configure(SHARED, "idle").stream();
    land("1", "idle");
    lake.stopApps();
    Clients clients = new Clients(lake.deployment().settings().kafka());
    try (Admin admin = clients.admin()) {
      clients.await(admin.deleteConsumerGroups(List.of(lake.prefix + "lethe-mask-idle")).all());
    }
    lake.stream();
    land("2", "idle");
    assertThat(lake.rows("idle", "rider_id")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void stalledSinkHoldsUpNoOtherAndCommitsNobodyWhoWasErasedMeanwhile() {
    Gate gate = new Gate();
    configure(SHARED, "stalled", "good").stream(gate::pass, () -> {});
    try {
      lake.send("stalled", "{'rider_id':'A','name':'" + SECRET + "'}");
      gate.awaitArrival();
      land("B", "good");
      lake.eraser();
      lake.await(lake.apply("A"), Status.APPLIED);
    } finally {
      gate.open();
    }
    lake.land("stalled");
    assertThat(lake.rows("stalled", "rider_id", "name")).containsExactly("A null");
  }
}
