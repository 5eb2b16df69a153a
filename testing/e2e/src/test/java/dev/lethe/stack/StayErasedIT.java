package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.eventually;
import static dev.lethe.stack.TestDeployment.summary;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.TableScan;
import dev.lethe.eraser.EraserApp;
import dev.lethe.eraser.EraserHooks;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.request.Step;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamsApp;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(3)
class StayErasedIT extends Scenario {
  @Test
  void stalledSinkCannotCommitAcrossTheFence() {
    Gate gate = new Gate();
    lake.configure(STREAMED, RIDERS).stream(gate::pass, () -> {});
    lake.eraser();
    lake.send("riders", "{'rider_id':'A','name':'Ann Planted'}", "{'rider_id':'B','name':'Bob'}");
    gate.awaitArrival();
    try {
      assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED)))
          .containsExactly("riders no_match 0 0");
    } finally {
      gate.open();
    }
    lake.land("riders");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
    assertThat(Residue.find(lake.folder.resolve("lake"), "Ann Planted")).isEmpty();
  }

  @Test
  void erasureFinishesBesideABusyStream() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.eraser();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    StopSignal stop = new StopSignal();
    CompletableFuture<Integer> load =
        CompletableFuture.supplyAsync(
            () -> {
              int sent = 0;
              for (; stop.pause(Duration.ofMillis(20)); sent++) {
                lake.send(
                    "riders", "{'rider_id':'A','name':'Ann'}", "{'rider_id':'B','name':'Bob'}");
              }
              return sent;
            });
    try {
      assertThat(lake.await(lake.apply("A"), Status.APPLIED).timeline())
          .extracting(RequestState.Step::status)
          .containsExactly(Status.ACCEPTED, Status.APPLIED);
    } finally {
      stop.stop();
    }
    long sent = load.join();
    lake.land("riders");
    assertThat(riders().stream().collect(groupingBy(row -> row, Collectors.counting())))
        .isEqualTo(Map.of("A null", sent + 1, "B Bob", sent));
  }

  @Test
  void pauseOfADeadEraserExpires() {
    lake.configure(STREAMED + "erasure: {pause: PT1S}", RIDERS).stream();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    Gate gate = new Gate();
    lake.eraser(
        step -> {
          if (step == Step.REWRITE_BEGUN) {
            gate.pass();
          }
        });
    String request = lake.apply("A");
    gate.awaitArrival();
    try {
      lake.land("riders", "{'rider_id':'B','name':'Bob'}");
    } finally {
      gate.open();
    }
    assertThat(summary(lake.await(request, Status.APPLIED))).containsExactly("riders applied 1 1");
  }

  @Test
  void replayBringsNobodyBackAndALiftSparesOnlyNewRecords() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.eraser();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}", "{'rider_id':'B','name':'Bob'}");
    lake.lethe("lift", "--subject", "rider", "--id", "A", "--case", "BACK", "--confirm", "LIFT")
        .exits(2);
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.land("riders", "{'rider_id':'A','name':'Late'}");
    lake.lethe("lift", "--subject", "rider", "--id", "A", "--case", "BACK", "--confirm", "LIFT")
        .exits(0);
    lake.land("riders", "{'rider_id':'A','name':'Anew'}");
    lake.stopApps();

    lake.lethe("table", "resume", "riders", "--from", "start", "--confirm", "RESUME").exits(0);
    StreamsApp app = lake.stream();
    lake.land("riders");
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 0 rows");
    assertThat(riders().stream().collect(groupingBy(row -> row, Collectors.counting())))
        .isEqualTo(Map.of("A null", 4L, "A Anew", 2L, "B Bob", 2L));
    assertThat(app.tables().get(0).counts().suppressed()).isEqualTo(2);
  }

  @Test
  void recheckErasesAfterARestoreAndInANewTable() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.eraser();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}", "{'rider_id':'B','name':'Bob'}");
    lake.await(lake.apply("nobody"), Status.APPLIED);
    lake.lethe("recheck").exits(0);
    long checkedClean = lake.version("riders");
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.sql("RESTORE TABLE @riders TO VERSION AS OF " + checkedClean);
    lake.land("riders", "{'rider_id':'A','name':'Late'}");
    assertThat(riders()).containsExactlyInAnyOrder("A Ann", "A null", "B Bob");
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 1 row");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "A null", "B Bob");

    lake.stopApps();
    lake.configure(STREAMED + "erasure: {recheck: PT1S}", RIDERS, contract("added", ID, NAME));
    writeRiders("added", "A Ann", "B Bob");
    lake.eraser();
    lake.await(
        request,
        state -> state.status() == Status.APPLIED && summary(state).contains("added applied 1 1"));
    assertThat(lake.rows("added", "name")).containsExactlyInAnyOrder("null", "Bob");
  }

  @Test
  void recheckAfterAnErasureReadsOnlyTheFilesThatAreNew() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeRiders("riders", "B Bob");
    Path old = TableScan.files(lake.table("riders").require()).get(0).path().path();
    writeRiders("riders", "A Ann");
    lake.await(lake.apply("nobody"), Status.APPLIED);
    lake.lethe("recheck").exits(0);
    lake.await(lake.apply("A"), Status.APPLIED);
    // Reading this file would now fail.
    byte[] bytes = Files.readAllBytes(old);
    Files.write(old, new byte[bytes.length]);
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 0 rows");
    Files.write(old, bytes);
    writeRiders("riders", "A Again");
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 1 row");
  }

  @Test
  void recheckIsNotFooledByABackupFromBeforeTheLastErasure() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeRiders("riders", "A Ann");
    lake.await(lake.apply("nobody"), Status.APPLIED);
    lake.lethe("recheck").exits(0);
    File folder = lake.table("riders").folder().path().toFile();
    File backup = lake.folder.resolve("backup").toFile();
    FileUtils.copyDirectory(folder, backup);
    lake.await(lake.apply("A"), Status.APPLIED);
    FileUtils.deleteDirectory(folder);
    FileUtils.moveDirectory(backup, folder);
    writeRiders("riders", "B Bob");
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 1 row");
  }

  @Test
  void recheckIsNotFooledByABackupThatHasGrownToTheSameVersion() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A Ann");
    File folder = lake.table("riders").folder().path().toFile();
    File backup = lake.folder.resolve("backup").toFile();
    FileUtils.copyDirectory(folder, backup);
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.lethe("recheck").exits(0);
    long checked = lake.version("riders");
    FileUtils.deleteDirectory(folder);
    FileUtils.moveDirectory(backup, folder);
    while (lake.version("riders") < checked) {
      writeOwnRiders("riders", "B Bob");
    }
    assertThat(lake.lethe("recheck").exits(0).out()).contains("found 1 row");
    assertThat(riders()).containsOnly("A null", "B Bob");
  }

  @Test
  void lostSuppressionsStopTheSinkAndThePurgeUntilThePersonIsErasedAgain() {
    lake.configure(STREAMED, RIDERS).stream();
    lake.eraser();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    String old = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.stopApps();
    lake.deleteTopic("erasure-suppressions");
    StreamsApp app = lake.stream();
    lake.eraser();
    lake.send("riders", "{'rider_id':'A','name':'Late'}");
    eventually(
        () -> StreamHooks.problems(app, "riders").toString().contains("erased people could return"),
        () -> "the sink did not stop");
    assertThat(lake.lethe("purge", "--confirm", "PURGE").exits(1).out())
        .contains("has lost some erased people");
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.land("riders");
    lake.lethe("purge", "--confirm", "PURGE").exits(0);
    lake.await(old, Status.PURGED);
    assertThat(riders()).containsExactly("A null", "A null");
  }

  @Test
  void crashAtEachStepLosesNoLinkAndNoCount() {
    List<Step> steps = List.copyOf(EnumSet.range(Step.SEALED, Step.RECORDED));
    lake.configure(
        "subjects: {rider: {id: [riders.rider_id], links: {name: {from: riders.name, columns:"
            + " [texts.name]}}}}",
        RIDERS + Setups.strategy("delete"),
        contract("texts", ID, NAME));
    String[] people =
        steps.stream().map(step -> "id" + step + " name" + step).toArray(String[]::new);
    Stream.of("riders", "texts", "texts").forEach(table -> writeOwnRiders(table, people));
    for (Step step : steps) {
      // One eraser would wait longer after each crash.
      lake.stopApps();
      AtomicBoolean crashed = new AtomicBoolean();
      lake.eraser(
          reached -> {
            if (reached == step && !crashed.getAndSet(true)) {
              // It ends the term, and all that the eraser knew goes with it.
              throw new Interrupted("crash");
            }
          });
      assertThat(summary(lake.await(lake.apply("id" + step), Status.APPLIED)))
          .as("after a crash at " + step)
          .containsExactly("riders applied 1 1", "texts applied 2 2");
      eventually(crashed::get, () -> "no crash at " + step);
    }
    assertThat(lake.rows("texts", "name")).containsOnly("null");
    eventually(
        () -> lake.folder.resolve("lake/_lethe/sealed").toFile().list().length == 0,
        () -> "sealed ids are left");
  }

  @Test
  void zombieEraserCommitsNothingAndBothPeopleAreErasedFromOneFile() {
    lake.configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob", "C Cy");
    Gate gate = new Gate();
    EraserApp zombie =
        lake.eraser(
            step -> {
              if (step == Step.REWRITE_BEGUN) {
                gate.pass();
              }
            });
    String first = lake.apply("A");
    gate.awaitArrival();
    long version;
    try {
      EraserHooks.leaveGroup(zombie);
      // The successor starts its first pass only once it has both requests.
      AtomicBoolean hasSecond = new AtomicBoolean();
      String second = lake.apply("B");
      lake.eraser(
          step -> {
            if (step == Step.ACCEPTED) {
              hasSecond.set(true);
            } else if (step == Step.LINKS_SEALED && !hasSecond.get()) {
              throw new Interrupted.Outdated();
            }
          });
      lake.await(second, Status.APPLIED);
      lake.awaitFirstRecheck();
      // Work that the zombie's rewrite would do, were it let through.
      writeRiders("riders", "A Again");
      version = lake.version("riders");
    } finally {
      gate.open();
    }
    zombie.close();
    assertThat(lake.version("riders")).isEqualTo(version);
    assertThat(summary(lake.await(first, Status.APPLIED))).containsExactly("riders applied 1 1");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B null", "C Cy", "A Again");
    assertThat(
            lake.lethe("evidence", "export")
                .out()
                .lines()
                .filter(line -> line.contains("rewrite_ended")))
        .hasSize(2);
  }
}
