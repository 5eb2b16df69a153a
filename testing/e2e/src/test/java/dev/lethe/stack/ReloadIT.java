package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.monitor.Monitor;
import dev.lethe.reload.Reloader;
import dev.lethe.running.RunningApps;
import dev.lethe.stream.StreamProgress;
import dev.lethe.subject.Deployment;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files change under running apps. {@code ReloaderTest} has the rules of when a change counts. */
class ReloadIT extends Desked {
  private static final String HASHED = NAME + ", masking: hash";

  private final int monitorPort = Ports.next();

  private Reloader run(RunningApps.Kind... kinds) {
    Reloader files = Reloader.open(lake.deployment().settings().file(), Clock.systemUTC());
    Monitor monitor = new Monitor(files.current(), Optional.of(monitorPort));
    lake.onClose(monitor::close);
    RunningApps apps = new RunningApps(Set.of(kinds), files, monitor);
    lake.onClose(apps::close);
    apps.start();
    apps.awaitReady(new StopSignal());
    monitor.setReady(true);
    return files;
  }

  private String monitor(String page) {
    HttpResponse<String> answer = Programs.get("http://127.0.0.1:" + monitorPort + page);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  private static String keyed(String name) {
    return Setups.contract("latest", ID, name)
        + "primary_key: [rider_id]\nmaterialization: {strategy: merge}\n";
  }

  @ParameterizedTest(name = "tables share threads from {0} on")
  @ValueSource(ints = {2, 3})
  void newMaskIsTakenUpUnderLoadAndItsRemovalIsRefused(int shareFrom) {
    String settings =
        "streams: {riders: {topic: ~raw, clear: all}, latest: {topic: ~raw2, clear: all}}\n"
            + "scale: {share_from_tables: "
            + shareFrom
            + "}\n"
            + RIDER;
    lake.configure(settings, RIDERS, keyed(NAME));
    Reloader files = run(RunningApps.Kind.STREAM, RunningApps.Kind.KEEPER);
    List<String> sent = new ArrayList<>();
    Consumer<String> send =
        name -> {
          String id = "r" + sent.size();
          sent.add(id);
          Stream.of("riders", "latest")
              .forEach(
                  table -> lake.send(table, "{'rider_id':'" + id + "','name':'" + name + "'}"));
        };
    Consumer<Predicate<Reloader.State>> sendUntil =
        done ->
            TestDeployment.eventually(
                () -> {
                  send.accept("Early");
                  return done.test(files.state());
                },
                () -> files.state().toString());

    lake.configure(settings, Setups.contract("riders", ID, HASHED), keyed(HASHED));
    sendUntil.accept(state -> state.reloads() == 1);
    send.accept(SECRET);
    lake.configure(settings, RIDERS);
    sendUntil.accept(state -> state.refused().isPresent());
    send.accept(SECRET);

    for (String table : List.of("riders", "latest")) {
      assertThat(StreamProgress.await(files.current(), table, Duration.ofMinutes(2))).isTrue();
      assertThat(lake.rows(table, "rider_id")).containsExactlyInAnyOrderElementsOf(sent);
      assertThat(lake.rows(table, "name")).doesNotContain(SECRET);
    }
    assertThat(monitor("/ready")).contains("stay in force", "c0.yaml:6");
    assertThat(monitor("/health")).contains("degraded", "change of contracts or settings");
    assertThat(monitor("/metrics"))
        .contains("lethe_settings_reloads_total 1.0", "lethe_settings_refused 1.0", "jvm_memory")
        .containsPattern("lethe_records_masked_total\\{table=\"riders\"} [1-9]");
  }

  @Test
  void correctedSubjectsFinishAnOpenRequest() {
    deploy("", "");
    Reloader files = run(RunningApps.Kind.ERASER);
    String id = lake.apply("rider-ann");
    lake.await(id, Status.INCOMPLETE);

    lake.configure("desk: {port: " + port + "}\n" + rider(BY_EMAIL, ", mentions: [riders.memo]"));
    assertThat(lake.lethe("recheck").exits(0).err()).doesNotContain("has not taken up");

    assertThat(lake.book().find(id).orElseThrow().status()).isEqualTo(Status.APPLIED);
    assertThat(lake.rows("riders", "memo")).noneMatch(memo -> memo.contains("ann@"));
    assertThat(files.state().warnings()).isEmpty();
    assertThat(monitor("/metrics")).contains("lethe_eraser_active 1.0");
  }

  @Test
  void deskAndDoctorNameWhatTheEraserHasNotTakenUp() {
    deploy("", "");
    EraserApp eraser = lake.eraser();
    eraser.awaitReady(new StopSignal());
    Path added =
        Setups.write(
            lake.folder.resolve("contracts/trips.yaml"), Setups.contract("trips", ID, NAME));
    lake.lethe("table", "create", "trips").exits(0);

    awaitDeskWarns(true, "does not cover trips");
    assertThat(call("viewer", "GET", "/map", "").body())
        .contains("<h3>trips", "does not cover trips")
        .containsOnlyOnce("has not taken it up");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("does not cover trips");

    eraser.takeUp(Deployment.load(lake.deployment().settings()));
    awaitDeskWarns(false, "does not cover trips");
    assertThat(call("viewer", "GET", "/map", "").body()).doesNotContain("has not taken");
    lake.lethe("doctor").exits(0);

    Setups.write(added, "info: {");
    awaitDeskWarns(true, "trips.yaml:1");
    expect(201, "approver", "POST holds", "{'table':'trips','case_ref':'SUIT'}");
    assertThat(call("viewer", "GET", "/map", "").body()).contains("<h3>trips");
  }

  private void awaitDeskWarns(boolean expected, String words) {
    Supplier<String> warnings = () -> expect(200, "viewer", "GET health", "").toString();
    TestDeployment.eventually(() -> warnings.get().contains(words) == expected, warnings);
  }
}
