package dev.lethe.stack;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOTriConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A purge with the defaults, on the logs of Spark and delta-rs, which must then carry on. */
class CleanLogIT extends Scenario {
  private static final String CONTRACT_CITY = "name: city, type: string";
  private static final Path SCRIPT =
      Setups.root().resolve("testing/e2e/src/test/python/clean_log.py");

  /** The length and the time of each visible file of a table's log. */
  private Map<String, String> log(String table) throws IOException {
    Path log = lake.table(table).log().path();
    try (Stream<Path> files = Files.walk(log)) {
      return files
          .map(Path::toFile)
          .filter(file -> file.isFile() && file.getName().matches("\\d.*"))
          .collect(toMap(File::getName, file -> file.length() + " " + file.lastModified()));
    }
  }

  private void configure(String... tables) {
    lake.configure(
        RIDER,
        Stream.of(tables)
            .map(table -> Setups.contract(table, ID, NAME, CONTRACT_CITY))
            .toArray(String[]::new));
  }

  private static String create(String table, String properties, String rows) {
    return "CREATE TABLE @%s USING delta TBLPROPERTIES (%s) AS SELECT /*+ COALESCE(1) */ * FROM VALUES %s t(rider_id,name,city)"
        .formatted(table, properties, rows);
  }

  @Test
  void sparksLogsLoseTheValueAndKeepTheirNamesLengthsAndTimes() throws IOException {
    configure("parts", "sidecars", "others");
    String rows = "('A','" + SECRET + "','x'), ('B','Bob','y')";
    String each = "delta.checkpointInterval = 1, delta.checkpoint.writeStatsAsStruct = true";
    withChecksums(
        "SET spark.databricks.delta.checkpoint.partSize = 2",
        create("parts", each, "('Z','Zed','z')"),
        "INSERT INTO @parts VALUES " + rows,
        "UPDATE @parts SET city = 'w' WHERE name = '" + SECRET + "'",
        "RESET spark.databricks.delta.checkpoint.partSize",
        create(
            "sidecars",
            each + ", delta.checkpointPolicy = 'v2', delta.columnMapping.mode = 'name'",
            rows),
        "INSERT INTO @sidecars VALUES ('Z','Zed','z')",
        create("others", "delta.enableDeletionVectors = true", "('B','Bob','y'), ('C','Cy','y')"),
        "DELETE FROM @others WHERE name = 'Cy'");
    Path parts = lake.table("parts").log().path();
    Files.write(
        parts.resolve("%020d.%020d.compacted.json".formatted(0, 1)),
        Stream.of(0, 1)
            .flatMap(version -> lake.table("parts").requireActions(version).stream())
            .filter(action -> !action.has("commitInfo"))
            .map(Json::write)
            .toList());
    withHadoop(
        "parts",
        (hadoop, file, bytes) -> {
          try (OutputStream out = hadoop.create(file)) {
            out.write(bytes);
          }
        });
    Map<String, String> others = log("others");
    lake.eraser();
    RequestState request = lake.await(lake.apply("A"), Status.APPLIED);
    Map<String, Map<String, String>> before =
        Map.of("parts", log("parts"), "sidecars", log("sidecars"));
    assertThat(String.join("\n", residue()))
        .contains("0002.json", ".compacted.json", "0001.crc", ".checkpoint.00000", "_sidecars/");
    JsonNode preview = lake.lethe("purge", "--json").exits(0).json().get("tables");

    purge(0);

    assertThat(residue()).isEmpty();
    assertThat(preview.findValuesAsText("log")).containsExactly("unchanged", "cleaned", "cleaned");
    assertThat(log("others")).isEqualTo(others);
    assertThat(lake.sql("SELECT name FROM @others VERSION AS OF 0")).contains("Cy");
    assertThat(lake.sql("SELECT name FROM @parts VERSION AS OF 0")).containsExactly("Zed");
    for (String table : before.keySet()) {
      assertThat(log(table)).containsAllEntriesOf(before.get(table));
      assertThat(lake.table(table).requireActions(table.equals("parts") ? 0 : 1).toString())
          .as("A live file keeps its bounds")
          .contains("Zed");
      long kept = request.table(table).orElseThrow().versionAfter();
      assertThat(lake.sql("SELECT rider_id, name FROM @" + table + " VERSION AS OF " + kept))
          .containsExactlyInAnyOrder("A null", "B Bob", "Z Zed");
      // Spark answers this from the cleaned checkpoint alone.
      assertThat(lake.sql("SELECT count(*) FROM @" + table + " VERSION AS OF 1"))
          .containsExactly("3");
      withChecksums("INSERT INTO @" + table + " VALUES ('N','New','n')");
      assertThat(lake.sql("SELECT name FROM @" + table + " WHERE name > 'C'"))
          .containsExactlyInAnyOrder("New", "Zed");
      withHadoop(
          table,
          (hadoop, file, bytes) -> {
            try (InputStream in = hadoop.open(file)) {
              assertThat(in.readAllBytes()).isEqualTo(bytes);
            }
          });
    }
    assertThat(residue()).isEmpty();
  }

  /** In a session of its own, which writes Delta's checksums as other programs' sessions do. */
  private void withChecksums(String... statements) {
    SparkSession session = Servers.SPARK.session().newSession();
    session.conf().set("spark.databricks.delta.writeChecksumFile.enabled", true);
    session.conf().set("spark.databricks.delta.allFilesInCrc.enabled", true);
    String folder = lake.table("parts").folder().parent().toString();
    for (String statement : statements) {
      session
          .sql(
              statement.replaceAll(
                  "@(\\w+)", "delta.`" + Matcher.quoteReplacement(folder) + "/$1`"))
          .collectAsList();
    }
  }

  /** Visits a log through Hadoop's own file system, which writes and checks the hidden twins. */
  private void withHadoop(
      String table, IOTriConsumer<LocalFileSystem, org.apache.hadoop.fs.Path, byte[]> visit)
      throws IOException {
    try (LocalFileSystem hadoop = new LocalFileSystem();
        Stream<Path> files = Files.walk(lake.table(table).log().path())) {
      hadoop.initialize(URI.create("file:///"), new Configuration(false));
      for (Path file : files.filter(one -> one.toFile().getName().matches("\\d.*")).toList()) {
        visit.accept(
            hadoop, new org.apache.hadoop.fs.Path(file.toString()), Files.readAllBytes(file));
      }
    }
  }

  @Test
  @Tag("interop")
  void deltaRsWritesThroughAPurgeAndCarriesOnFromTheCleanedLog() throws Exception {
    // delta-rs decodes the %20 in the usual folder's name.
    lake = new TestDeployment(Files.createDirectory(lake.folder.resolveSibling("plain")));
    configure("riders", "others", "vacuumed");
    String folder = lake.table("riders").folder().parent().toString();
    Python.run(SCRIPT, folder, "write", SECRET);
    Map<String, String> others = log("others");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    Map<String, String> before = log("riders");
    assertThat(String.join("\n", residue()))
        .contains("riders/_delta_log/00000000000000000002.checkpoint", "vacuumed/_delta_log");
    long idle = lake.version("riders");
    FutureTask<String> busy =
        new FutureTask<>(() -> Python.run(SCRIPT, folder, "keep_busy", SECRET));
    new Thread(busy).start();

    try {
      TestDeployment.eventually(
          () -> lake.version("riders") > idle, () -> "delta-rs has not written");
      purge(0);
    } finally {
      Setups.write(lake.folder.resolve("stop"), "");
    }

    assertThat(busy.get()).contains("lost nothing");
    assertThat(residue()).isEmpty();
    assertThat(log("riders")).containsAllEntriesOf(before);
    assertThat(log("others")).isEqualTo(others);
    lake.stopApps();
    assertThat(Python.run(SCRIPT, folder, "carry_on", SECRET)).contains("carried on");
  }
}
