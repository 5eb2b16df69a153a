package dev.lethe.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Setups;
import dev.lethe.masking.CanonicalText;
import dev.lethe.masking.PartialMask;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.Values;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaskingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jane@example.com | | j***@example.com",
        "+44 7700 900123 | | ***-***-0123",
        "Johnson | | J***n",
        "Jo | | ***",
        "4111 1111 1111 1234 | credit_card | ****-****-****-1234",
        "not an address | email | ***",
        "AB123456 | {first2}-{last1} | AB-6",
        "AB1 | {first2}-{last1} | ***",
        "jane@example.com | x@{domain} | x@example.com"
      })
  void partialShowsOnlyWhatItShould(String value, String format, String masked) {
    assertThat(PartialMask.apply(value, Optional.ofNullable(format))).isEqualTo(masked);
  }

  /** Tokens are stored, so none of these may ever change. */
  @Test
  void canonicalTextIsFrozen() {
    Map<Object, String> frozen =
        Map.of(
            " Jane@Example.COM ",
            "jane@example.com",
            "0F8FAD5B-D9CB-469F-A165-70867728950E",
            "0f8fad5b-d9cb-469f-a165-70867728950e",
            "+44 (7700) 900-123",
            "+447700900123",
            "Cafe\u0301",
            "Caf\u00e9",
            "007",
            "007",
            42.0,
            "42",
            new BigDecimal("4.20E+1"),
            "42",
            LocalDate.of(2026, 1, 2),
            "2026-01-02",
            LocalDateTime.of(2026, 1, 2, 3, 4),
            "2026-01-02T03:04:00Z");
    frozen.forEach((value, text) -> assertThat(CanonicalText.of(value)).isEqualTo(text));
    assertThat(new Hmac("Jefe".getBytes(UTF_8)).hex("what do ya want for nothing?"))
        .as("RFC 4231, case 2")
        .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }

  private RecordShaper shaper(String... fields) {
    Deployment deployment = Setups.deployment(folder, "", Setups.contract("t", fields));
    return RecordShaper.masking(deployment.table("t").contract(), deployment.keys());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "string | 12.50 | 12.50", "long | '12' | 12", "long | 12.0 | 12",
            "date | '2026-01-02' | 2026-01-02",
        "timestamp | '2026-01-02 04:00:00+01:00' | 2026-01-02T03:00:00Z", "boolean | 'TRUE' | true",
            "'decimal(5,2)' | 1.5 | 1.50", "double | 0.1 | 0.1"
      })
  void valuesConvertWhereNothingIsLost(String type, String json, String text) {
    assertThat(
            Values.text(
                shaper("name: v, type: " + type).shape(Setups.json("{'v':" + json + "}")).get("v")))
        .isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "long | 1.5",
        "long | '007'",
        "int32 | 3000000000",
        "double | 9007199254740993",
        "date | '2026-01-02T03:00:00Z'",
        "date | '2026-02-30'",
        "timestamp | 1700000000",
        "string | {'secret':1}",
        "'decimal(5,2)' | 1.234"
      })
  void lossyValuesAreRejectedByFieldName(String type, String json) {
    assertThatThrownBy(
            () -> shaper("name: v, type: " + type).shape(Setups.json("{'v':" + json + "}")))
        .hasMessage("'v' does not convert to the contract's type without loss (type_mismatch)");
  }

  @Test
  void requiredIsEnforcedAndOtherNullsStayNull() {
    RecordShaper shaper =
        shaper(
            "name: id, type: string, required: true",
            "name: a, type: string, masking: redact",
            "name: b, type: long, masking: hash");
    assertThat(shaper.shape(Setups.json("{'id':'1','a':null}")))
        .containsEntry("a", null)
        .containsEntry("b", null);
    assertThatThrownBy(() -> shaper.shape(Setups.json("{'a':'x'}")))
        .hasMessageContaining("'id' is required");
  }

  @Test
  void recordThatItsTableCouldNotTakeIsRejected() {
    Deployment deployment =
        Setups.deployment(
            folder,
            "",
            Setups.contract("t", "name: id, type: long", "name: city, type: string")
                + "primary_key: [id]\nmaterialization: {strategy: merge, partition_by: [city]}");
    RecordShaper shaper =
        RecordShaper.validating(deployment.table("t").contract(), deployment.keys());
    assertThat(shaper.shape(Map.of("id", 1L, "city", "x".repeat(250)))).hasSize(2);
    assertThatThrownBy(() -> shaper.shape(Map.of("id", 1L, "city", "/".repeat(84))))
        .hasMessageContaining("bad_partition");
    assertThatThrownBy(() -> shaper.shape(Map.of("city", "Hull")))
        .hasMessageContaining("'id' is required");
  }

  @Test
  void missingKeyStopsStartUp() throws IOException {
    Deployment deployment =
        Setups.deployment(
            folder, "", Setups.contract("t", "name: a, type: string, masking: encrypt"));
    Files.delete(folder.resolve("keys/encryption.key"));
    assertThatThrownBy(
            () -> RecordShaper.masking(deployment.table("t").contract(), deployment.keys()))
        .hasMessageContaining("encryption.key is missing");
  }
}
