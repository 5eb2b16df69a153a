package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("platform")
@Order(1)
class CatalogIT extends Scenario {
  private static Unity unity;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    unity = new Unity(folder);
  }

  @AfterAll
  static void stopCatalog() {
    unity.close();
  }

  private static String named(String table, String name) {
    return contract(table, ID, NAME) + "materialization: {location: 'table:" + name + "'}\n";
  }

  private Path outside(String table) {
    return lake.folder.resolveSibling("elsewhere").resolve(table);
  }

  /** Spark writes a table outside the lake, and the catalog is told of it. */
  private void register(String catalog, String table, String id) {
    lake.sql(
        "CREATE TABLE delta.`%s` USING delta AS SELECT * FROM VALUES ('%s','%s'), ('B','Bob') t(rider_id,name)"
            .formatted(outside(table), id, SECRET));
    unity.register(catalog, table, "DELTA", outside(table).toUri().toString());
  }

  /** Spark reads wherever the catalog says that the table lies. */
  private List<String> readByName(String name) {
    return lake.sql(
        "SELECT rider_id, name FROM delta.`%s`"
            .formatted(
                Path.of(URI.create(unity.get("tables/" + name).get("storage_location").asText()))));
  }

  @Test
  void personIsErasedByTableNamesPurgedAndGoneWhenReadThroughTheCatalog() {
    Setups.write(lake.folder.resolve("contracts/_system.yaml"), "domain: byname\n");
    lake.configure(
        unity.catalog("byname", "") + RIDER + REPAIR,
        named("riders", "{domain}.main.riders"),
        named("trips", "`byname`.main.`trip-log`").replace("location:", "target_path:"));
    register("byname", "riders", "A");
    register("byname", "trip-log", "A");
    lake.eraser();

    RequestState request = lake.await(lake.apply("A"), Status.APPLIED);
    purge(0);

    assertThat(summary(request)).containsExactly("riders applied 1 1", "trips applied 1 1");
    assertThat(request.tables().get(1).notes().toString())
        .contains(
            "byname.main.trip-log",
            unity.get("tables/byname.main.trip-log").get("table_id").asText());
    assertThat(Residue.find(outside(""), SECRET)).isEmpty();
    assertThat(readByName("byname.main.riders")).containsExactlyInAnyOrder("A null", "B Bob");
    assertThat(readByName("byname.main.trip-log")).containsExactlyInAnyOrder("A null", "B Bob");
    assertThat(lake.lethe("doctor").exits(0).out()).contains("catalog").doesNotContain(unity.token);
  }

  @Test
  void tablesThatLetheCreatesAreRegisteredOnceAndStreamOnAfterARename() {
    lake.configure(
        unity.catalog("created", ", default_schema: created.main") + STREAMED,
        named("riders", "created.main.people"),
        contract(
                "trips",
                ID,
                "name: fare, type: 'decimal(9,2)'",
                "name: day, type: date",
                "name: 'stops[].place', type: string",
                "name: extras, type: 'map<string,long>'")
            + "materialization: {partition_by: [day]}");
    lake.stream();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    lake.lethe("table", "create").exits(0);
    lake.lethe("table", "create").exits(0);

    assertThat(readByName("created.main.people")).containsExactly("A Ann");
    JsonNode trips = unity.get("tables/created.main.trips");
    assertThat(trips.get("table_type").asText()).isEqualTo("EXTERNAL");
    assertThat(trips.get("columns"))
        .extracting(column -> column.get("type_text").asText())
        .startsWith(
            "string",
            "decimal(9,2)",
            "date",
            "array<struct<`place`:string>>",
            "map<string,bigint>");

    lake.stopApps();
    unity.rename("created", "people", "folk");
    lake.stream();
    lake.land("riders", "{'rider_id':'B','name':'Bob'}");
    assertThat(readByName("created.main.folk")).containsExactlyInAnyOrder("A Ann", "B Bob");
  }

  @Test
  void scanAndDeepSearchReadEveryPageOfTheCatalog() {
    lake.configure(unity.catalog("paged", "") + RIDER + "erasure: {deep_search: true}", RIDERS);
    writeOwnRiders("riders", "rdr-4711 Ann");
    IntStream.range(0, 55)
        .forEach(
            n ->
                unity.register(
                    "paged", "files" + n, "CSV", outside("files" + n).toUri().toString()));
    lake.sql(
        "CREATE TABLE delta.`%s` USING delta AS SELECT 'rdr-4711' AS who, 'ann@example.com' AS email"
            .formatted(outside("7f3a")));
    unity.register("paged", "winback", "DELTA", outside("7f3a").toUri().toString());
    lake.eraser();

    Outcome outcome = lake.await(lake.apply("rdr-4711"), Status.INCOMPLETE).outcome();

    assertThat(outcome.reason()).isEqualTo(Reason.FOUND_UNDECLARED);
    assertThat(outcome.notes().toString()).contains("paged.main.winback");
    assertThat(outcome.notCovered())
        .filteredOn(gap -> gap.kind().equals("other_format"))
        .hasSize(55);
    assertThat(lake.lethe("scan", "--json").exits(1).json().get("tables"))
        .extracting(table -> table.get("table").asText())
        .contains("winback");
  }

  @Test
  void holdAndEvidenceFollowARenamedTableAndTheOldNameIsNeverDone() {
    String settings = unity.catalog("renamed", "") + RIDER + REPAIR;
    lake.configure(settings, named("tickets", "renamed.main.tickets"));
    register("renamed", "tickets", "A");
    String id = unity.get("tables/renamed.main.tickets").get("table_id").asText();
    String hold = hold("--table tickets");
    unity.rename("renamed", "tickets", "cases");

    lake.configure(settings).eraser();
    String request = lake.apply("A");
    assertThat(lake.await(request, Status.INCOMPLETE).tables().get(0).notes().toString())
        .contains("The catalog has no table renamed.main.tickets");
    assertThat(lake.lethe("hold", "place", "--table", "tickets", "--case", "LATE").exits(2).err())
        .contains("has no table renamed.main.tickets");

    lake.stopApps();
    lake.configure(settings, named("cases", "renamed.main.cases")).eraser();
    lake.await(request, state -> summary(state).contains("cases held 1 0"));
    assertThat(readByName("renamed.main.cases")).contains("A " + SECRET);

    release(hold);
    assertThat(lake.await(request, Status.APPLIED).table("cases").orElseThrow().notes().toString())
        .contains(id);
    purge(0);
    assertThat(Residue.find(outside(""), SECRET)).isEmpty();
  }

  @Test
  void nameThatLeadsElsewhereStopsPurgeAndCreationUntilTheOldFolderHasAContract() {
    String settings = unity.catalog("swapped", "") + RIDER + REPAIR;
    lake.configure(settings, named("riders", "swapped.main.riders"));
    register("swapped", "riders", "A");
    lake.eraser();
    String request = lake.await(lake.apply("A"), Status.APPLIED).id();
    lake.stopApps();

    unity.rename("swapped", "riders", "old");
    assertThat(lake.configure(settings).lethe("table", "create").exits(2).err())
        .contains("has no table swapped.main.riders");
    lake.sql(
        "CREATE TABLE delta.`%s` USING delta AS SELECT 'B' AS rider_id, 'Bob' AS name"
            .formatted(outside("rebuilt")));
    unity.register("swapped", "riders", "DELTA", outside("rebuilt").toUri().toString());
    assertThat(purge(1).out()).contains("has another folder for swapped.main.riders");
    assertThat(Residue.find(outside(""), SECRET)).isNotEmpty();

    lake.configure(
            settings, named("riders", "swapped.main.riders"), named("old", "swapped.main.old"))
        .eraser();
    lake.lethe("purge", "--confirm", "PURGE");
    lake.await(request, state -> state.status().isErased() && state.table("old").isPresent());
    purge(0);
    assertThat(Residue.find(outside(""), SECRET)).isEmpty();
  }

  @Test
  void defaultNameThatIsAnotherTablesGetsNoMasks() {
    lake.configure(unity.catalog("taken", ", default_schema: taken.main") + RIDER, RIDERS);
    unity.register("taken", "riders", "DELTA", outside("theirs").toUri().toString());

    assertThat(lake.lethe("table", "create").exits(2).err())
        .contains("taken.main.riders is another table");
    assertThat(lake.lethe("catalog", "masks").exits(2).out()).isEmpty();
  }

  @Test
  void managedTableIsRefusedByNameAndLeftAsItIs() throws IOException {
    lake.configure(
        unity.catalog("owned", "") + RIDER,
        named("riders", "owned.main.riders"),
        named("trips", "owned.main.trips"));

    register("owned", "trips", "A");
    JsonNode staged =
        unity.post(
            "staging-tables", "{'catalog_name':'owned','schema_name':'main','name':'riders'}");
    String location = staged.get("staging_location").asText();
    lake.sql(
        "CREATE TABLE delta.`%s` USING delta AS SELECT 'A' AS rider_id, 'Ann' AS name"
            .formatted(location));
    unity.create(
        "owned",
        "riders",
        "'table_type':'MANAGED','data_source_format':'DELTA','storage_location':'%s','properties':{'io.unitycatalog.tableId':'%s'}"
            .formatted(location, staged.get("id").asText()));
    lake.eraser();

    RequestState request = lake.await(lake.apply("A"), Status.INCOMPLETE);

    assertThat(request.table("riders").orElseThrow().notes().toString())
        .contains("owned.main.riders is a managed table");
    assertThat(summary(request)).contains("trips applied 1 1");
    assertThat(readByName("owned.main.riders")).containsExactly("A Ann");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("is a managed table");

    lake.stopApps();
    lake.configure(
        Files.readString(lake.deployment().settings().file()),
        RIDERS + "materialization: {location: '" + location + "'}");
    assertThat(lake.lethe("table", "vacuum", "riders").exits(2).err())
        .as("by its path")
        .contains("is a managed table");
  }

  @Test
  void wrongTokenOrAnOutageIsNeverTakenForAMissingName() {
    String settings = unity.catalog("guarded", "") + RIDER;
    lake.configure(RIDER, named("riders", "guarded.main.riders"));
    writeOwnRiders("riders", "A Ann");
    assertThat(lake.folder.resolve("lake/default/riders/_delta_log"))
        .as("with no catalog, the name is ignored")
        .exists();

    assertThat(
            lake.configure(settings.replace(unity.token, "wrong"))
                .lethe("table", "read", "riders")
                .exits(2)
                .err())
        .contains("HTTP 401", "catalog.token");
    assertThat(
            lake.configure(settings.replace(unity.url, unity.url + "/wrong"))
                .lethe("table", "read", "riders")
                .exits(2)
                .err())
        .contains("catalog.url");
    lake.configure(settings.replace(unity.url, "http://127.0.0.1:" + Ports.next()));
    assertThat(lake.lethe("table", "read", "riders").exits(2).err()).contains("does not answer");
    assertThat(lake.lethe("doctor", "--json").exits(1).json().get("checks"))
        .filteredOn(check -> !check.get("ok").asBoolean())
        .extracting(check -> check.get("check").asText())
        .contains("catalog");
  }

  @Test
  void tableInABucketIsReachedWithTheCatalogsCredentialsAlone(@TempDir Path store)
      throws IOException {
    try (Seaweed s3 = new Seaweed(store)) {
      String own = s3.lake(Unity.BUCKET);
      // Written beside the bucket and uploaded, so that no client of this process has good keys.
      lake.sql(
          "CREATE TABLE delta.`%s` USING delta TBLPROPERTIES (%s) AS SELECT * FROM VALUES ('A','%s'), ('B','Bob') t(rider_id,name)"
              .formatted(outside("riders"), NO_SLOW_WRITER, SECRET));
      for (File file : FileUtils.listFiles(outside("riders").toFile(), null, true)) {
        s3.client.putObject(
            put ->
                put.bucket(Unity.BUCKET)
                    .key("lake/default/" + outside("").relativize(file.toPath())),
            file.toPath());
      }
      String catalog = unity.catalog("bucket", "");
      unity.register("bucket", "riders", "DELTA", "s3://" + Unity.BUCKET + "/lake/default/riders");
      String wrongKeys =
          own.substring(own.indexOf("s3: ")).replace(Seaweed.SECRET, "wrong") + RIDER + REPAIR;
      lake.configure(
          wrongKeys + catalog,
          RIDERS + "materialization: {location: 's3a://" + Unity.BUCKET + "/lake/default/riders'}");
      assertThat(lake.lethe("table", "read", "riders").status()).isNotZero();

      lake.configure(wrongKeys + catalog, named("riders", "bucket.main.riders")).eraser();
      assertThat(summary(lake.await(lake.apply("A"), state -> state.status() != Status.ACCEPTED)))
          .containsExactly("riders applied 1 1");
      purge(0);

      assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
      lake.stopApps();
      assertThat(Residue.find(s3.download(Unity.BUCKET, lake.folder), SECRET)).isEmpty();
    }
  }
}
