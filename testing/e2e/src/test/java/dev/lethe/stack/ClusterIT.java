package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Status;
import dev.lethe.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The drivers are processes of their own too, since this one has its Spark session. */
@Tag("platform")
@Order(1)
class ClusterIT extends Scenario {
  private static final String RIDER_ID = "rdr-0b1e55ed";
  private static final String PLANTED = "Aaplanted";

  @Test
  void upsertErasureAndPurgeRunOnWorkersAndSparkShowsNoKeyOrId(@TempDir Path home)
      throws Exception {
    Path events = Files.createDirectory(home.resolve("events"));
    int ui = Ports.next();
    try (SparkCluster cluster = new SparkCluster(home)) {
      lake.configure(
          RIDER
              + """
              purge: {repair_log: true, repair_wait: PT0S}
              scale: {cluster_from_files: 4}
              s3: {access.key: dummy, secret.key: %s}
              spark: {master: '%s', ui.enabled: true, ui.port: %d, eventLog.enabled: true, eventLog.compress: false, eventLog.dir: '%s',
                sql.shuffle.partitions: 2, cores.max: 2,
                scheduler.minRegisteredResourcesRatio: 1, scheduler.maxRegisteredResourcesWaitingTime: 5min, databricks.delta.snapshotPartitions: 1, executor.extraJavaOptions: '-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m'}
              """
                  .formatted(Seaweed.SECRET, cluster.url(), ui, events),
          contract("riders", ID, NAME)
              + "primary_key: [rider_id]\nmaterialization: {strategy: merge}",
          contract("adopted", ID, NAME),
          contract("wide", ID, NAME));
      for (int file = 0; file < 4; file++) {
        writeRiders("wide", RIDER_ID + " " + PLANTED, "B Bob" + file);
      }
      // With a column that is not Lethe's, an upsert needs Spark.
      lake.sql("CREATE TABLE @riders (rider_id STRING, name STRING, others SMALLINT) USING delta");
      lake.sql(
          "CREATE TABLE @adopted USING delta TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true) AS SELECT /*+ COALESCE(1) */ * FROM VALUES ('%s','%s'), ('B','Bob') t(rider_id,name)"
              .formatted(RIDER_ID, PLANTED));
      Setups.write(
          lake.folder.resolve("in.csv"),
          "rider_id,name\n" + RIDER_ID + "," + PLANTED + "\nB,Bob\n");
      assertThat(
              Programs.run(
                  lake.folder, Programs.lethe("1g", "table", "upsert", "riders", "in.csv")))
          .contains("2 inserted");

      Process eraser = Programs.start(lake.folder, "eraser");
      lake.onClose(() -> eraser.destroyForcibly().onExit().join());
      assertThat(summary(lake.await(lake.apply(RIDER_ID), Status.APPLIED)))
          .containsExactly("adopted applied 1 1", "riders applied 1 1", "wide applied 4 4");
      // The search, the rewrite, the search of the new files, and the proof.
      assertThat(
              Files.readString(lake.folder.resolve("log"))
                  .lines()
                  .filter(line -> line.contains("cluster")))
          .hasSize(4)
          .allMatch(line -> line.endsWith("wide: the cluster did 4 of 4 files."));
      assertThat(executorsByJob(ui))
          .containsExactlyInAnyOrder(
              "Lethe: SearchTask [0, 1]",
              "Lethe: RewriteTask [0, 1]",
              "Lethe: SearchTask [0, 1]",
              "Lethe: ProofTask [0, 1]");
      assertThat(lake.rows("wide", "name"))
          .containsExactlyInAnyOrder(
              "null", "null", "null", "null", "Bob0", "Bob1", "Bob2", "Bob3");
      lake.lethe("purge", "--confirm", "PURGE").exits(0);
      String shown = pages(ui);
      eraser.destroy();
      assertThat(eraser.waitFor()).isZero();

      assertThat(Residue.find(lake.folder.resolve("lake"), PLANTED)).isEmpty();
      assertThat(
              lake.sql(
                  "SELECT rider_id, name FROM @adopted UNION ALL SELECT rider_id, name FROM"
                      + " @riders"))
          .containsExactlyInAnyOrder(RIDER_ID + " null", "B Bob", RIDER_ID + " null", "B Bob");
      String[] hidden = hidden();
      assertThat(shown).contains("MERGE", cluster.url(), "\"executorId\"").doesNotContain(hidden);
      assertThat(Residue.find(events, "\"Executor ID\":\"0\"")).hasSize(2);
      assertThat(Residue.find(events, hidden)).isEmpty();
      assertThat(Residue.find(cluster.work(), hidden)).isEmpty();
    }
  }

  private String[] hidden() throws IOException {
    List<String> hidden =
        new ArrayList<>(
            List.of(
                RIDER_ID,
                PLANTED,
                Seaweed.SECRET,
                HexFormat.of().withUpperCase().formatHex(RIDER_ID.getBytes(UTF_8))));
    for (String key : Words.all(Keys.Purpose.class)) {
      hidden.add(
          (String)
              Setups.json(Files.readString(lake.folder.resolve("keys/" + key + ".key")))
                  .get("secret"));
    }
    return hidden.toArray(String[]::new);
  }

  private static String application(int port) {
    String api = "http://127.0.0.1:" + port + "/api/v1/applications";
    return api
        + "/"
        + Json.read(Programs.get(api).body(), JsonNode.class, "The applications")
            .at("/0/id")
            .asText();
  }

  private static List<String> executorsByJob(int port) {
    return Json.read(
            Programs.get(application(port) + "/stages?details=true").body(),
            JsonNode.class,
            "The stages")
        .valueStream()
        .filter(stage -> stage.path("description").asText().startsWith("Lethe: "))
        .map(
            stage ->
                stage.get("description").asText()
                    + " "
                    + new TreeSet<>(stage.get("tasks").findValuesAsText("executorId")))
        .toList();
  }

  private static String pages(int port) {
    String application = application(port);
    return Stream.of(
            "/environment",
            "/jobs",
            "/stages?details=true",
            "/sql?details=true&planDescription=true&length=1000")
        .map(page -> Programs.get(application + page).body())
        .collect(joining());
  }
}
