package dev.lethe.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.keys.Keys;
import dev.lethe.settings.Place;
import dev.lethe.store.RowLog;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
  @TempDir Path folder;
  private Deployment deployment;
  private final List<Entry> read = new ArrayList<>();

  @BeforeEach
  void write() {
    deployment = Setups.deployment(folder, "", Setups.contract("t", "name: a, type: string"));
    for (String name : List.of("first", "second")) {
      new Ledger(deployment.settings(), Clock.systemUTC(), entry -> {})
          .append(() -> List.of(new Event.HoldReleased(name, "CASE")));
      deployment.keys().rotate(Keys.Purpose.SIGNING);
    }
  }

  private Ledger open() {
    Ledger ledger = new Ledger(deployment.settings(), Clock.systemUTC(), read::add);
    ledger.refresh();
    return ledger;
  }

  @ParameterizedTest
  @CsvSource({"first,signing", "second,signing", "first,suppression"})
  void editedEntryReachesNoReaderWhicheverKeyTheHostLacks(String edited, String lacking)
      throws IOException {
    Files.delete(folder.resolve("keys/" + lacking + ".key"));
    assertThat(open().isVerified()).isTrue();
    read.clear();
    Forgery.edit(deployment, entry -> entry.replace(edited, "other"));
    assertThatThrownBy(this::open)
        .hasMessageContaining(
            "entry " + (edited.equals("first") ? 1 : 2) + " has a signature that does not fit");
    assertThat(read).isEmpty();
  }

  @Test
  void keyThatWasPublishedWithoutTheSuppressionKeyIsNotBelieved() throws IOException {
    Deployment forger =
        Setups.deployment(
            folder.resolve("forger"),
            "lake: ../lake",
            Setups.contract("t", "name: a, type: string"));
    Files.copy(
        folder.resolve("keys/evidence.key"),
        folder.resolve("forger/keys/evidence.key"),
        StandardCopyOption.REPLACE_EXISTING);
    Ledger.asItStands(forger.settings(), Clock.systemUTC(), entry -> {})
        .append(() -> List.of(new Event.HoldReleased("third", "CASE")));
    assertThatThrownBy(this::open)
        .hasMessageContaining("entry 3 was signed with a key that this host does not know");
  }

  @Test
  void hostWithNoKeysCanShowTheEntriesAndKnowsThatItMayNotActOnThem() throws IOException {
    FileUtils.deleteDirectory(folder.resolve("keys").toFile());
    assertThat(open().isVerified()).isFalse();
    assertThat(read).hasSize(2);
  }

  @Test
  void missingFileIsNamedWithTheWayOut() throws IOException {
    LakeTable table = new LakeTable(Ledger.home(deployment.settings()).resolve("ledger"));
    Place file = TableScan.files(table.require()).get(0).path();
    Files.delete(file.path());
    assertThatThrownBy(this::open)
        .hasMessageContainingAll(file.name(), "missing from the folder", "backup");
    Files.delete(table.log().resolve("00000000000000000001.json").path());
    assertThatThrownBy(this::open).hasMessageContainingAll("damaged log", "Restore _delta_log");
  }

  @Test
  void readingInPartsGivesTheSameOrderHoweverTheFilesOverlap() {
    RowLog table = RowLog.at(Place.of(folder.resolve("parts")));
    table.create();
    List<LongPredicate> files =
        List.of(
            row -> row > 30_000,
            row -> row <= 30_000 && row % 2 == 0,
            row -> row < 15_000 && row % 2 == 1,
            row -> row > 15_000 && row < 30_000 && row % 2 == 1);
    files.forEach(
        file ->
            table.append(
                files.indexOf(file) + 1,
                LongStream.rangeClosed(1, 45_000)
                    .filter(file)
                    .mapToObj(row -> new RowLog.Row(row, "", "", ""))
                    .toList()));
    List<RowLog.Row> rows = new ArrayList<>();

    table.forEach(rows::add);

    assertThat(rows).hasSize(45_000).isEqualTo(table.after(-1, 0).rows());
  }
}
