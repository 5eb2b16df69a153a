package dev.lethe.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiredLinkTest {
  private static final Instant ERASED = Instant.parse("2026-01-01T00:00:00Z");

  /** The times are days since the erasure. A record in a file has no timestamp. */
  @ParameterizedTest
  @CsvSource({
    "400,-5,,true",
    "400,364,,true",
    "400,366,,false",
    "400,400,-5,true",
    "400,400,399,false",
    "400,,-5,true",
    "400,,399,false",
    "400,,,false",
    "300,900,900,true"
  })
  void suppressesTheRecordsFromBeforeItsExpiryAndOnlyThose(
      int today, Integer produced, Integer age, boolean suppressed, @TempDir Path folder) {
    Deployment deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id], links: {email: {from: t.email, columns: [email],"
                + " match: email}}}}",
            Setups.contract(
                    "t",
                    "name: rider_id, type: string",
                    "name: email, type: string, pii: true, masking: encrypt",
                    "name: at, type: timestamp")
                + "extensions: {dev.lethe: {age_column: at}}\n");
    SubjectType rider = deployment.settings().subject("rider");
    SuppressionIndex index =
        new SuppressionIndex(
            deployment.keys().suppression(), Clock.fixed(day(today), ZoneOffset.UTC));
    index.add(
        Suppression.of(
            deployment.keys().suppression(),
            new SubjectRef(1),
            ERASED,
            new IdentifierForms(deployment)
                .ofLink(rider, rider.links().get(0), "ann@example.com")));
    Map<String, Object> row = new HashMap<>();
    row.put("email", deployment.keys().encryption().encrypt("ann@example.com"));
    row.put("at", day(age));

    Change landed =
        new ErasedRowFilter(new StreamedTable(deployment, "t"), index, index)
            .filter(new Change(row, day(produced), false))
            .orElseThrow();

    assertThat(landed.row().get("email")).isEqualTo(suppressed ? null : row.get("email"));
  }

  @Test
  void lateTextThatIsNobodyElsesLosesMoreThanTheAddress(@TempDir Path folder) {
    Deployment deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id], mentions: [t.body], links: {email: {from:"
                + " riders.email, columns: [email], match: email}}}}",
            Setups.contract(
                "riders", "name: rider_id, type: string", "name: email, type: string, pii: true"),
            Setups.contract("t", "name: body, type: string"));
    SubjectType rider = deployment.settings().subject("rider");
    SuppressionIndex index =
        new SuppressionIndex(deployment.keys().suppression(), Clock.fixed(ERASED, ZoneOffset.UTC));
    index.add(
        Suppression.of(
            deployment.keys().suppression(),
            new SubjectRef(1),
            ERASED,
            new IdentifierForms(deployment)
                .ofLink(rider, rider.links().get(0), "ann@example.com")));
    ErasedRowFilter filter = new ErasedRowFilter(new StreamedTable(deployment, "t"), index, index);

    assertThat(
            Stream.of("Ann Lee, ann@example.com", "Bob Lee, bob@example.com")
                .map(text -> new Change(new HashMap<>(Map.of("body", text)), ERASED, false))
                .map(change -> filter.filter(change).orElseThrow().row().get("body")))
        .containsExactly("***REDACTED***", "Bob Lee, bob@example.com");
  }

  private static Instant day(Integer days) {
    return days == null ? null : ERASED.plus(Duration.ofDays(days));
  }
}
