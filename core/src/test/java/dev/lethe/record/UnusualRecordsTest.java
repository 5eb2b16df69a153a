package dev.lethe.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.contract.Field;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnusualRecordsTest {
  @TempDir Path folder;

  private Object shaped(String field, String value) {
    Deployment deployment =
        Setups.deployment(folder, "", Setups.contract("t", "name: a, " + field));
    return RecordShaper.masking(deployment.table("t").contract(), deployment.keys())
        .shape(Setups.json("{'a':" + value + "}"))
        .get("a");
  }

  private Object key(String text) {
    List<Field> fields =
        Setups.deployment(folder, "", Setups.contract("t", "name: a, type: string"))
            .table("t")
            .contract()
            .fields();
    return new RecordDecoder(new MemoryRegistry())
        .decodeKey(text.getBytes(UTF_8), null, fields)
        .get("a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type: string, masking: hash",
        "type: string, masking: encrypt",
        "type: string, masking: partial",
        "type: guid, masking: hash"
      })
  void structureNeverPassesForOneValue(String field) {
    Stream.of("{'string':'c-1'}", "['c-1']")
        .forEach(
            value ->
                assertThatThrownBy(() -> shaped(field, value))
                    .hasMessageContaining("type_mismatch"));
  }

  @Test
  void nanosecondsAreCut() {
    assertThat(shaped("type: timestamp", "'2026-01-02T03:04:05.123456789Z'"))
        .isEqualTo(Instant.parse("2026-01-02T03:04:05.123456Z"));
  }

  @Test
  void keyIsUnwrappedOrRejectedAndNeverTakenForWhatItIsNot() {
    assertThat(key("\"k-\\u0031\"")).isEqualTo("k-1");
    Stream.of("Struct{a=k-1}", "[\"k-1\"]", "\0\0\0\7", "")
        .forEach(text -> assertThatThrownBy(() -> key(text)).hasMessageContaining("bad_key"));
  }
}
