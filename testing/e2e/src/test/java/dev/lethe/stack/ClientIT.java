package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.client.EvidenceTopic;
import dev.lethe.client.LegalHolds;
import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.client.RequestTopic;
import dev.lethe.client.RequestView;
import dev.lethe.fault.StopSignal;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClientIT extends Scenario {
  private static final Map<String, String> KAFKA = Map.of("bootstrap.servers", Servers.KAFKA);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private EvidenceTopic evidence(Keys keys) {
    return new EvidenceTopic(
        KAFKA, lake.prefix + "erasure-evidence", keys.signer().publicKeys().get(0).pem());
  }

  @Test
  void programWithOnlyKafkaAndAPublicKeyFollowsARequestAndBelievesNoOtherSigner() {
    lake.configure(RIDER + REPAIR, RIDERS);
    EvidenceTopic evidence = evidence(lake.deployment().keys());
    assertThat(evidence.await("q", Duration.ZERO)).as("before the topic exists").isEmpty();
    writeOwnRiders("riders", "A Ann", "B Bob");
    lake.eraser().awaitStarted(new StopSignal());
    lake.publish(lake.prefix + "erasure-evidence", "q", "garbage".getBytes(UTF_8));

    new RequestTopic(KAFKA, lake.prefix + "erasure-requests")
        .submit(Request.erase(People.of("rider", "A"), "T-1").withId("q"));
    EvidenceTopic.Answer applied = evidence.await("q", PATIENCE).orElseThrow();
    assertThat(applied.request().status()).isEqualTo(Status.APPLIED);
    assertThat(applied.tables()).extracting(Outcome::rowsChanged).containsExactly(1L);

    purge(0);
    assertThat(evidence.await("q", Status.PURGED::equals, PATIENCE).orElseThrow().tables())
        .extracting(Outcome::status)
        .containsExactly(Status.PURGED);
    assertThat(evidence.await("q", PATIENCE).orElseThrow().request().status())
        .as("the newest outcome, not the first")
        .isEqualTo(Status.PURGED);

    Keys strangers = new Keys(lake.folder.resolve("other-keys"));
    strangers.createMissing();
    assertThat(evidence(strangers).await("q", Duration.ofSeconds(2))).isEmpty();
  }

  @Test
  void programWithTheSettingsHoldsErasesFindsAndLifts() {
    lake.configure(RIDER, RIDERS).eraser();
    writeOwnRiders("riders", "A Ann", "B Bob");
    LetheClient client = LetheClient.open(lake.deployment().settings().file());
    People ann = People.of("rider", "A");
    String hold = client.holds().place(ann, "SUIT").holdId();

    List<String> parts = client.submit(Request.erase(ann, "T-1"));
    assertThat(client.await(parts, PATIENCE, taken -> {}).orElseThrow().status())
        .isEqualTo(Status.HELD);
    assertThat(client.holds().list()).extracting(LegalHolds.Hold::holdId).containsExactly(hold);

    client.holds().release(hold, "SETTLED");
    lake.await(parts.get(0), Status.APPLIED);
    assertThat(client.requests(false)).extracting(RequestView::requestId).isEqualTo(parts);
    assertThat(client.status(parts.get(0)).purgeAt()).isNotNull();
    assertThat(client.lift(ann, "BACK")).isOne();
    assertThat(client.evidence().find(ann))
        .matches(found -> found.erased() && found.liftedAt() != null);
    assertThat(client.evidence().verify(client.evidence().publicKeys(), null).valid()).isTrue();
  }
}
