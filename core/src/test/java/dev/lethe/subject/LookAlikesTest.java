package dev.lethe.subject;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LookAlikesTest {
  private TableScope table;
  private SubjectType rider;
  private IdentifierForms terms;

  @BeforeEach
  void declare(@TempDir Path folder) {
    Deployment deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id], links: {card: {from: t.card, columns: [card]},"
                + " phone: {from: t.phone, columns: [phone], match: phone}}}}",
            Setups.contract(
                "t",
                "name: rider_id, type: string",
                "name: card, type: string, pii: true",
                "name: phone, type: string, pii: true"));
    table = deployment.table("t");
    rider = deployment.settings().subject("rider");
    terms = new IdentifierForms(deployment);
  }

  static Stream<Object> lookAlikes() {
    return Stream.of(
        -2_100_000_000,
        Long.MIN_VALUE + 5,
        Short.MIN_VALUE,
        new BigDecimal("-9999"),
        LocalDate.of(9500, 1, 1),
        "erased:ab");
  }

  @ParameterizedTest
  @MethodSource("lookAlikes")
  void identifiesSomeoneAsAnIdAndAsALink(Object value) {
    assertThat(table.keyColumns().subList(0, 2))
        .allSatisfy(column -> assertThat(terms.inCell(column, value)).isNotEmpty());
  }

  @Test
  void ourOwnMarksIdentifyNobodyAndNoStandInIsAPhoneNumber() {
    for (String mark :
        List.of("***REDACTED***", "erased:" + "0f".repeat(32), "erased:" + "0f".repeat(8))) {
      assertThat(terms.inCell(table.keyColumns().get(0), mark)).isEmpty();
    }
    for (String standIn : List.of("-2100000000", "erased:2025550132")) {
      assertThat(terms.ofLink(rider, rider.links().get(1), standIn)).isEmpty();
    }
  }

  @Test
  void theStreamAndACopyEraseTextThatOnlyLooksErased() {
    RawRecords raw = new RawRecords(table, terms);
    Map<String, Object> record =
        new HashMap<>(Map.of("rider_id", new LookAlike(-1), "card", "erased:ab"));
    SubjectMatcher wanted =
        SubjectMatcher.of(
            terms.ofId(rider, "-1").stream()
                .collect(Collectors.toMap(term -> term, term -> List.of(new SubjectRef(1)))));
    Verdict verdict = raw.verdict(raw.key(record, null), wanted);

    assertThat(new RowEraser(table.contract()).erase(record, verdict).orElseThrow())
        .containsEntry("card", null);
    assertThat(raw.erase(record, verdict)).isTrue();
    assertThat(record).containsEntry("card", null);
  }
}
