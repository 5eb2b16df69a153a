package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.Append;
import dev.lethe.delta.Commit;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.table.CommitConflict;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpsertIT extends Scenario {
  private static final String BY_ID =
      "primary_key: [rider_id]\nmaterialization: {strategy: merge}\n";

  private JsonNode upsert(String table, Path file) {
    return lake.lethe("table", "upsert", table, file.toString(), "--json").json();
  }

  @Test
  void theFormatsOwnMergeCaseGivesItsExpectedRows() throws IOException {
    Path folder = Setups.corpus("olc/merge-insert-update");
    lake.configure("contracts: " + folder.resolve("contract.olc.yaml"));
    upsert("trips", folder.resolve("seed.jsonl"));
    JsonNode done = upsert("trips", folder.resolve("input.jsonl"));
    assertThat(Stream.of("inserted", "updated", "rejected").map(count -> done.get(count).asInt()))
        .containsExactly(1, 1, 0);
    assertThat(lake.rows("trips", "id", "value"))
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(folder.resolve("expected/target.jsonl")).stream()
                .map(Setups::json)
                .map(row -> row.get("id") + " " + row.get("value"))
                .toList());
  }

  /** A property test with fixed seeds: each try needs the shared servers and several MERGEs. */
  @ParameterizedTest
  @CsvSource({"1,false,false", "2,true,false", "2,true,true"})
  void upsertsWithRepeatsDeletesAndRestartsAgreeWithAPlainMap(
      long seed, boolean ordered, boolean bySpark) {
    lake
        .configure(
            "topics: {prefix: ~, partitions: 3}\nstreams: {riders: {topic: ~raw, clear: all}}\n",
            contract(
                    "riders",
                    ID + ", masking: hash",
                    "name: slot, type: long",
                    "name: seq, type: long",
                    "name: tags, type: 'array<struct<n:long>>'")
                + "primary_key: [rider_id, slot]\nmaterialization: {strategy: merge}\n"
                + (ordered ? "extensions: {dev.lethe: {order_column: seq}}" : ""))
        .stream();
    if (bySpark) {
      lake.sql("ALTER TABLE @riders ADD COLUMN others SMALLINT");
    }
    Random random = new Random(seed);
    // Every commit is followed by a crash, and so by a restart from the table's offsets.
    lake.keeper(
        () -> {},
        () -> {
          throw new IllegalStateException("crash");
        });
    Map<String, Map.Entry<Integer, Integer>> model = new HashMap<>();
    for (int n = 0; n < 180; n++) {
      String key =
          "{\"rider_id\":\"r%d\",\"slot\":%d".formatted(random.nextInt(8), random.nextInt(2));
      int order = random.nextInt(6);
      boolean delete = random.nextInt(5) == 0;
      lake.publish(
          lake.prefix + "raw",
          key + "}",
          delete
              ? null
              : (key + ",\"seq\":" + order + ",\"tags\":[{\"n\":" + n + "}]}").getBytes(UTF_8));
      Map.Entry<Integer, Integer> change = Map.entry(order, n);
      model.compute(
          key,
          (same, old) ->
              delete ? null : ordered && old != null && old.getKey() > order ? old : change);
      if (n % 60 == 59) {
        lake.land("riders");
        assertThat(lake.rows("riders", "seq", "tags"))
            .containsExactlyInAnyOrderElementsOf(
                model.values().stream()
                    .map(row -> row.getKey() + " [{\"n\":" + row.getValue() + "}]")
                    .toList());
      }
    }
    assertThat(
            Commit.history(lake.table("riders"))
                .filter(commit -> commit.operation().equals("MERGE")))
        .isNotEmpty()
        .allMatch(
            commit ->
                lake.table("riders").actions(commit.version()).toString().contains("Apache-Spark")
                    == bySpark);
  }

  @Test
  void updateNeverBringsAnErasedPersonBack() {
    Gate gate = new Gate();
    lake.configure(STREAMED, RIDERS + BY_ID).stream();
    lake.keeper(gate::pass, () -> {});
    lake.eraser();
    lake.send(
        "riders",
        "{'rider_id':'A','name':'Ann'}",
        "{'rider_id':'B','name':'Bob'}",
        "{'rider_id':'C'}",
        "{'name':'no key'}");
    lake.publish(lake.prefix + "raw", "C", null);
    lake.publish(lake.prefix + "raw", null, null);
    gate.awaitArrival();
    try {
      lake.await(lake.apply("A"), Status.APPLIED);
    } finally {
      gate.open();
    }
    lake.land("riders");
    assertThat(
            upsert("riders", write(lake.folder.resolve("late.csv"), "rider_id,name\nA,Ann\n"))
                .get("suppressed")
                .asInt())
        .isOne();
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
    assertThat(lake.read("riders.rejected"))
        .extracting(record -> record.get("code"))
        .containsExactly("missing_required", "bad_key");
  }

  @Test
  void lateRecordOfAnErasedPersonLeavesANewerRowAlone() {
    lake.configure(
            RIDER,
            contract("cars", "name: car, type: string", ID, NAME, "name: seq, type: long")
                + Setups.strategy("delete")
                + "primary_key: [car]\n"
                + "materialization: {strategy: merge}\n"
                + "extensions: {dev.lethe: {order_column: seq}}")
        .eraser();
    upsert("cars", write(lake.folder.resolve("new.csv"), "car,rider_id,name,seq\nV1,B,Bob,10\n"));
    lake.await(lake.apply("A"), Status.APPLIED);
    upsert("cars", write(lake.folder.resolve("late.csv"), "car,rider_id,name,seq\nV1,A,Ann,5\n"));
    assertThat(lake.rows("cars", "car", "name")).containsExactly("V1 Bob");
  }

  @Test
  void tableWithRepeatedKeysOrAnotherKindOfWriterIsRefused() {
    lake.configure(STREAMED, RIDERS, contract("keyed", ID, NAME) + BY_ID);
    writeRiders("riders", "A Ann", "A Anne");
    new TableDefinition(lake.deployment(), lake.deployment().table("keyed")).fit();
    assertThatThrownBy(lake.configure(STREAMED, RIDERS + BY_ID)::keeper)
        .hasMessageContaining("1 row with a repeated key");
    assertThatThrownBy(
            lake.configure(
                    "streams: {keyed: {topic: ~raw, clear: all}}",
                    RIDERS,
                    contract("keyed", ID, NAME))
                ::stream)
        .hasMessageContaining("one kind of writer");
  }

  @Test
  void theWholeRoutineOfKeepingATable() throws IOException {
    lake.configure(
        "subjects: {rider: {id: [customer_id]}}",
        contract(
                "customers",
                "name: customer_id, type: string",
                "name: email, type: string, pii: true, masking: partial",
                "name: note, type: string",
                "name: last_purchase_date, type: date")
            + "primary_key: [customer_id]\nmaterialization: {strategy: merge}");
    Path first =
        write(
            lake.folder.resolve("first.csv"),
            "customer_id,email,note,last_purchase_date\n"
                + "001,ann@example.com,=1+1,2026-01-02\n"
                + "003,,,never\n");
    assertThat(upsert("customers", first).get("rejected").asInt()).isOne();
    Path file49 = TableScan.files(lake.table("customers").require()).get(0).path().path();
    Servers.SPARK
        .session()
        .sql(
            "SELECT * FROM VALUES ('001', date'2026-03-04'), ('002', date'2026-02-03')"
                + " t(customer_id, last_purchase_date)")
        .coalesce(1)
        .write()
        .parquet(lake.folder.resolve("updates").toString());
    Path updates =
        FileUtils.listFiles(
                lake.folder.resolve("updates").toFile(), new String[] {"parquet"}, false)
            .iterator()
            .next()
            .toPath();
    assertThat(upsert("customers", updates).toString()).contains("\"inserted\":1,\"updated\":1");
    List<Path> files47 =
        TableScan.files(lake.table("customers").require()).stream()
            .map(file -> file.path().path())
            .toList();
    assertThat(lake.rows("customers", "customer_id", "email", "last_purchase_date"))
        .containsExactlyInAnyOrder("001 null 2026-03-04", "002 null 2026-02-03");

    JsonNode history =
        lake.lethe("table", "history", "customers", "--json").exits(0).json().get("history");
    assertThat(history.at("/3/operation").asText() + history.at("/3/rows/updated"))
        .isEqualTo("MERGE1");
    assertThat(
            lake.lethe("table", "read", "customers", "--version", "2", "--format", "csv")
                .exits(0)
                .out())
        .contains("001,a***@example.com,'=1+1,2026-01-02");
    assertThat(
            lake.lethe(
                    "table",
                    "read",
                    "customers",
                    "--as-of",
                    history.at("/2/time").asText(),
                    "--json")
                .json()
                .at("/rows/0/note")
                .asText())
        .isEqualTo("=1+1");
    assertThat(
            lake.lethe("table", "optimize", "customers", "--zorder-by", "customer_id")
                .exits(2)
                .err())
        .contains("statistics");
    lake.lethe("table", "optimize", "customers", "--zorder-by", "last_purchase_date").exits(0);

    vacuumAtFortyEightHours(file49, files47);
  }

  private void vacuumAtFortyEightHours(Path file49, List<Path> files47) throws IOException {
    backdateRemovals(3, 49);
    backdateRemovals(4, 47);
    assertThat(lake.lethe("table", "vacuum", "customers", "--retain", "PT48H").exits(0).out())
        .contains("Would remove 1 file");
    lake.lethe("table", "vacuum", "customers", "--retain", "PT48H", "--confirm", "VACUUM").exits(2);
    assertThat(file49).exists();
    lake.lethe(
            "table",
            "vacuum",
            "customers",
            "--retain",
            "PT48H",
            "--confirm",
            "VACUUM",
            "--allow-short-retention")
        .exits(0);
    assertThat(file49).doesNotExist();
    assertThat(files47).allMatch(Files::exists);
    assertThat(lake.lethe("table", "read", "customers", "--version", "2").exits(2).err())
        .contains("purged or vacuumed");
    assertThat(lake.lethe("table", "list", "--json").json().at("/tables/0/version").asInt())
        .isEqualTo(4);
  }

  private void backdateRemovals(long version, int hours) throws IOException {
    Path commit = lake.table("customers").log().path().resolve("%020d.json".formatted(version));
    Files.writeString(
        commit,
        Files.readString(commit)
            .replaceAll(
                "(\"deletionTimestamp\":)\\d+",
                "$1" + Instant.now().minus(Duration.ofHours(hours)).toEpochMilli()));
  }

  @Test
  void vacuumFailsAWriteInFlightBeforeItsFileGoes() {
    lake.configure(RIDER, RIDERS);
    writeRiders("riders", "B Bob");
    Append inFlight =
        new Append(
            lake.table("riders"),
            lake.table("riders").require(),
            List.of(Setups.json("{'rider_id':'W'}")),
            List.of());
    lake.lethe(
            "table",
            "vacuum",
            "riders",
            "--retain",
            "PT0S",
            "--confirm",
            "VACUUM",
            "--allow-short-retention")
        .exits(0);
    assertThatThrownBy(() -> inFlight.commit(Map.of())).isInstanceOf(CommitConflict.class);
    assertThat(riders()).containsExactly("B Bob");
    lake.lethe("hold", "place", "--table", "riders", "--case", "SUIT").exits(0);
    lake.lethe("table", "vacuum", "riders", "--confirm", "VACUUM").exits(1);
  }

  @Test
  void keeperCompactsAndVacuumsBesideTheSinkAndTheEraser() {
    lake.configure(STREAMED + "upkeep: {every: PT1S, retain: PT3S}", RIDERS).stream();
    lake.land("riders", "{'rider_id':'A','name':'Ann'}");
    lake.land("riders", "{'rider_id':'B','name':'Bob'}");
    lake.keeper();
    lake.eraser();
    String request = lake.apply("A");
    lake.land("riders", "{'rider_id':'C','name':'Cy'}");
    lake.await(request, Status.APPLIED);
    File folder = lake.table("riders").folder().path().toFile();
    TestDeployment.eventually(
        () -> FileUtils.listFiles(folder, new String[] {"parquet"}, false).size() == 1,
        () -> "old files are left");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob", "C Cy");
    assertThat(lake.lethe("table", "history", "riders").out())
        .contains("OPTIMIZE", "erasure for " + request);
  }
}
