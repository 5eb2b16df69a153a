package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that are also read by a list of their files that is not the Delta log. */
class OtherReadersIT extends Scenario {
  private static final String UNIFORM = "delta.universalFormat.enabledFormats";
  private static final String MANIFESTS = "delta.compatibility.symlinkFormatManifest.enabled";

  private Path folder() {
    return lake.table("riders").folder().path();
  }

  private void set(String property, String value) {
    LakeTable table = lake.table("riders");
    new LogWriter(table)
        .publishAt(
            lake.version("riders") + 1,
            List.of(
                LogWriter.info(table.require(), "SET TBLPROPERTIES", "its owner"),
                LogWriter.properties(table.require(), Map.of(property, value))));
  }

  private List<Store.Item> files() {
    return Listing.of(lake.table("riders").folder()).items();
  }

  private String refused(String command, int status) {
    return lake.lethe((command + " --json").split(" ")).exits(status).out();
  }

  @Test
  void uniFormStopsEveryChangeUntilItIsTurnedOff() {
    String daily = "compliance: {retention: P1D}";
    lake.configure(RIDER + REPAIR, RIDERS + daily);
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    set(UNIFORM, "iceberg");
    lake.configure(RIDER + REPAIR, Setups.contract("riders", ID, NAME + ", masking: hash") + daily)
        .eraser();
    long version = lake.version("riders");
    List<Store.Item> files = files();

    String request = lake.apply("A");
    Outcome table = lake.await(request, Status.INCOMPLETE).tables().get(0);
    assertThat(table.reason()).isEqualTo(Reason.OTHER_READERS);
    assertThat(
            List.of(
                table.notes().get(0),
                refused("erase --subject rider --id B", 0),
                refused("retention enforce riders --confirm DELETE --case TIDY", 1),
                refused("table remask riders --confirm REMASK --case M", 2),
                refused(
                    "table vacuum riders --retain PT0S --allow-short-retention --confirm VACUUM",
                    2)))
        .allSatisfy(answer -> assertThat(answer).contains("UniForm", "Unset " + UNIFORM));
    assertThatThrownBy(
            new TableDefinition(lake.deployment(), lake.deployment().table("riders"))::fit)
        .hasMessageContaining(UNIFORM);
    assertThat(lake.version("riders")).isEqualTo(version);
    assertThat(files()).isEqualTo(files);

    set(UNIFORM, "");
    lake.await(request, Status.APPLIED);
  }

  @ParameterizedTest
  @CsvSource({
    "metadata/v3.metadata.json,Iceberg metadata",
    ".hoodie/hoodie.properties,Hudi metadata",
    "_symlink_format_manifest/manifest,symlink manifests"
  })
  void anotherListOfTheFilesStopsThePurgeAndTheNextErasure(String file, String name)
      throws IOException {
    lake.configure(RIDER + REPAIR, RIDERS).eraser();
    writeOwnRiders("riders", "A " + SECRET, "B Bob");
    lake.await(lake.apply("A"), Status.APPLIED);
    Path list = Setups.write(folder().resolve(file), "");
    List<Store.Item> files = files();

    assertThat(lake.lethe("purge").out()).contains(name);
    assertThat(purge(1).out()).contains(name);
    String next = lake.apply("B");
    assertThat(lake.await(next, Status.INCOMPLETE).tables().get(0).notes().get(0)).contains(name);
    assertThat(files()).isEqualTo(files);

    Files.move(list.getParent(), lake.folder.resolve("moved"));
    lake.await(next, Status.APPLIED);
    purge(0);
    assertThat(residue()).isEmpty();
  }

  @Test
  void manifestsThatTheTableAsksForFollowTheErasure() throws IOException {
    lake.configure(RIDER + REPAIR, RIDERS).eraser();
    lake.sql(
        "CREATE TABLE @riders USING delta TBLPROPERTIES ("
            + MANIFESTS
            + " = true) AS SELECT /*+ COALESCE(1) */ * FROM VALUES ('A','"
            + SECRET
            + "'), ('B','Bob') t(rider_id,name)");
    lake.await(lake.apply("A"), Status.APPLIED);
    purge(0);

    assertThat(residue()).isEmpty();
    assertThat(Files.readAllLines(folder().resolve("_symlink_format_manifest/manifest")))
        .singleElement()
        .asString()
        .endsWith(TableScan.files(lake.table("riders").require()).get(0).path().name());
    assertThatThrownBy(
            new TableDefinition(lake.deployment(), lake.deployment().table("riders"))::fit)
        .hasMessageContaining(MANIFESTS);
  }
}
