package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Run;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Loggers, streams and clones of other programs lose nothing to a purge or a vacuum. */
class OtherProgramsIT extends Scenario {
  private static final String LANDING = "copies: [{of: riders, files: landing}]\n";
  private static final String ANN = "{\"rider_id\":\"A\",\"name\":\"" + SECRET + "\"}\n";
  private static final String BOB = "{\"rider_id\":\"B\",\"name\":\"Bob\"}\n";

  private Run vacuum() {
    return lake.lethe(
        "table vacuum riders --retain PT0S --allow-short-retention --confirm VACUUM".split(" "));
  }

  private void stream(String format, Path to, Path checkpoint, UnaryOperator<Dataset<Row>> query)
      throws Exception {
    Setups.write(lake.folder.resolve("source/1"), ANN + BOB);
    query
        .apply(
            Servers.SPARK
                .session()
                .readStream()
                .schema("rider_id string, name string")
                .json(lake.folder.resolve("source").toString()))
        .writeStream()
        .format(format)
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start(to.toString())
        .awaitTermination();
  }

  private static List<Path> tree(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.sorted().toList();
    }
  }

  @Test
  void checkpointsStayAndOnlyTheirStateBlocks() throws Exception {
    lake.configure(RIDER + LANDING, RIDERS);
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    Path table = lake.table("riders").folder().path();
    Path landing = lake.folder.resolve("lake/landing");
    stream("json", landing, landing.resolve("ckpt"), rows -> rows);
    stream("noop", lake.folder, table.resolve("_checkpoints"), rows -> rows);
    stream("noop", lake.folder, table.resolve("dedup"), rows -> rows.dropDuplicates("name"));
    Files.createDirectories(table.resolve("_checkpoints/state/0"));
    Files.copy(
        tree(table).stream().filter(file -> file.toString().endsWith(".parquet")).findAny().get(),
        table.resolve("dedup/state/rows.parquet"));
    List<Path> plain = tree(table.resolve("_checkpoints"));
    List<Path> stateful = tree(table.resolve("dedup"));
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);

    assertThat(purge(1).out())
        .contains("*/state/", "Do not delete a stream's checkpoint")
        .doesNotContain("offsets", "_checkpoints", "Move them", SECRET);
    vacuum().exits(0);
    assertThat(tree(table.resolve("dedup"))).isEqualTo(stateful);
    Files.move(table.resolve("dedup"), lake.folder.resolve("dedup"));
    purge(0);

    assertThat(tree(table.resolve("_checkpoints"))).isEqualTo(plain);
    assertThat(residue()).isEmpty();
    Setups.write(lake.folder.resolve("source/2"), BOB.replace("B", "C"));
    Files.delete(lake.folder.resolve("source/1"));
    stream("json", landing, landing.resolve("ckpt"), rows -> rows);
    assertThat(lake.sql("SELECT rider_id, name FROM json.`" + landing + "`"))
        .containsExactlyInAnyOrder("A null", "B Bob", "C Cob");
  }

  @Test
  void stateInACopysFolderAndParquetOfTheFileSinkAreNamedAndLeftAlone() throws Exception {
    lake.configure(RIDER + LANDING, RIDERS);
    writeOwnRiders("riders", "B Bob");
    Path landing = lake.folder.resolve("lake/landing");
    stream("parquet", landing, landing.resolve("ckpt"), rows -> rows.dropDuplicates("name"));
    lake.eraser();
    assertThat(notesOfAnErasure())
        .contains("*/state/", "Do not delete a stream's checkpoint")
        .doesNotContain("move it away", "offsets");
    Files.move(landing.resolve("ckpt"), lake.folder.resolve("ckpt"));
    assertThat(notesOfAnErasure()).contains("_spark_metadata, so Spark would misread");
    assertThat(lake.sql("SELECT rider_id FROM parquet.`" + landing + "`"))
        .containsExactlyInAnyOrder("A", "B");
  }

  private String notesOfAnErasure() {
    return lake.await(lake.apply("A"), Status.INCOMPLETE)
        .table("landing")
        .orElseThrow()
        .notes()
        .toString();
  }

  @Test
  void landingFileThatACloneUsesIsLeftAloneAndNoFileNamesAPerson() {
    lake.configure(RIDER + LANDING, RIDERS);
    writeOwnRiders("riders", "B Bob");
    Path landing = lake.folder.resolve("lake/landing");
    Path clone = lake.folder.resolve("lake/twin");
    Servers.SPARK
        .session()
        .sql("SELECT 'A' rider_id, 'Ann' name")
        .write()
        .parquet(landing.toString());
    lake.sql("CREATE TABLE delta.`" + clone + "` SHALLOW CLONE parquet.`" + landing + "`");
    lake.eraser();
    assertThat(notesOfAnErasure()).contains("in use by twin");
    assertThat(lake.sql("SELECT name FROM delta.`" + clone + "`")).containsExactly("Ann");
    Setups.write(landing.resolve(SECRET + "_export.txt"), "Call her");
    assertThat(notesOfAnErasure()).contains("*_export.txt of 8 bytes").doesNotContain(SECRET);
  }

  @Test
  void landingFileThatATableOutOfSightMayUseIsLeftAloneToo() {
    lake.configure(RIDER + LANDING + "erasure: {deep_search: false}", RIDERS);
    writeOwnRiders("riders", "B Bob");
    String landing = lake.folder.resolve("lake/landing").toString();
    Servers.SPARK.session().sql("SELECT 'A' rider_id, 'Ann' name").write().parquet(landing);
    Setups.write(lake.folder.resolve("lake/twin/_delta_log/00000000000000000000.json"), "{");
    lake.eraser();
    assertThat(notesOfAnErasure()).contains("twin");
    assertThat(lake.sql("SELECT name FROM parquet.`" + landing + "`")).containsExactly("Ann");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void purgeWaitsForALoggerWhoseLinesAllArrive() throws IOException {
    lake.configure(RIDER + LANDING, RIDERS);
    writeOwnRiders("riders", "B Bob");
    Path file = Setups.write(lake.folder.resolve("lake/landing/app.jsonl"), ANN);
    lake.eraser();
    try (OutputStream logger = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      lake.await(lake.apply("A"), Status.APPLIED);
      assertThat(lake.lethe("purge").out()).contains("open for writing");
      assertThat(purge(1).out()).contains("open for writing").doesNotContain("The purge failed");
      logger.write(BOB.repeat(100).getBytes(UTF_8));
    }
    purge(0);
    assertThat(file).hasContent("{\"rider_id\":\"A\",\"name\":null}\n" + BOB.repeat(100));
    assertThat(residue()).isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void purgeOfRetentionWaitsForALoggerToo() throws IOException {
    lake.configure(RIDER + LANDING, RIDERS + "compliance: {retention: P1D}\n");
    Path file = Setups.write(lake.folder.resolve("lake/landing/app.jsonl"), ANN);
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    lake.eraser();
    try (OutputStream logger = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      lake.lethe("retention enforce landing --case R --confirm DELETE".split(" ")).exits(0);
      assertThat(purge(1).out()).contains("open for writing");
      logger.write(BOB.getBytes(UTF_8));
    }
    purge(0);
    assertThat(file).hasContent(BOB);
    assertThat(residue()).isEmpty();
  }

  @Test
  void nothingIsRemovedOrCalledCleanWhileAFolderIsUnseen() throws IOException {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    lake.await(lake.apply("A"), Status.APPLIED);
    Path volume = lake.folder.resolve("volume");
    Files.createSymbolicLink(lake.folder.resolve("lake/sandbox"), volume);
    List<Path> files = tree(lake.table("riders").folder().path());

    assertThat(purge(1).out()).contains("sandbox/: The folder cannot be listed");
    assertThat(vacuum().exits(2).err()).contains("sandbox/", "Nothing was removed");
    assertThat(tree(lake.table("riders").folder().path())).containsAll(files);
    String second = lake.await(lake.apply("B"), Status.INCOMPLETE).id();

    Files.createDirectory(volume);
    lake.lethe("recheck");
    lake.await(second, Status.APPLIED);
    purge(0);
    assertThat(residue()).isEmpty();
  }
}
