package dev.lethe.subject;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersInTextTest {
  private static Identifiers identifiers;
  private static SubjectMatcher ann;

  @BeforeAll
  static void knowAnn(@TempDir Path folder) {
    Deployment deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id], links: {phone: {from: riders.phone, columns:"
                + " [phone], match: phone}}}}",
            Setups.contract(
                "riders", "name: rider_id, type: string", "name: phone, type: string, pii: true"));
    SubjectType type = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    Map<Term, List<SubjectRef>> owners = new HashMap<>();
    Stream.concat(
            Stream.of(
                    "+45 20 26 03 14",
                    "+1 202 603 1509",
                    "+45 14 03 20 26",
                    "+45 20 25 20 26",
                    "+1 415 555 0132",
                    "+1 192 168 1025",
                    "+34 912 345 678",
                    "+33 6 12 34 56 78")
                .map(phone -> terms.ofLink(type, type.links().get(0), phone)),
            Stream.of("446655440000", "550e8400", "CUS-00417").map(id -> terms.ofId(type, id)))
        .forEach(found -> found.forEach(term -> owners.put(term, List.of(new SubjectRef(1)))));
    ann = SubjectMatcher.of(owners);
    identifiers = new Identifiers(List.of(type), terms);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "due 2026-03-14.",
        "2026-03-15 09:41:00",
        "2026-03-15T09:41:00Z",
        "2026/03/15 09 h",
        "2026.03.14",
        "on 2026 03 14",
        "14.03.2026",
        "14/03/2026",
        "season 2025-2026",
        "20260315 09:41",
        "at 12:20 26 03 14",
        "202603.14",
        "0.20260314",
        "20260314.5",
        "20260314,50 paid",
        "20 260 314,50",
        "20.26 03.14",
        "20.260.314",
        "$20260314",
        "EUR 20 260 314",
        "912.345.678 \u20ac",
        "192.168.10.25",
        "2.0.26.0314",
        "version 20.26.03.14",
        "INV-20260314",
        "backup_20260314.zip",
        "export-2026031509",
        "20260314-0042",
        "77-4155550132",
        "20260314-e29b-41d4-a716-00000000000a",
        "4111 1111 2026 0314",
        "+44 20 2026 0314",
        "020 2026 0314",
        "01 20 26 03 14",
        "550e8400-e29b-41d4-a716-446655440000",
        "0.446655440000",
        "446655440000.25",
        "CUS-00417-2"
      })
  void whatReadsAsSomethingElseStays(String text) {
    assertThat(identifiers.cut(text, null, ann, subject -> {})).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          +45 20 26 03 14|[erased]
          +45 2026-03-14|[erased]
          0045 20260314|[erased]
          ring 20 26 03 14.|ring [erased].
          ring 2026 0314 at 09:41|ring [erased] at 09:41
          ring 20 26 03 14 10:30|ring [erased] 10:30
          ring 20260314|ring [erased]
          20.26.03.14|[erased]
          20-26-03-14|[erased]
          (202) 603-1509|[erased]
          202.603.1509|[erased]
          1-202-603-1509|[erased]
          +1.2026031509|[erased]
          415-555-0132x12|[erased]x12
          2026-03-14 415-555-0132|2026-03-14 [erased]
          09:41 20260314|09:41 [erased]
          7,4155550132,12,x|7,[erased],12,x
          2026-03-14,415-555-0132,45.00|2026-03-14,[erased],45.00
          Ann,4155550132,45.00|Ann,[erased],45.00
          06 12 34 56 78 14 rue Haute|[erased] 14 rue Haute
          20 26 03 14 14 Alder Road|[erased] 14 Alder Road
          912 345 678 250 km|[erased] 250 km
          room 250 912 345 678|room 250 [erased]
          refund 20\u20ac 415-555-0132|refund 20\u20ac [erased]
          paid 50 USD 415-555-0132|paid 50 USD [erased]
          conversion 415-555-0132|conversion [erased]
          4155550132,45|[erased],45
          Ann,20260314,45|Ann,[erased],45
          20260314,45.00|[erased],45.00
          20 26 03 14,45|[erased],45
          446655440000,45.00|[erased],45.00
          phone 4155550132.0|phone [erased].0
          4155550132/4155550133|[erased]/4155550133
          4155550132-4155550133|[erased]-4155550133
          20 26 03 14 20 26 03 15|[erased] 20 26 03 15
          06.12.34.56.78|[erased]
          912.345.678|[erased]
          tel-20260314|tel-[erased]
          voicemail_4155550132.wav|voicemail_[erased].wav
          4155550132 $20 owed|[erased] $20 owed
          4155550132%20now|[erased]%20now
          user-446655440000.|user-[erased].
          550e8400-2|[erased]-2
          """)
  void whatReadsAsHerNumberIsCut(String text, String expected) {
    assertThat(identifiers.cut(text, null, ann, subject -> {})).isEqualTo(expected);
  }
}
