package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.eventually;
import static dev.lethe.stack.TestDeployment.summary;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Interrupted;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.store.Store;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Folders of files and tables of dead letters as erasure targets. */
class CopiesIT extends Reaching {
  private static final String LANDING = "copies: [{of: riders, files: landing}]\n";
  private static final String CSV = "rider_id,name\nA," + SECRET + "\nB,Bob\n";

  private Path drop(String name, String text) throws IOException {
    return Files.setLastModifiedTime(
        Setups.write(lake.folder.resolve("lake/landing").resolve(name), text),
        FileTime.from(Instant.now().minus(Duration.ofDays(2))));
  }

  private void deploy(String contract) {
    lake.configure(RIDER + LANDING + REPAIR, contract);
    writeRiders("riders", "B Bob");
  }

  @Test
  void aFolderIsPlannedErasedRecheckedAndPurged() throws IOException {
    deploy(RIDERS);
    Path file = drop("2024/a.csv", CSV);
    Path broken = drop("notes.txt", "Call " + SECRET);
    Path named = drop("export-A.txt", "Call " + SECRET);
    lake.eraser();
    assertThat(summary(lake.await(lake.request("'dry_run':true", "A"), Status.PLANNED)))
        .contains("landing unreachable 1 0");
    assertThat(file).hasContent(CSV);
    String request = lake.apply("A");
    assertThat(
            lake.await(request, Status.INCOMPLETE)
                .table("landing")
                .orElseThrow()
                .notes()
                .toString())
        .contains("notes.txt: It is not JSON Lines", "whose name may be")
        .doesNotContain("A.txt", SECRET);
    assertThat(file).hasContent(CSV.replace(SECRET, ""));
    Files.delete(broken);
    Files.delete(named);
    lake.lethe("recheck");
    assertThat(summary(lake.await(request, Status.APPLIED))).contains("landing applied 1 1");

    Path late = drop("b.jsonl", "{\"rider_id\":\"A\",\"name\":\"" + SECRET + "\"}\n");
    lake.lethe("recheck");
    assertThat(late).hasContent("{\"rider_id\":\"A\",\"name\":null}");
    assertThat(lake.lethe("purge", "--json").json().at("/tables/0/files").asInt()).isEqualTo(2);
    purge(0);
    assertThat(residue()).isEmpty();
    assertThat(file.getParent().toFile().list()).containsExactly("a.csv");
  }

  @ParameterizedTest
  @EnumSource(names = {"REWRITE_BEGUN", "REWRITTEN"})
  void anEraserThatStallsLeavesAWholeFileAndItsSuccessorCountsOnce(Step step) throws IOException {
    deploy(RIDERS);
    Path file = drop("a.csv", CSV);
    AtomicBoolean crashed = new AtomicBoolean();
    List<String> seen = new CopyOnWriteArrayList<>();
    lake.eraser(
        reached -> {
          if (reached == step && !crashed.getAndSet(true)) {
            seen.add(Uncheck.get(() -> Files.readString(file)));
            new EraserLedger(lake.deployment().settings(), Clock.systemUTC());
            throw new Interrupted.Deposed();
          }
        });
    assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED)))
        .contains("landing applied 1 1");
    assertThat(seen).containsExactly(step == Step.REWRITTEN ? CSV.replace(SECRET, "") : CSV);
    purge(0);
    assertThat(residue()).isEmpty();
  }

  @Test
  void anAddressReachesClearCopiesOfAHashedIdAndARenamedColumnIsNotHidden() throws IOException {
    lake
        .configure(
            "streams: {riders: {topic: ~raw, clear: all}}\n" + rider(BY_EMAIL, "") + LANDING,
            Setups.contract("riders", ID + ", masking: hash", EMAIL, NAME))
        .stream();
    lake.land("riders", ANN_AND_BOB.split("~"));
    Path file = drop("a.csv", CSV);
    String renamed = "email,full_name\nann@example.com," + SECRET;
    Path other = drop("b.csv", renamed);
    lake.eraser();
    JsonNode open = erase("--by email --id ann@example.com").exits(1).json();
    assertThat(file).hasContent(CSV.replace(SECRET, ""));
    assertThat(other).hasContent(renamed);
    // Once a vacuum has taken her old row, only the open request knows whose the address was.
    TableScope scope = lake.deployment().table("riders");
    Table riders = Connectors.open(lake.deployment(), scope);
    for (Store.Item old :
        riders.writer(Compute.NONE).oldData(scope).formerFiles(riders.require())) {
      Files.delete(Path.of(old.place().toString()));
    }
    assertThat(erase("--by email --id ann@example.com").exits(1).out())
        .contains(open.get("request_id").asText() + " is already erasing");
    Files.delete(other);
    lake.lethe("recheck");
    lake.await(open.get("request_id").asText(), Status.APPLIED);
    hold("--subject rider --by email --id ann@example.com");
    assertThat(purge(1).out()).contains("legal hold");
  }

  @Test
  void aWriterThatKeepsItsFileOpenLosesNoLine() throws IOException {
    deploy(RIDERS);
    Path file = drop("a.csv", CSV);
    lake.eraser();
    try (OutputStream writer = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      lake.await(lake.apply("A"), Status.APPLIED);
      writer.write("C,Cy\n".getBytes(UTF_8));
    }
    eventually(
        () -> Uncheck.get(() -> Files.readString(file)).equals("rider_id,name\nA,\nB,Bob\nC,Cy\n"),
        () -> "the late line");
  }

  @Test
  void holdsAndRetentionCoverAFolder() throws IOException {
    deploy(RIDERS + "compliance: {retention: P1D}\n");
    Path old = drop("a.csv", CSV);
    Path fresh = Setups.write(old.resolveSibling("b.csv"), "rider_id,name\nC,Cy\n");
    lake.eraser();
    String table = hold("--table riders");
    assertThat(
            lake.lethe("retention", "enforce", "landing", "--case", "R", "--confirm", "DELETE")
                .exits(1)
                .out())
        .contains("legal hold");
    release(table);
    hold("--subject rider --id B");
    assertThat(lake.lethe("retention", "check").exits(1).out())
        .containsPattern("landing +breached");
    assertThat(
            lake.lethe(
                    "retention",
                    "enforce",
                    "landing",
                    "--case",
                    "R",
                    "--confirm",
                    "DELETE",
                    "--json")
                .exits(1)
                .json()
                .get("rows_deleted")
                .asInt())
        .isEqualTo(1);
    lake.await(lake.apply("B"), Status.HELD);
    assertThat(old).hasContent("rider_id,name\nB,Bob");
    assertThat(fresh).hasContent("rider_id,name\nC,Cy");
    purge(0);
    assertThat(residue()).isEmpty();
  }

  @Test
  void deadLettersLoseThePersonAndKeepTheHeld() {
    lake.configure(
        rider(BY_EMAIL, ", mentions: [dead.error]")
            + REPAIR
            + "copies: [{of: riders, table: dead, json_column: payload, age_column: at}]",
        WITH_EMAIL + "compliance: {retention: P1D}\n");
    write("riders", ANN_AND_BOB);
    lake.sql(
        "CREATE TABLE @dead USING delta AS SELECT *, TIMESTAMP'2020-01-01' AS at FROM VALUES"
            + " ('{\"rider_id\":\"A\",\"email\":\""
            + SECRET
            + "\"}', 'bad: ann@example.com'), ('{ \"rider_id\": \"B\" }', 'bad') t(payload,"
            + " error)");
    lake.eraser();
    assertThat(summary(lake.await(lake.apply("A"), Status.APPLIED))).contains("dead applied 1 1");
    assertThat(lake.rows("dead", "payload", "error"))
        .containsExactlyInAnyOrder(
            "{\"rider_id\":\"A\",\"email\":null} bad: [erased]", "{ \"rider_id\": \"B\" } bad");
    purge(0);
    assertThat(residue()).isEmpty();
    hold("--subject rider --id B");
    lake.lethe("retention", "enforce", "dead", "--case", "R", "--confirm", "DELETE").exits(1);
    assertThat(lake.rows("dead", "error")).containsExactly("bad");
  }
}
