package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.embedded.DevStack;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.reload.Reloader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that need no server. */
class CommandsTest {
  @TempDir Path folder;

  private Run lethe(String words) {
    return Run.lethe(
        Stream.concat(
                Arrays.stream(words.split(" ")),
                Stream.of("-c", folder.resolve("lethe.yaml").toString()))
            .toArray(String[]::new));
  }

  @Test
  void initWritesWhatIsMissingAndOverwritesNothing() throws IOException {
    assertThat(lethe("init --json").exits(0).json().get("created")).hasSize(8);
    String token = Files.readString(folder.resolve("keys/token.key"));
    Files.delete(folder.resolve("keys/sealing.key"));
    assertThat(lethe("init --json").json().get("created")).hasSize(1);
    assertThat(folder.resolve("keys/token.key")).hasContent(token);
  }

  @Test
  void checkExitsByTheSeverityAskedFor() {
    String contracts = Setups.root().resolve("contracts").toString();
    JsonNode review = Run.lethe("check", contracts, "--json").exits(0).json();
    assertThat(
            review
                .get("findings")
                .valueStream()
                .filter(finding -> finding.get("rule").asText().equals("personal-unmasked"))
                .map(finding -> finding.get("field").asText()))
        .containsExactly("home_address");
    assertThat(
            Run.lethe("check", contracts, "--sarif", "--fail-on", "warning")
                .exits(1)
                .json()
                .get("version")
                .asText())
        .isEqualTo("2.1.0");
    assertThat(
            Run.lethe("check", Setups.write(folder.resolve("bad.yaml"), "info: [").toString())
                .exits(2)
                .out())
        .contains("bad.yaml:1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "erase R-77",
        "erase --subject R-77 --id R-77",
        "erase --id R-77 --timeout R-77",
        "erase --idd=R-77",
        "R-77",
        "status R-77",
        "hold place --subject rider --id R-77 --case R-77"
      })
  void wrongUsageExitsTwoAndRepeatsNoId(String words) {
    Setups.deployment(
        folder, "subjects: {rider: {id: [id]}}", Setups.contract("t", "name: id, type: string"));
    Run run = lethe(words + " --json").exits(2);
    assertThat(run.json().get("error").asText()).isNotEmpty();
    assertThat(run.out() + run.err()).doesNotContain("R-77");
  }

  @Test
  void fileWithErrorsSendsNothing() {
    // No broker is named that could answer, so reaching for one would fail with another status.
    Setups.deployment(
        folder,
        "streams: {t: raw}\nkafka: {bootstrap.servers: ''}",
        Setups.contract("t", "name: n, type: long"));
    Run run =
        lethe("produce t " + Setups.write(folder.resolve("t.csv"), "n\n1\nsecret\n") + " --json")
            .exits(1);
    assertThat(run.json().get("sent").asInt()).isZero();
    assertThat(run.err()).contains("t.csv:3: 'n' does not convert").doesNotContain("secret");
  }

  @Test
  void decryptOpensOnlyOurCiphertexts() {
    String ciphertext =
        Setups.deployment(folder, "", Setups.contract("t", "name: n, type: long"))
            .keys()
            .encryption()
            .encrypt("Zoë");
    assertThat(lethe("decrypt " + ciphertext).exits(0).out().lines()).containsExactly("Zoë");
    lethe("decrypt enc:1:AAAA").exits(1);
  }

  @Test
  void exportVerifiesWithNothingButThePublicKey() throws IOException {
    Setups.deployment(folder, "", Setups.contract("t", "name: n, type: long"));
    lethe("hold place --table t --case FIRST").exits(0);
    lethe("keys rotate signing").exits(0);
    lethe("hold place --table t --case SECOND").exits(0);
    String export = lethe("evidence export").exits(0).out();
    String[] verify = {
      "evidence",
      "verify",
      folder.resolve("export").toString(),
      "--public-key",
      Setups.write(folder.resolve("pem"), lethe("keys export-public").out()).toString()
    };
    FileUtils.deleteDirectory(folder.resolve("keys").toFile());
    Setups.write(folder.resolve("export"), export);
    assertThat(Run.lethe(verify).exits(0).out()).contains("Entries: 2");
    Setups.write(folder.resolve("export"), export.replace("SECOND", "THIRD"));
    assertThat(Run.lethe(verify).exits(1).out()).contains("Entry 2 was changed");
  }

  @Test
  void embeddedServersAndTheDemoKeepToTheirOwn() {
    Setups.deployment(
        folder,
        "schema_registry: {url: 'http://0.0.0.0:8081'}",
        Setups.contract("t", "name: n, type: long"));
    assertThatThrownBy(
            () ->
                new DevStack(
                    Reloader.open(folder.resolve("lethe.yaml"), Clock.systemUTC()),
                    new StopSignal(),
                    null))
        .hasMessageContaining("loopback only");
    assertThat(Run.lethe("demo", "--dir", folder.toString()).exits(2).err())
        .contains("is not empty");
  }
}
