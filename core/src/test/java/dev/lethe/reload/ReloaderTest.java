package dev.lethe.reload;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Refusal;
import dev.lethe.fixture.SetClock;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloaderTest {
  private static final String SUBJECTS = "subjects: {rider: {id: [rider_id]}}\n";

  private final SetClock clock = new SetClock();
  private final List<String> takenUp = new ArrayList<>();
  private Consumer<Deployment> check = next -> {};
  private Path folder;
  private Reloader files;

  private final Reloadable app =
      new Reloadable() {
        @Override
        public void check(Deployment next) {
          check.accept(next);
        }

        @Override
        public void takeUp(Deployment next) {
          takenUp.add(next.tables().stream().map(TableScope::name).collect(joining(" ")));
        }
      };

  @BeforeEach
  void start(@TempDir Path folder) {
    this.folder = folder;
    Setups.deployment(folder, SUBJECTS, contract("a"));
    open();
  }

  private void open() {
    files = Reloader.open(folder.resolve("lethe.yaml"), clock);
    pass(5);
  }

  private static String contract(String table) {
    return Setups.contract(table, "name: rider_id, type: string");
  }

  private void write(String file, String text) {
    Setups.write(folder.resolve(file), text);
  }

  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      files.look(app);
      clock.advance(Duration.ofSeconds(1));
    }
  }

  @Test
  void addedChangedAndDeletedFilesAreEachTakenUpOnce() throws IOException {
    write("contracts/more/b.yml", contract("b"));
    pass(3);
    assertThat(takenUp).containsExactly("a b");
    write("lethe.yaml", SUBJECTS + "copies: [{of: a, table: raw}]");
    pass(3);
    Files.delete(folder.resolve("contracts/more/b.yml"));
    pass(60);
    assertThat(takenUp).containsExactly("a b", "a b raw", "a raw");
    assertThat(files.current().settings().copies()).hasSize(1);
    assertThat(files.state()).isEqualTo(new Reloader.State(3, Optional.empty(), Optional.empty()));
  }

  @Test
  void defaultsAboveTheContractsAreWatched() {
    write("_domain.yaml", "domain: rides");
    pass(3);
    assertThat(files.current().table("a").contract().domain()).contains("rides");
  }

  @Test
  void sameTextAndEditorsDraftsRestartNothing() {
    write("contracts/c0.yaml", contract("a"));
    write("contracts/.#c0.yaml", "{");
    write("contracts/c0.yaml~", "{");
    pass(60);
    assertThat(takenUp).isEmpty();
    assertThat(files.state().warnings()).isEmpty();
  }

  @Test
  void filesThatAreStillBeingWrittenAreLeftAlone() {
    for (String text : List.of("", "info: {", contract("b"), contract("bc"), contract("bcd"))) {
      write("contracts/c0.yaml", text);
      pass(2);
      assertThat(files.state().warnings()).isEmpty();
    }
    pass(1);
    assertThat(takenUp).containsExactly("bcd");
  }

  @Test
  void emptiedFileWaitsForItsTextAndOneThatWasAlwaysEmptyDoesNot() {
    write("contracts/spare.yaml", "");
    open();
    write("contracts/c0.yaml", "");
    pass(60);
    assertThat(files.state().refused().orElseThrow()).contains("c0.yaml is empty");
    write("contracts/c0.yaml", contract("b"));
    pass(3);
    assertThat(takenUp).containsExactly("b");
  }

  @Test
  void writeDuringTheLoadVoidsIt() {
    write("contracts/b.yaml", contract("b"));
    check =
        next -> {
          check = later -> {};
          write("contracts/c.yaml", contract("c"));
        };
    pass(6);
    assertThat(takenUp).containsExactly("a b c");
  }

  @Test
  void markedChangeIsTakenWholeHoweverLongItTakes() {
    new ChangeMarker(folder.resolve("lethe.yaml"))
        .during(
            () -> {
              write("contracts/b.yaml", contract("b"));
              pass(60);
              assertThat(files.state().refused().orElseThrow()).contains("lethe.yaml.changing");
              assertThatThrownBy(this::open).hasMessageContaining("is not finished");
              write("contracts/c.yaml", contract("c"));
            });
    pass(3);
    assertThat(takenUp).containsExactly("a b c");
    assertThat(files.state().warnings()).isEmpty();
  }

  @Test
  void kubernetesSwapsALinkToFilesOfTheSameSizeAndAge() throws IOException {
    Files.delete(folder.resolve("contracts/c0.yaml"));
    for (String table : List.of("x", "y")) {
      Path file = Setups.write(folder.resolve("contracts/.." + table + "/c.yaml"), contract(table));
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }
    Path data = Files.createSymbolicLink(folder.resolve("contracts/..data"), Path.of("..x"));
    Files.createSymbolicLink(folder.resolve("contracts/c.yaml"), Path.of("..data/c.yaml"));
    open();
    Path next = Files.createSymbolicLink(folder.resolve("contracts/..data_tmp"), Path.of("..y"));
    Files.move(next, data, StandardCopyOption.ATOMIC_MOVE);
    pass(3);
    assertThat(takenUp).containsExactly("y");
  }

  @Test
  void mistakeKeepsTheOldFilesAndNamesItsPlaceUntilItIsUndone() {
    Deployment old = files.current();
    write("contracts/c0.yaml", contract("a").replace("string", "string, masking: hush"));
    pass(60);
    assertThat(files.current()).isSameAs(old);
    assertThat(files.state().refused().orElseThrow()).contains("stay in force", "c0.yaml:5");
    write("contracts/c0.yaml", contract("a"));
    pass(3);
    assertThat(files.state().warnings()).isEmpty();
    assertThat(takenUp).isEmpty();
  }

  @Test
  void appsOwnRefusalIsTriedAgainWithNoFurtherChange() {
    check =
        next -> {
          throw new Refusal("A key is missing.");
        };
    write("contracts/b.yaml", contract("b"));
    pass(5);
    assertThat(files.state().refused().orElseThrow()).endsWith("A key is missing.");
    assertThat(takenUp).isEmpty();
    check = next -> {};
    pass(15);
    assertThat(takenUp).containsExactly("a b");
    assertThat(files.state().warnings()).isEmpty();
  }

  @Test
  void contractsAreFollowedToAnotherFolder() {
    write("lethe.yaml", SUBJECTS + "contracts: other");
    pass(6);
    assertThat(files.state().refused().orElseThrow()).contains("There are no contracts at");
    write("other/b.yaml", contract("b"));
    pass(3);
    assertThat(takenUp).containsExactly("b");
  }

  @Test
  void fixedSettingsAreKeptAndTheRestIsTakenUp() {
    Settings old = files.current().settings();
    write(
        "lethe.yaml",
        "subjects: {driver: {id: [rider_id]}}\nmonitoring: {port: 9}\nkafka: {acks: all}");
    pass(3);
    Settings now = files.current().settings();
    assertThat(now.subjects()).containsOnlyKeys("driver");
    assertThat(now.kafka()).isEqualTo(old.kafka());
    assertThat(now.monitoring()).isEqualTo(old.monitoring());
    assertThat(files.state().needsRestart().orElseThrow())
        .contains("'kafka', 'monitoring'", "restart");
    write("lethe.yaml", SUBJECTS);
    pass(3);
    assertThat(files.state().warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lake: other",
        "keys: other",
        "person_keys: {store: other}",
        "existing_hashes: {salt: other}",
        "topics: {prefix: other}"
      })
  void contractsWaitForARestartWithWhatTheyDependOn(String setting) {
    write("lethe.yaml", SUBJECTS + setting);
    write("contracts/b.yaml", contract("b"));
    pass(3);
    assertThat(takenUp).isEmpty();
    assertThat(files.state().refused().orElseThrow())
        .contains("'" + setting.split(":")[0] + "' needs a restart");
  }
}
