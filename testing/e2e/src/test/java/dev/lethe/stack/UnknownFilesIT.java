package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unknown is not clean, and no purge may break a table. */
class UnknownFilesIT extends Scenario {
  private Path folder() {
    return lake.table("riders").folder().path();
  }

  private Path liveFile() {
    return TableScan.files(lake.table("riders").require()).get(0).path().path();
  }

  private void bySpark(String clauses) {
    lake.sql(
        "CREATE TABLE @riders USING delta "
            + clauses
            + " AS SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','"
            + SECRET
            + "'), ('B','Bob') t(rider_id,name)");
  }

  private Path parquet(String name, String select) throws IOException {
    Path written = lake.folder.resolve("written");
    Servers.SPARK
        .session()
        .sql(select)
        .coalesce(1)
        .write()
        .mode("overwrite")
        .parquet(written.toString());
    File file = written.toFile().listFiles((parent, child) -> child.endsWith(".parquet"))[0];
    FileUtils.moveFile(file, folder().resolve(name).toFile());
    return folder().resolve(name);
  }

  @Test
  void filesThatCannotBeProvenHarmlessBlockThePurgeByName() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    Path usersCopy = Files.createDirectory(folder().resolve("_backup")).resolve("copy.parquet");
    Files.copy(liveFile(), usersCopy);
    List<Path> blocking =
        List.of(
            usersCopy,
            Setups.write(
                folder().resolve("_delta_log/_staged_commits/00000000000000000009.json"), SECRET),
            Setups.write(folder().resolve("metadata/snap-v1.avro"), SECRET),
            Setups.write(folder().resolve(SECRET + "_export.csv"), SECRET),
            Setups.write(folder().resolve("A.txt"), ""),
            Setups.write(folder().resolve("part-00001.snappy.parquet"), "PAR1" + SECRET),
            parquet("report.parquet", "SELECT '" + SECRET + "' name"),
            parquet("extract.parquet", "SELECT 'B' rider_id, '" + SECRET + "' contact"));
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    assertThat(lake.lethe("purge").out()).contains(SECRET + "_export.csv", "_backup/copy.parquet");
    assertThat(purge(1).out())
        .contains(
            "8 files",
            "_delta_log/_staged_commits/00000000000000000009.json",
            "metadata/snap-v1.avro",
            "*_export.csv",
            "*.txt",
            "Move them out")
        .doesNotContain(SECRET);
    assertThat(lake.book().find(request).orElseThrow().outcome().reason())
        .isEqualTo(Reason.UNKNOWN_FILES);
    long version = lake.version("riders");
    purge(1);
    assertThat(lake.version("riders")).as("a purge that waits fences nobody").isEqualTo(version);
    for (Path file : blocking) {
      Files.delete(file);
    }
    purge(0);
    assertThat(residue()).isEmpty();
  }

  @Test
  void draftsAndOurTornFilesGoAndHarmlessFilesStay() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    Stream.of(
            "_delta_log/.00000000000000000001.json.draft.tmp",
            "_delta_log/_commit_1.json.tmp",
            "0f8fad5b-d9cb-469f-a165-70867728950e-000.parquet")
        .forEach(name -> Setups.write(folder().resolve(name), "PAR1" + SECRET));
    List<Path> harmless =
        List.of(
            Setups.write(folder().resolve("_SUCCESS"), ""),
            Setups.write(
                folder().resolve("_committed_123"),
                "{\"added\":[\"part-0.parquet\"],\"removed\":[]}"),
            parquet("_backup/others.parquet", "SELECT 'B' rider_id, 'Bob' name"));
    lake.await(lake.apply("A"), Status.APPLIED);
    purge(0);
    assertThat(residue()).isEmpty();
    assertThat(harmless).allMatch(Files::exists);
  }

  @Test
  void orphanThatStoresItsPartitionColumnsIsReadByThose() throws IOException {
    lake.configure(RIDER + REPAIR, RIDERS).eraser();
    bySpark("PARTITIONED BY (rider_id)");
    Path orphan =
        parquet(
            "part-00007.snappy.parquet",
            "SELECT * FROM VALUES ('B','Bob'), ('A','" + SECRET + "') t(rider_id,name)");
    lake.await(lake.apply("A"), Status.APPLIED);
    purge(0);
    assertThat(orphan).doesNotExist();
    assertThat(residue()).isEmpty();
  }

  @Test
  void orphanOfSomeoneWhoCameBackBlocksIfItsRowsHaveNoAge() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeRiders("riders", "A " + SECRET);
    Files.copy(liveFile(), folder().resolve("orphan.parquet"));
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.lethe("lift", "--subject", "rider", "--id", "A", "--case", "BACK", "--confirm", "LIFT")
        .exits(0);
    writeRiders("riders", "A Anew");
    assertThat(purge(1).out()).contains("orphan.parquet");
  }

  @Test
  void compactionThatCommitsAfterThePurgeFindsItsFile() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    lake.await(lake.apply("A"), Status.APPLIED);
    Path compacted =
        Files.copy(liveFile(), folder().resolve("part-00000-compacted.snappy.parquet"));
    Files.setLastModifiedTime(compacted, FileTime.fromMillis(0));
    purge(0);
    lake.lethe("recheck").exits(0);
    // What OPTIMIZE does after a conflict: the same files again, at the next version.
    Files.writeString(
        folder().resolve("_delta_log/%020d.json".formatted(lake.version("riders") + 1)),
        ("{'remove':{'path':'%s','deletionTimestamp':1,'dataChange':false}}\n"
             + "{'add':{'path':'%s','partitionValues':{},'size':%d,'modificationTime':1,'dataChange':false}}\n")
            .formatted(liveFile().getFileName(), compacted.getFileName(), Files.size(compacted))
            .replace('\'', '"'));
    assertThat(lake.sql("SELECT rider_id, name FROM @riders"))
        .containsExactlyInAnyOrder("A null", "B Bob");
  }

  @Test
  void shallowCloneIsNamedAndThePurgeAndTheVacuumWait() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    Path clone = lake.folder.resolve("lake/sandbox/twin");
    lake.sql("CREATE TABLE delta.`" + clone + "` SHALLOW CLONE @riders");
    lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(lake.lethe("purge").out()).contains("in use by sandbox/twin");
    assertThat(purge(1).out()).contains("in use by sandbox/twin");
    assertThat(
            lake.lethe(
                    "table",
                    "vacuum",
                    "riders",
                    "--retain",
                    "PT0S",
                    "--allow-short-retention",
                    "--confirm",
                    "VACUUM")
                .exits(2)
                .err())
        .contains("sandbox/twin");
    assertThat(lake.sql("SELECT name FROM delta.`" + clone + "`"))
        .containsExactlyInAnyOrder(SECRET, "Bob");
    FileUtils.deleteDirectory(clone.toFile());
    purge(0);
    assertThat(residue()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, -1})
  void cutOfALogWithSidecarsIgnoresFileTimes(int order) throws IOException {
    lake.configure(RIDER + "purge: {repair_log: true, repair_wait: P1D}", RIDERS).eraser();
    bySpark(
        "PARTITIONED BY (name) TBLPROPERTIES (delta.checkpointPolicy = 'v2',"
            + " delta.checkpointInterval = 1, "
            + NO_SLOW_WRITER
            + ")");
    lake.sql("INSERT INTO @riders VALUES ('C','Cy')");
    lake.await(lake.apply("A"), Status.APPLIED);
    assertThat(purge(1).out()).contains("it is cut after");
    assertThat(residue()).anyMatch(file -> file.contains("_sidecars"));
    lake.stopApps();
    for (File sidecar : folder().resolve("_delta_log/_sidecars").toFile().listFiles()) {
      Files.setLastModifiedTime(
          sidecar.toPath(), FileTime.from(Instant.now().plus(Duration.ofDays(order))));
    }
    Path late = Setups.write(folder().resolve("notes.txt"), SECRET);
    lake.configure(RIDER + REPAIR).eraser();
    assertThat(purge(1).out()).as("a file that came during the wait").contains("notes.txt");
    Files.delete(late);
    purge(0);
    assertThat(residue()).isEmpty();
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob", "C Cy");
    assertThat(lake.sql("SELECT * FROM @riders")).containsExactlyInAnyOrderElementsOf(riders());
  }

  @Test
  void laterCommitWhosePredicateNamesThePersonIsCleanedToo() {
    lake.configure(
            RIDER + "purge: {repair_log: false}", contract("riders", ID + ", pii: true", NAME))
        .eraser();
    writeOwnRiders("riders", SECRET + " Ann", "B Bob", "C Cy");
    lake.await(lake.apply(SECRET), Status.APPLIED);
    lake.sql("DELETE FROM @riders WHERE rider_id IN ('C', '" + SECRET + "')");
    assertThat(purge(1).out()).contains("the log may hold values");
    lake.stopApps();
    lake.configure(RIDER + REPAIR);
    purge(0);
    assertThat(residue()).isEmpty();
  }
}
