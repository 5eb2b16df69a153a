package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.SetClock;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.Step;
import dev.lethe.store.MemoryLake;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import dev.lethe.table.Compute;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class InboxTest {
  private static final String SCHEMA =
      "{'type':'record','name':'R','fields':[{'name':'request_id','type':'string'},"
          + "{'name':'subject_type','type':'string'},"
          + "{'name':'subject_ids','type':{'type':'array','items':'string'}}]}";

  private final SetClock clock = new SetClock();
  private final MemoryFeed feed = new MemoryFeed();
  private final MemoryRegistry registry = new MemoryRegistry();
  @TempDir Path folder;
  private Deployment deployment;
  private EraserLedger ledger;
  private Inbox inbox;

  @BeforeEach
  void deploy() {
    deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id]}}",
            Setups.contract("riders", "name: rider_id, type: long"));
    MemoryLake.of(deployment, clock);
    start(step -> {});
  }

  private void start(Consumer<Step> reached) {
    ledger = new EraserLedger(deployment.settings(), clock);
    inbox =
        new Inbox(
            new EraserTerm(
                deployment,
                clock,
                ledger,
                new MemoryBroker(deployment, clock),
                Compute.NONE,
                Cluster.NONE,
                reached),
            feed,
            registry);
  }

  private void takeAfter(Duration time) {
    clock.advance(time);
    inbox.take(Duration.ZERO);
  }

  private RequestState request(String id) {
    return ledger.book().find(id).orElseThrow();
  }

  private List<String> sealedIds(String id) {
    return new SealedIds(deployment).open(request(id).request()).orElseThrow().ids();
  }

  private static byte[] avro(MemoryRegistry registry) {
    return MemoryRegistry.framed(
        registry, SCHEMA, "{'request_id':'avro','subject_type':'rider','subject_ids':['7']}");
  }

  @ParameterizedTest
  @EnumSource(names = {"SEALED", "ACCEPTED"})
  void crashLosesNoRequestAndTakesNoneTwice(Step step) {
    feed.send("q", "");
    start(new CrashAt(step));
    assertThatThrownBy(() -> takeAfter(Duration.ZERO)).isInstanceOf(CrashAt.Crash.class);
    assertThat(feed.committed()).isZero();

    start(any -> {});
    takeAfter(Duration.ZERO);

    assertThat(request("q").timeline())
        .extracting(RequestState.Step::status)
        .containsExactly(Status.ACCEPTED);
    assertThat(sealedIds("q")).containsExactly("7");
    assertThat(feed.committed()).isOne();
  }

  @Test
  void repeatedRequestIdChangesNothing() {
    feed.send("q", "");
    feed.send("q", "'subject_ids':['8']");
    takeAfter(Duration.ZERO);
    feed.send("q", "'subject_ids':['9']");
    takeAfter(Duration.ZERO);

    assertThat(ledger.book().all()).hasSize(1);
    assertThat(sealedIds("q")).containsExactly("7");
    assertThat(feed.committed()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"PT24H, ACCEPTED", "PT24H0.001S, REJECTED"})
  void requestMayLieOneDayAhead(Duration ahead, Status status) {
    feed.send("q", "'requested_at':" + clock.instant().plus(ahead).toEpochMilli());
    takeAfter(Duration.ZERO);
    assertThat(request("q").status()).isEqualTo(status);
  }

  @Test
  void applyMustBeThatOfItsPlan() {
    feed.send("plan", "'dry_run':true");
    feed.send("same", "'plan_id':'plan'");
    feed.send("wider", "'plan_id':'plan','subject_ids':['7','8']");
    feed.send("unplanned", "'plan_id':'same'");
    takeAfter(Duration.ZERO);

    assertThat(request("same").status()).isEqualTo(Status.ACCEPTED);
    assertThat(request("wider").outcome().reason()).isEqualTo(Reason.PLAN_DIFFERS);
    assertThat(request("unplanned").outcome().reason()).isEqualTo(Reason.UNKNOWN_PLAN);
  }

  @Test
  void requestsThatExpiredUnreadAreRecordedOnce() {
    for (int time = 0; time < 2; time++) {
      feed.lose(3, 6);
      takeAfter(Duration.ZERO);
    }
    assertThat(ledger.book().all())
        .singleElement()
        .satisfies(
            lost -> {
              assertThat(lost.outcome().reason()).isEqualTo(Reason.EXPIRED_UNREAD);
              assertThat(lost.outcome().notes())
                  .singleElement()
                  .asString()
                  .startsWith("Offsets 3 to 5 ");
            });
  }

  @Test
  void silentRegistryKeepsOthersWaitingForAMinuteAndLosesNothing() {
    feed.send(avro(registry));
    feed.send("next", "");
    registry.setDown(true);
    takeAfter(Duration.ZERO);
    takeAfter(Duration.ofSeconds(60));
    assertThat(feed.committed()).isZero();

    takeAfter(Duration.ofSeconds(1));
    assertThat(sealedIds("next")).containsExactly("7");
    assertThat(ledger.book().find("avro")).isEmpty();

    registry.setDown(false);
    takeAfter(Duration.ofMinutes(1));
    assertThat(sealedIds("avro")).containsExactly("7");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lateSchemaBringsItsRequestBackUnlessTheOffsetIsNowAnotherRecords(boolean remade) {
    feed.send(avro(new MemoryRegistry()));
    takeAfter(Duration.ZERO);
    assertThat(ledger.book().all())
        .extracting(state -> state.outcome().reason())
        .containsExactly(Reason.UNKNOWN_SCHEMA);

    registry.register("requests", new Schema.Parser().parse(SCHEMA.replace('\'', '"')));
    if (remade) {
      feed.remake();
    }
    takeAfter(Duration.ofMinutes(1));

    assertThat(ledger.book().find("avro").isPresent()).isEqualTo(!remade);
  }
}
