package dev.lethe.suppression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.digest.Hmac;
import dev.lethe.json.Json;
import dev.lethe.keys.DigestTable;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SuppressionIndexTest {
  private static final Hmac KEY = new Hmac(new byte[32]);
  private static final Instant AT = Instant.parse("2026-01-01T00:00:00Z");
  private static final SubjectRef ANN = new SubjectRef(7);
  private static final Term ID = new Term("rider", "", "A");
  private static final Term LINK = new Term("rider", "email", "a@example.com");

  private static SuppressionIndex index(Instant now) {
    SuppressionIndex index = new SuppressionIndex(KEY, Clock.fixed(now, ZoneOffset.UTC));
    index.add(Suppression.decode(Suppression.of(KEY, ANN, AT, List.of(ID, LINK)).encode()));
    return index;
  }

  @Test
  void linkEndsAfterAYearAndIdDoesNot() {
    assertThat(index(AT.plus(Duration.ofDays(364))).owners(LINK, null)).containsExactly(ANN);
    SuppressionIndex later = index(AT.plus(Duration.ofDays(366)));
    assertThat(later.owners(LINK, null)).isEmpty();
    assertThat(later.owners(ID, null)).containsExactly(ANN);
    assertThat(later.owners(new Term("driver", "", "A"), null)).isEmpty();
  }

  @Test
  void liftThatAnEarlierReleasePublishedSparesNobody() {
    SuppressionIndex index = index(AT);
    SubjectRef stranger = new SubjectRef(9);
    for (SubjectRef person : List.of(ANN, stranger)) {
      index.add(
          new Suppression(
              1, KEY.fingerprint(), person, AT.plusSeconds(10), true, List.of(), List.of()));
    }
    assertThat(index.owners(ID, AT.plusSeconds(11))).containsExactly(ANN);
    assertThat(index.knowsAll(List.of(stranger))).isFalse();
  }

  @Test
  void recordWithoutHintsIsStillFound() {
    SuppressionIndex index = index(AT);
    Term other = new Term("rider", "", "B");
    assertThat(index.mayOwn("B".getBytes(UTF_8), 0, 1)).isFalse();
    ObjectNode bare =
        Json.tree(Suppression.of(KEY, new SubjectRef(9), AT, List.of(other))).without("hints");
    index.add(Suppression.decode(Json.write(bare).getBytes(UTF_8)));
    assertThat(index.owners(other, null)).containsExactly(new SubjectRef(9));
  }

  @Test
  void storedHintsAreFixed() {
    assertThat(
            Suppression.of(new Hmac(new byte[32]), ANN, AT, List.of(new Term("rider", "", "A")))
                .hints())
        .containsExactly(-1184913234);
  }

  @Test
  void anotherKeyIsRefused() {
    assertThatThrownBy(
            () ->
                index(AT).add(Suppression.of(new Hmac(Hmac.randomSecret()), ANN, AT, List.of(ID))))
        .hasMessageContaining("another suppression key");
  }

  @Test
  void digestTableKeepsEverythingAsItGrows() {
    DigestTable table = new DigestTable();
    long[] digests = new Random(1).longs(100_000).toArray();
    IntStream.range(0, digests.length)
        .forEach(i -> table.put(digests[i], (int) (digests[i] >> 20), i));
    assertThat(
            IntStream.range(0, digests.length)
                .allMatch(i -> table.get(digests[i], (int) (digests[i] >> 20)) == i))
        .isTrue();
    assertThat(table.get(1, 2)).isEqualTo(DigestTable.ABSENT);
  }

  @Test
  void copyOfARecordTakesNothingFromTheFirst() {
    SuppressionIndex index = index(AT);
    index.add(Suppression.of(KEY, ANN, Instant.EPOCH, List.of(LINK)));
    index.add(Suppression.of(KEY, new SubjectRef(9), AT, List.of(ID)));
    assertThat(index.owners(LINK, null)).containsExactly(ANN);
    assertThat(index.owners(ID, null)).contains(ANN);
  }
}
