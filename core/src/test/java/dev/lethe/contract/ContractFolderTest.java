package dev.lethe.contract;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static dev.lethe.fixture.Setups.write;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContractFolderTest {
  @TempDir Path folder;

  private Contract load(String text) {
    write(folder.resolve("d/s/t.yaml"), text);
    return ContractFolder.read(folder).requireSound().get(0);
  }

  @Test
  void contractOutranksSystemWhichOutranksDomain() {
    write(
        folder.resolve("d/_domain.yaml"),
        "domain: sales\nretention: {bronze: P7D}\nowner: ${NOT_SET}\n" + strategy("redact"));
    write(folder.resolve("d/s/_system.yaml"), "system: shop\n" + strategy("hash"));
    String text = contract("\"{bronze_layer}_{system}_t\"", "name: a, type: string");
    assertThat(load(text))
        .extracting(Contract::table, Contract::domain, Contract::erasure, Contract::retention)
        .containsExactly("bronze_shop_t", "sales", ErasureStrategy.HASH, Optional.of("P7D"));
    assertThat(load(text + strategy("delete")).erasure()).isEqualTo(ErasureStrategy.DELETE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "name: a, type: string, masking: hsah | t.yaml:5: unknown strategy 'hsah'. Did you mean"
            + " 'hash'?",
        "name: a, type: string, maskng: hash | t.yaml:5: unknown key 'maskng'. Did you mean"
            + " 'masking'?",
        "name: a, type: string, pii: maybe | t.yaml:5: 'pii' must be true or false.",
        "name: a, type: string, pii: true, pii: false | t.yaml:5: the key 'pii' is repeated."
      })
  void mistakeNamesFileLineAndWayOut(String field, String message) {
    assertThatThrownBy(() -> load(contract("t", field))).hasMessageContaining(message);
  }

  @Test
  void tableNameCannotLeaveTheLake() {
    assertThatThrownBy(() -> load(contract("../t", "name: a, type: string")))
        .hasMessageContaining("cannot name a folder");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "UTF-16LE", "windows-1252"})
  void encodingAndLineEndsChangeNothing(String charset) throws IOException {
    Files.write(
        folder.resolve("t.yaml"),
        contract("t", "name: prénom, type: string, pii: true")
            .replace("\n", "\r\n")
            .getBytes(charset));
    assertThat(ContractFolder.read(folder).requireSound().get(0).personalFields())
        .extracting(Field::path)
        .containsExactly("prénom");
  }

  @Test
  void inputPastTheLimitsIsRefused() {
    String bomb =
        IntStream.range(1, 30)
            .mapToObj(i -> "a%d: &a%d [*a%d, *a%d, *a%d]\n".formatted(i, i, i - 1, i - 1, i - 1))
            .collect(joining("", "a0: &a0 x\n", ""));
    assertThatThrownBy(() -> load(bomb))
        .hasMessageContaining("aliases expand the file past the limit");
    assertThatThrownBy(() -> load("a: " + "[".repeat(10_000)))
        .hasMessageContaining("limit of 64 levels");
    assertThatThrownBy(() -> load("#".repeat(Limits.CONTRACT_BYTES + 1)))
        .hasMessageContaining("limit of 8 MiB");
  }

  @Test
  void odcsMarksPersonalFieldsAndStrategies() {
    Contract table =
        load(
            """
            apiVersion: v3.0.2
            kind: DataContract
            version: 1.0.0
            customProperties: [{property: erasure, value: delete}]
            schema:
              - name: people
                properties:
                  - {name: id, logicalType: string, primaryKey: true}
                  - {name: email, logicalType: string, tags: [pii], customProperties: [{property: masking, value: hash}]}
                  - name: home
                    properties: [{name: street, logicalType: string, classification: pii}]
            """);
    assertThat(table.personalFields())
        .extracting(Field::path)
        .containsExactly("email", "home.street");
    assertThat(table.unmaskedPersonalFields())
        .extracting(Field::path)
        .containsExactly("home.street");
    assertThat(table.erasure()).isEqualTo(ErasureStrategy.DELETE);
    assertThat(table.primaryKey()).containsExactly("id");
  }
}
