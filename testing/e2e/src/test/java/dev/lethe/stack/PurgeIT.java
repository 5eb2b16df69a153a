package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.delta.Append;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Interrupted;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.request.Step;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(3)
class PurgeIT extends Scenario {

  @Test
  void ourOwnTableIsPurgedByItselfAndCompletesWhenTheTopicsForget() {
    lake.configure(STREAMED + "purge: {after: PT0S}", RIDERS).stream();
    lake.land(
        "riders", "{'rider_id':'A','name':'" + SECRET + "'}", "{'rider_id':'B','name':'Bob'}");
    lake.eraser();
    String id = lake.apply("A");
    RequestState request =
        lake.await(id, state -> state.outcome().reason() == Reason.TOPICS_HOLD_RECORDS);
    assertThat(request.outcome().notes())
        .hasSize(3)
        .allMatch(note -> note.contains("should be gone by"));
    assertThat(Residue.find(lake.folder, SECRET)).isEmpty();
    assertThat(Residue.find(Servers.sparkScratch(), SECRET)).isEmpty();

    assertThat(
            lake.sql(
                "SELECT rider_id, name FROM @riders VERSION AS OF "
                    + request.tables().get(0).versionAfter()))
        .containsExactlyInAnyOrder("A null", "B Bob");
    Stream.of("raw", "riders.masked", "erasure-requests").forEach(lake::expire);
    lake.await(id, Status.COMPLETE);
    assertThat(lake.lethe("status").out()).contains("No request is open");
  }

  @Test
  void everyHidingPlaceHoldsTheValueWhenAppliedAndNoneWhenPurged() throws IOException {
    String rows =
        " AS SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','"
            + SECRET
            + "','a b:c%'), ('B','Bob','a b:c%'), ('C','Cy','x') t(rider_id,name,city)";
    lake.configure(
            RIDER + "purge: {repair_log: false}",
            Stream.of("logged", "vectors", "changes", "folders")
                .map(table -> contract(table, ID, NAME))
                .toArray(String[]::new))
        .eraser();
    lake.sql(
        "CREATE TABLE @logged USING delta PARTITIONED BY (city) TBLPROPERTIES"
            + " (delta.checkpointInterval = 1)"
            + rows,
        "UPDATE @logged SET rider_id = 'A' WHERE name = '" + SECRET + "'",
        "CREATE TABLE @vectors USING delta TBLPROPERTIES (delta.enableDeletionVectors = true)"
            + rows,
        "DELETE FROM @vectors WHERE rider_id = 'A'",
        "CREATE TABLE @changes USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)"
            + rows,
        "CREATE TABLE @folders USING delta PARTITIONED BY (name)" + rows);
    Path changes = lake.table("changes").folder().path();
    Path original = TableScan.files(lake.table("changes").require()).get(0).path().path();
    for (String orphan : List.of("part-orphan.parquet", "_temporary/0/attempt", "000000_0")) {
      FileUtils.copyFile(original.toFile(), changes.resolve(orphan).toFile());
    }
    Path usersOwn = Setups.write(changes.resolve("_backup/mine.parquet"), "mine");
    Path marker = Setups.write(changes.resolve("_SUCCESS"), "");

    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    assertThat(String.join("\n", residue()))
        .contains(
            "logged/_delta_log/00000000000000000001.json",
            ".checkpoint.parquet",
            "logged/city=a b%3Ac%25/",
            "vectors/part-",
            "changes/_change_data/",
            "part-orphan",
            "_temporary",
            "000000_0",
            "folders/name=" + SECRET);
    assertThat(lake.lethe("purge").exits(0).out()).contains("time travel", "not yet due");
    assertThat(lake.lethe("purge", "--confirm", "PURGE").exits(1).out())
        .contains("is applied", "purge.repair_log", "after about 20");
    assertThat(residue()).isNotEmpty().allMatch(file -> file.contains("_delta_log"));

    lake.stopApps();
    lake.configure(RIDER + REPAIR).eraser();
    assertThat(lake.lethe("purge", "--confirm", "PURGE").exits(1).out())
        .contains("changes: The table's folder has 1 file", "_backup/*.parquet");
    Files.move(usersOwn, lake.folder.resolve("mine.parquet"));
    assertThat(purge(1).out()).contains("folders", "is cut after", "deletedFileRetentionDuration");
    assertThat(residue()).isNotEmpty().allMatch(file -> file.contains("folders/_delta_log"));
    assertThat(lake.table("folders").require().getTableProperties())
        .doesNotContainKey("delta.deletedFileRetentionDuration");
    lake.sql("ALTER TABLE @folders SET TBLPROPERTIES (" + NO_SLOW_WRITER + ")");
    purge(0);
    assertThat(residue()).isEmpty();
    lake.await(request, Status.PURGED);
    assertThat(marker).exists();
    for (String table : List.of("logged", "vectors", "changes", "folders")) {
      assertThat(
              lake.sql(
                  "SELECT rider_id, name, city FROM @" + table + " WHERE NOT rider_id <=> 'A'"))
          .containsExactlyInAnyOrder("B Bob a b:c%", "C Cy x");
    }
  }

  @Test
  void writerThatStallsAcrossAPurgeAndTheCleaningOfTheLogLosesNothing() {
    Gate gate = new Gate();
    lake.configure(STREAMED + REPAIR, RIDERS);
    lake.sql("CREATE TABLE @riders USING delta AS SELECT 'A' rider_id, '" + SECRET + "' name");
    lake.stream(gate::pass, () -> {});
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    Append written =
        new Append(
            lake.table("riders"),
            lake.table("riders").require(),
            List.of(Setups.json("{'rider_id':'W'}")),
            List.of());
    lake.send("riders", "{'rider_id':'B','name':'Bob'}");
    gate.awaitArrival();
    try {
      purge(0);
    } finally {
      gate.open();
    }
    assertThatThrownBy(() -> written.commit(Map.of()))
        .isInstanceOfAny(CommitConflict.class, KernelEngineException.class);
    lake.land("riders", "{'rider_id':'C','name':'Cy'}");
    assertThat(lake.sql("SELECT rider_id, name FROM @riders"))
        .containsExactlyInAnyOrder("A null", "B Bob", "C Cy");
    assertThat(residue()).isEmpty();
  }

  @Test
  void restoreBeforeThePurgeDoesNotEndInAFalsePurged() {
    lake.configure(RIDER + REPAIR, RIDERS, contract("undone", ID, NAME)).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    writeOwnRiders("undone", "A " + SECRET, "B Bob");
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.awaitFirstRecheck();
    lake.sql(
        "RESTORE TABLE @riders TO VERSION AS OF 1",
        "RESTORE TABLE @undone TO VERSION AS OF 1",
        "RESTORE TABLE @undone TO VERSION AS OF 3");
    lake.lethe("purge", "--confirm", "PURGE").exits(1);
    assertThat(lake.await(request, Status.APPLIED).timeline())
        .extracting(RequestState.Step::status)
        .containsExactly(Status.ACCEPTED, Status.APPLIED, Status.INCOMPLETE, Status.APPLIED);
    purge(0);
    assertThat(residue()).isEmpty();
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
  }

  @Test
  void holdsStopAPurgeACrashHarmsNothingAndLateOrphansAreSwept() throws IOException {
    lake.configure(RIDER, RIDERS);
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    writeOwnRiders("riders", "A " + SECRET);
    byte[] oldFile =
        Files.readAllBytes(TableScan.files(lake.table("riders").require()).get(0).path().path());
    AtomicBoolean crashed = new AtomicBoolean();
    lake.eraser(
        step -> {
          if (step == Step.FILE_REMOVED && !crashed.getAndSet(true)) {
            throw new Interrupted("crash");
          }
        });
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.await(lake.apply("nobody"), Status.APPLIED);
    for (String hold : List.of("--table riders", "--subject rider --id A")) {
      String id = hold(hold);
      assertThat(lake.lethe("purge", "--confirm", "PURGE").exits(1).out()).contains("legal hold");
      assertThat(residue()).hasSize(2);
      lake.lethe("hold", "release", id, "--case", "SETTLED").exits(0);
    }
    purge(0);
    assertThat(crashed).isTrue();
    assertThat(summary(lake.await(request, Status.PURGED))).containsExactly("riders purged 2 2");
    Files.write(lake.table("riders").folder().path().resolve("late.parquet"), oldFile);
    lake.lethe("recheck").exits(0);
    assertThat(residue()).isEmpty();
    assertThat(riders()).containsExactlyInAnyOrder("A null", "A null", "B Bob");
  }

  @Test
  void folderWithAnotherTableInsideIsRefused() {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "B Bob");
    new LakeTable(lake.table("riders").folder().resolve("inner"))
        .create(new StructType().add("a", StringType.STRING), List.of(), Map.of());
    lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(lake.lethe("purge", "--confirm", "PURGE").exits(1).out())
        .contains("Another Delta table lies inside");
  }
}
