package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Interrupted;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.SetClock;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.Step;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests from their arrival to their end, with no broker and no Spark. */
class EraserLoopTest {
  private static final Duration TICK = Duration.ofSeconds(5);
  private static final Duration WEEK = Duration.ofDays(7);

  private final SetClock clock = new SetClock();
  private final MemoryFeed feed = new MemoryFeed();
  @TempDir Path folder;
  private Deployment deployment;
  private Riders riders;
  private MemoryBroker broker;
  private EraserLedger ledger;
  private EraserLoop loop;

  private void deploy(String settings) {
    deployment = Setups.deployment(folder, Riders.SETTINGS + settings, Riders.CONTRACT);
    riders = new Riders(deployment);
    broker = new MemoryBroker(deployment, clock);
    start(step -> {});
  }

  private void start(Consumer<Step> reached) {
    ledger = new EraserLedger(deployment.settings(), clock);
    EraserTerm term =
        new EraserTerm(
            deployment, clock, ledger, broker, new WithoutSpark(), Cluster.NONE, reached);
    loop = new EraserLoop(term, broker, new Inbox(term, feed, new MemoryRegistry()));
  }

  /** Lets time pass, runs one step, and answers the request's status. */
  private Status after(Duration time) {
    clock.advance(time);
    loop.step();
    return request().status();
  }

  private RequestState request() {
    return ledger.book().find("q").orElseThrow();
  }

  private void append(Event event) {
    new OpenLedger(deployment.settings()).append(() -> List.of(event));
  }

  private void holdTheTable() {
    append(new Event.HoldPlaced("h", "CASE", "riders", null, List.of(), List.of(), ""));
  }

  @Test
  void requestIsPurgedAfterAWeekAndCompleteOnceTheTopicsForget() throws IOException {
    deploy("");
    Path original = riders.add();
    broker.holds("riders.masked", 0, 2);
    feed.send("q", "");

    assertThat(after(TICK)).isEqualTo(Status.APPLIED);
    assertThat(riders.names()).containsExactlyInAnyOrder(null, "Bob");
    assertThat(new SealedIds(deployment).stored(request().request())).isEmpty();
    assertThat(after(WEEK.minusMillis(1))).isEqualTo(Status.APPLIED);
    assertThat(original).exists();
    assertThat(riders.landed()).contains("Ann");

    assertThat(after(TICK)).isEqualTo(Status.PURGED);
    assertThat(original).doesNotExist();
    assertThat(riders.landed()).contains("Bob").doesNotContain("Ann");

    broker.holds("riders.masked", 1, 9);
    assertThat(after(TICK)).isEqualTo(Status.PURGED);
    assertThat(request().notes())
        .anyMatch(note -> note.contains("cleanup.policy=compact keeps them"));
    broker.holds("riders.masked", 2, 9);
    assertThat(after(TICK)).isEqualTo(Status.COMPLETE);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "LINKS_SEALED")
  void successorFinishesAfterACrashAndCountsEachRowOnce(Step step) throws IOException {
    deploy("purge: {after: PT0S}");
    Path original = riders.add();
    feed.send("q", "");
    start(new CrashAt(step));
    assertThatThrownBy(() -> after(TICK)).isInstanceOf(CrashAt.Crash.class);

    start(any -> {});
    after(TICK);

    assertThat(after(TICK)).isEqualTo(Status.COMPLETE);
    assertThat(request().tables()).extracting(Outcome::rowsChanged).containsExactly(1L, 1L);
    assertThat(riders.names()).containsExactlyInAnyOrder(null, "Bob");
    assertThat(riders.landed()).contains("Bob").doesNotContain("Ann");
    assertThat(original).doesNotExist();
  }

  @Test
  void planChangesNothingAndSuppressesNobody() {
    deploy("");
    riders.add();
    feed.send("q", "'dry_run':true");

    assertThat(after(TICK)).isEqualTo(Status.PLANNED);
    assertThat(riders.names()).containsExactly("Ann", "Bob");
    assertThat(broker.index().isEmpty()).isTrue();
  }

  @Test
  void missingTableKeepsTheRequestIncompleteUntilItIsThere() {
    deploy("");
    feed.send("q", "");
    assertThat(after(TICK)).isEqualTo(Status.INCOMPLETE);

    riders.add();

    assertThat(after(TICK)).isEqualTo(Status.APPLIED);
    assertThat(riders.names()).containsExactlyInAnyOrder(null, "Bob");
  }

  @Test
  void heldTableIsErasedOnRelease() {
    deploy("");
    riders.add();
    holdTheTable();
    feed.send("q", "");
    assertThat(after(TICK)).isEqualTo(Status.HELD);
    assertThat(riders.names()).containsExactly("Ann", "Bob");

    append(new Event.HoldReleased("h", "CASE"));

    assertThat(after(Duration.ZERO)).isEqualTo(Status.APPLIED);
    assertThat(riders.names()).containsExactlyInAnyOrder(null, "Bob");
  }

  @Test
  void holdAfterTheErasureKeepsTheOldFiles() {
    deploy("");
    Path original = riders.add();
    feed.send("q", "");
    after(TICK);
    holdTheTable();

    assertThat(after(WEEK.plus(TICK))).isEqualTo(Status.APPLIED);
    assertThat(original).exists();

    append(new Event.HoldReleased("h", "CASE"));
    after(TICK);
    assertThat(original).doesNotExist();
  }

  @Test
  void nothingChangesUntilTheGraceHasPassed() {
    deploy("erasure: {grace: PT1H}");
    riders.add();
    feed.send("q", "");

    assertThat(after(TICK)).isEqualTo(Status.SCHEDULED);
    assertThat(after(Duration.ofMinutes(59))).isEqualTo(Status.SCHEDULED);
    assertThat(riders.names()).containsExactly("Ann", "Bob");
    assertThat(after(Duration.ofMinutes(1))).isEqualTo(Status.APPLIED);
  }

  @Test
  void unapprovedRequestWaitsHoweverLong() {
    deploy("erasure: {approval: required}");
    riders.add();
    feed.send("q", "");

    assertThat(after(TICK)).isEqualTo(Status.AWAITING_APPROVAL);
    assertThat(after(Duration.ofDays(60))).isEqualTo(Status.AWAITING_APPROVAL);
    assertThat(riders.names()).containsExactly("Ann", "Bob");
  }

  @Test
  void hourlyRecheckErasesSomeoneWhoCameBack() {
    deploy("");
    riders.add();
    feed.send("q", "");
    after(TICK);
    riders.add();

    after(Duration.ofMinutes(59));
    assertThat(riders.names()).contains("Ann");

    assertThat(after(Duration.ofMinutes(1))).isEqualTo(Status.APPLIED);
    assertThat(riders.names()).containsExactlyInAnyOrder(null, "Bob", null, "Bob");
  }

  @Test
  void eraserThatIsReplacedBeforeItsRewriteChangesNothing() {
    deploy("");
    riders.add();
    feed.send("q", "");
    start(
        step -> {
          if (step == Step.SUPPRESSED) {
            assertThat(new EraserLedger(deployment.settings(), clock).epoch())
                .isGreaterThan(ledger.epoch());
          }
        });

    assertThatThrownBy(() -> after(TICK)).isInstanceOf(Interrupted.Deposed.class);
    assertThat(riders.names()).containsExactly("Ann", "Bob");
  }
}
