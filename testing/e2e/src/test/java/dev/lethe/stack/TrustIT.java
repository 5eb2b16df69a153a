package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Forgery;
import dev.lethe.ledger.Status;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only what is signed is acted on. */
class TrustIT extends Scenario {
  private void onSuppressions(String value) {
    lake.publish(lake.prefix + "erasure-suppressions", null, value.getBytes(UTF_8));
  }

  /** A stream on a host that has only the token and suppression keys. */
  private StreamsApp streamWithoutTheSigningKey() throws IOException {
    Path keys = Files.createDirectories(lake.folder.resolve("fewer-keys"));
    for (String key : List.of("token.key", "suppression.key")) {
      Files.copy(lake.folder.resolve("keys").resolve(key), keys.resolve(key));
    }
    StreamsApp app =
        new StreamsApp(
                Deployment.load(
                    Setups.write(
                        lake.folder.resolve("stream.yaml"),
                        "keys: fewer-keys\n"
                            + Files.readString(lake.deployment().settings().file()))),
                Clock.systemUTC())
            .start();
    lake.onClose(app::close);
    app.awaitStarted(new StopSignal());
    return app;
  }

  private void lift(String id) {
    lake.lethe("lift", "--subject", "rider", "--id", id, "--case", "BACK", "--confirm", "LIFT")
        .exits(0);
  }

  @Test
  void forgedAndGarbageSuppressionsSpareNobodyAndStopNothing() throws IOException {
    lake.configure(STREAMED, RIDERS);
    StreamsApp app = streamWithoutTheSigningKey();
    lake.eraser();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.await(lake.apply("B"), Status.APPLIED);
    lift("B");
    List<Map<String, Object>> real = lake.read("erasure-suppressions");
    onSuppressions(Json.write(Json.tree(real.get(0)).put("lift", true)));
    onSuppressions(
        Json.write(Json.tree(real.get(0)).put("subject", (String) real.get(1).get("subject"))));
    Stream.of(
            "hello",
            "{}",
            "{\"format\":1,\"digests\":[\"x\"]}",
            Json.write(Json.tree(real.get(0)).put("key", "another")))
        .forEach(this::onSuppressions);
    lake.land("riders", "{'rider_id':'A','name':'Again'}", "{'rider_id':'B','name':'Back'}");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "A null", "B Back");
    lake.await(lake.apply("C"), Status.APPLIED);
    assertThat(lake.lethe("doctor").exits(0).out())
        .contains("4 records that no eraser wrote, from offset 4 to 7");

    onSuppressions("{\"format\":2}");
    lake.send("riders", "{'rider_id':'D'}");
    eventually(
        () ->
            StreamHooks.problems(app, "riders").toString().matches(".*Offset 9 of .* Upgrade it.*"),
        () -> StreamHooks.problems(app, "riders").toString());
  }

  @Test
  void streamWithNoPublicKeyYetSuppressesButWaitsBeforeItSpares() throws IOException {
    lake.configure(STREAMED, RIDERS).lethe("table", "create").exits(0);
    lake.eraser();
    lake.await(lake.apply("A", "B"), Status.APPLIED);
    lift("B");
    lake.stopApps();
    FileUtils.deleteDirectory(lake.folder.resolve("lake/_lethe/ledger/_public_keys").toFile());
    StreamsApp app = streamWithoutTheSigningKey();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    lake.send("riders", "{'rider_id':'B','name':'Back'}");
    eventually(
        () ->
            StreamHooks.problems(app, "riders")
                .toString()
                .contains("Start an eraser of this version"),
        () -> StreamHooks.problems(app, "riders").toString());
    lake.eraser();
    lake.land("riders");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Back");
  }

  @Test
  void eraserWithAForgedLedgerErasesNobodyAndIsNotReady() throws Exception {
    lake.configure(RIDER, RIDERS);
    writeOwnRiders("riders", "A Ann");
    hold("--subject rider --id A");
    Forgery.edit(
        lake.deployment(),
        entry ->
            entry
                .replace("\"subject_type\":\"rider\"", "\"subject_type\":null")
                .replaceAll("\"subjects\":\\[[^]]*]", "\"subjects\":[]"));
    lake.apply("A");
    int port = Ports.next();
    Process eraser =
        new ProcessBuilder(
                Programs.lethe("512m", "eraser", "--monitoring-port", String.valueOf(port)))
            .directory(lake.folder.toFile())
            .redirectOutput(lake.folder.resolve("out").toFile())
            .redirectError(lake.folder.resolve("log").toFile())
            .start();
    try {
      eventually(
          () -> text("log").contains("entry 1 has a signature that does not fit it"),
          () -> text("log"));
      eventually(
          () ->
              Programs.get("http://127.0.0.1:" + port + "/ready")
                  .body()
                  .contains("eraser has stopped: The ledger"),
          () -> "not told");
      assertThat(Programs.get("http://127.0.0.1:" + port + "/ready").statusCode()).isEqualTo(503);
    } finally {
      eraser.destroy();
      eraser.waitFor();
    }
    assertThat(text("out")).isEmpty();
    assertThat(riders()).containsExactly("A Ann");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("cannot be trusted");
  }

  private String text(String file) {
    return Uncheck.get(() -> Files.readString(lake.folder.resolve(file)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"evidence", "a hold"})
  void ledgerThatIsBehindIsRefusedUntilSomeoneAcceptsIt(String lost) throws IOException {
    lake.configure(RIDER, RIDERS);
    writeOwnRiders("riders", "A Ann");
    release(hold("--table riders"));
    File home = lake.folder.resolve("lake/_lethe").toFile();
    File backup = lake.folder.resolve("backup").toFile();
    FileUtils.copyDirectory(home, backup);
    lake.eraser();
    if (lost.equals("evidence")) {
      lake.await(lake.request("", "A"), Status.PLANNED);
    } else {
      hold("--subject rider --id A");
      lake.awaitFirstRecheck();
    }
    lake.stopApps();
    if (lost.equals("evidence")) {
      // As after an upgrade: only the evidence topic knows.
      try (TopicAdmin topics = new TopicAdmin(lake.deployment().settings())) {
        topics.note(lake.prefix + "lethe-eraser-ledger", "");
      }
    }
    FileUtils.deleteDirectory(home);
    FileUtils.moveDirectory(backup, home);
    EraserApp eraser = lake.eraser();
    eraser.awaitStarted(new StopSignal());
    assertThat(eraser.problem().orElseThrow()).contains("behind what was already published");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("lethe evidence accept");
    assertThat(lake.lethe("evidence", "accept").exits(0).out()).contains("Nothing was changed");
    lake.lethe("evidence", "accept", "--case", "RESTORE-1", "--confirm", "ACCEPT").exits(0);
    lake.lethe("erase", "--subject", "rider", "--id", "A").exits(0);
    assertThat(lake.lethe("evidence", "export").out()).contains("RESTORE-1");
    lake.lethe("evidence", "verify").exits(0);
  }
}
