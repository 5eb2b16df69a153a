package dev.lethe.masking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.check.Review;
import dev.lethe.check.Rule;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.contract.Field;
import dev.lethe.keys.Keys;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClearFieldsTest {
  private static final String[] FIELDS = {
    "name: note, type: string, pii: true",
    "name: email, type: string, pii: true, masking: hash",
    "name: home, type: 'struct<street:string,zip:string>', pii: true",
    "name: home.zip, type: string, masking: redact",
    "name: 'guests[].name', type: string, pii: true",
    "name: phones, type: 'map<string,string>', pii: true",
    "name: 'phones{}', type: string, masking: hash"
  };

  @TempDir Path folder;

  private Deployment deployment(String stream, String... fields) throws IOException {
    Files.createDirectories(folder.resolve("contracts"));
    Files.writeString(
        folder.resolve("contracts/t.yaml"),
        Arrays.stream(fields)
            .collect(
                Collectors.joining(
                    "}\n    - {",
                    "version: 1.0.0\ninfo: {title: t, table_name: t}\nmodel:\n  fields:\n    - {",
                    "}\n")));
    new Keys(folder.resolve("keys")).createMissing();
    return Deployment.load(
        Files.writeString(folder.resolve("lethe.yaml"), "streams:\n  " + stream));
  }

  private static ClearFields clear(Deployment deployment) {
    return new ClearFields(
        deployment.table("t").contract(), deployment.settings().streams().get("t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          raw                                                 | note home.street guests[].name phones{key}
          {topic: raw, clear: []}                             | note home.street guests[].name phones{key}
          {topic: raw, clear: note}                           | home.street guests[].name phones{key}
          {topic: raw, clear: [NOTE, t.home, email]}          | guests[].name phones{key}
          {topic: raw, clear: [guests, 'phones{key}']}        | note home.street
          {topic: raw, clear: all}                            | ""
          {topic: raw, clear: All}                            | ""
          """)
  void onlyWhatIsListedMayLandInClear(String stream, String unlisted) throws IOException {
    assertThat(clear(deployment("t: " + stream, FIELDS)).unlisted().stream().map(Field::path))
        .isEqualTo(unlisted.isEmpty() ? List.of() : List.of(unlisted.split(" ")));
  }

  @Test
  void theLineThatTheRefusalGivesEndsItAndKeepsTheStreamsOtherKeys() throws IOException {
    Deployment before =
        deployment("t: {topic: a.b, envelope: debezium, epoch: 3, clear: [note]}", FIELDS);
    String message = clear(before).obstacle().orElseThrow().getMessage();
    assertThat(message).contains("t.yaml:", "home.street, guests[].name, phones{key}");

    Deployment after = deployment(message.substring(message.indexOf("t: {topic")), FIELDS);
    assertThat(clear(after).obstacle()).isEmpty();
    assertThat(after.settings().streams().get("t"))
        .usingRecursiveComparison()
        .ignoringFields("clear")
        .isEqualTo(before.settings().streams().get("t"));
  }

  @Test
  void reviewKeepsATopicsVariableInTheLineAndRefusesAStreamWithNoTopic() throws IOException {
    Contract contract = deployment("t: raw", FIELDS).table("t").contract();
    Path file = Files.writeString(folder.resolve("lethe.yaml"), "streams: {t: '${RAW}'}");
    Settings.Source stream = Settings.readForReview(file, name -> null).streams().get("t");
    assertThat(new ClearFields(contract, stream).wayOut())
        .contains("t: {topic: \"${RAW}\", clear:");

    for (String streams : List.of("streams: {t: {clear: all}}", "streams:\n  t:")) {
      Files.writeString(file, streams);
      assertThatThrownBy(() -> Settings.readForReview(file, name -> null))
          .hasMessageContaining("is missing");
    }
  }

  @Test
  void misspeltFieldIsRefusedWithTheNearestOne() {
    assertThatThrownBy(() -> deployment("t: {topic: raw, clear: [noet]}", FIELDS))
        .hasMessageContaining("lethe.yaml:2")
        .hasMessageContaining("Did you mean 'note'?");
  }

  @Test
  void checkFailsOnAnUnlistedFieldAndIsSilentOnAListedOne() throws IOException {
    Deployment deployment = deployment("t: {topic: raw, clear: [home, guests, phones]}", FIELDS);
    assertThat(
            Review.of(
                    ContractFolder.read(folder.resolve("contracts")),
                    deployment.settings(),
                    tables -> List.of())
                .findings())
        .filteredOn(finding -> finding.rule() == Rule.PERSONAL_UNMASKED)
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.field()).isEqualTo("note");
              assertThat(finding.severity()).isEqualTo(Rule.Severity.CRITICAL);
              assertThat(finding.message())
                  .endsWith("t: {topic: raw, clear: [home, guests, phones, note]}");
            });
  }

  @Test
  void hashedKeysOfAMapAreTokensAndMakeTheMapPersonal() throws IOException {
    Deployment deployment =
        deployment(
            "t: raw",
            "name: 'seen{key}', type: string, pii: true, masking: hash",
            "name: 'seen{}', type: string, masking: redact");
    assertThat(clear(deployment).unlisted()).isEmpty();
    assertThat(deployment.table("t").contract().personalFields())
        .map(Field::path)
        .containsExactly("seen");

    RecordShaper masking =
        RecordShaper.masking(deployment.table("t").contract(), deployment.keys());
    assertThat(masking.shape(JsonRecords.read("{\"seen\":{\"Ann@mail.example\":\"x\"}}")))
        .containsEntry(
            "seen",
            Map.of(deployment.keys().token().hex("ann@mail.example"), RecordShaper.REDACTED));
    for (RecordShaper shaper :
        List.of(
            masking,
            RecordShaper.validating(deployment.table("t").contract(), deployment.keys()))) {
      assertThatThrownBy(
              () ->
                  shaper.shape(
                      JsonRecords.read("{\"seen\":{\"A@b.example\":\"x\",\"a@b.example\":\"y\"}}")))
          .isInstanceOfSatisfying(
              Rejection.class,
              rejection -> assertThat(rejection.code()).isEqualTo(Rejection.Code.REPEATED_KEY));
    }
  }

  @Test
  void keysBesidePersonalValuesStopTheTableUntilTheFieldThatItNamesIsAdded() throws IOException {
    String values = "name: 'seen{}', type: string, pii: true, masking: redact";
    ClearFields before = clear(deployment("t: raw", values, "name: 'counts{}', type: long"));
    assertThat(before.unlisted()).map(Field::path).containsExactly("seen{key}");

    String added = before.wayOut().replaceFirst(".*add \\{(.*?)}\\).*", "$1");
    Deployment after = deployment("t: raw", values, added);
    assertThat(clear(after).unlisted()).isEmpty();
    assertThat(after.table("t").contract().personalFields())
        .map(Field::path)
        .containsExactly("seen");
  }

  @Test
  void keysTakeNoMaskThatWouldMergeThem() {
    assertThatThrownBy(
            () -> deployment("t: raw", "name: 'seen{key}', type: string, masking: redact"))
        .hasMessageContaining("only 'masking: hash'");
  }
}
