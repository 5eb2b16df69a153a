package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Run;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.MessyTrial;
import dev.lethe.fixture.messy.MessyLake;
import dev.lethe.fixture.messy.Planted;
import dev.lethe.fixture.messy.Truth;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.reload.Reloader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Takes generated lakes on a disk from a draft to {@code purged} with the commands, and then reads
 * every file. {@code -Dlethe.seeds=N} tries more.
 */
@Order(3)
class MessyLakesIT extends Scenario implements MessyTrial.Installation {
  private MessyTrial trial;
  private Path root;
  private String request;

  static LongStream seeds() {
    return MessyLake.seeds(3);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void adoptingLeadsToAPurgeThatLeavesNoTraceAndHarmsNobody(long seed) throws IOException {
    MessyLake messy = MessyLake.of(seed);
    start(messy);
    List<Path> unconcerned =
        files().stream()
            .filter(
                file ->
                    messy.places().stream()
                        .anyMatch(
                            place ->
                                !place.everHadHer() && file.startsWith(root.resolve(place.path()))))
            .toList();
    assertThat(tracesInAnyFile(messy.truth())).isNotEmpty();

    trial.erase();
    Outcome outcome = purge();
    if (outcome.status() == Status.APPLIED) {
      trial.check(outcome);
      outcome = followAdvice();
    }

    trial.expect(outcome, Status.PURGED);
    trial.check(outcome);
    assertThat(tracesInAnyFile(messy.truth())).as("A false 'purged', in %s", messy).isEmpty();
    assertThat(files()).as("The files of places that never had her").containsAll(unconcerned);
  }

  static LongStream fewerSeeds() {
    return seeds().filter(seed -> seed % 3 == 2);
  }

  @ParameterizedTest
  @MethodSource("fewerSeeds")
  void thoseWhoResembleHerAreNoFindingInAnyFile(long seed) throws IOException {
    start(MessyLake.of(seed).withHerOnlyAsACustomer());
    assertThat(trial.erase()).isEmpty();
    trial.expect(purge(), Status.PURGED);
  }

  private void start(MessyLake messy) throws IOException {
    root = lake.folder.resolve("lake");
    trial = new MessyTrial(messy, lake.folder, this);
    trial.setUp();
    Reloader files = Reloader.open(lake.deployment().settings().file(), Clock.systemUTC());
    EraserApp eraser = lake.eraser();
    StopSignal stop = new StopSignal();
    new Thread(() -> files.follow(eraser, stop)).start();
    lake.onClose(stop::stop);
  }

  @Override
  public void open(String settings) {
    lake.configure(settings);
  }

  @Override
  public void write(Planted place) throws IOException {
    PlainFiles.write(place, root.resolve(place.path()));
  }

  @Override
  public List<Map<String, Object>> read(Planted place) throws IOException {
    Path path = root.resolve(place.path());
    return place.form() == Planted.Form.TABLE
        ? PlainFiles.currentRows(path)
        : PlainFiles.records(path);
  }

  @Override
  public void draft() {
    Run.lethe("scan", root.toString(), "--draft", lake.folder.toString()).exits(1);
  }

  @Override
  public Outcome erase(String type, String id, boolean dryRun) {
    String command =
        "erase --json --subject "
            + type
            + " --id "
            + id
            + (dryRun ? "" : " --case DSR --confirm ERASE");
    request = answer(command.split(" ")).get("request_id").asText();
    return outcome();
  }

  @Override
  public Outcome goOn() throws IOException {
    JsonNode adoption = answer("adopt", request, "--confirm", "ADOPT", "--json");
    if (!adoption.get("adopted").asBoolean()) {
      removeAsAdvised(adoption);
      answer("recheck", "--json");
    }
    return outcome();
  }

  private Outcome followAdvice() throws IOException {
    removeAsAdvised(answer("adopt", request, "--json"));
    return purge();
  }

  /** Only a loose file or a table's past may have to go. A table's current rows must be erased. */
  private void removeAsAdvised(JsonNode adoption) throws IOException {
    for (JsonNode left : adoption.get("left")) {
      Planted place = trial.placeOf(left.get("place").asText()).orElseThrow();
      if (left.get("advice").asText().matches("(?is).*(remove|delete|vacuum).*")
          && !(place.form() == Planted.Form.TABLE && place.hasHer())) {
        FileUtils.deleteQuietly(root.resolve(place.path()).toFile());
        trial.forget(place);
      }
    }
  }

  private Outcome purge() {
    answer("purge", "--confirm", "PURGE", "--json");
    return outcome();
  }

  /** A command may answer yes or no, but must not refuse or fail. */
  private JsonNode answer(String... command) {
    Run run = lake.lethe(command);
    assertThat(run.status()).as("%s%s", run.out(), run.err()).isBetween(0, 1);
    return run.json();
  }

  private Outcome outcome() {
    return lake.book().find(request).orElseThrow().outcome();
  }

  private List<Path> files() throws IOException {
    return FileUtils.listFiles(root.toFile(), null, true).stream().map(File::toPath).toList();
  }

  /** Lethe's own ledger is among them. */
  private List<String> tracesInAnyFile(Truth truth) throws IOException {
    List<String> traces = new ArrayList<>();
    for (Path file : files()) {
      String name = root.relativize(file).toString();
      List<Map<String, Object>> records = PlainFiles.records(file);
      traces.addAll(truth.traces(name, name + "\n" + PlainFiles.text(file)));
      traces.addAll(
          name.contains("_delta_log")
              ? truth.traces(name, records.toString())
              : truth.traces(name, records));
    }
    return traces;
  }
}
