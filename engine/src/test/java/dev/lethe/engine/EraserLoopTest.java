package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.lethe.fault.Interrupted;
import dev.lethe.folder.MemoryFolder;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.Step;
import dev.lethe.table.Fence;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests from their arrival to their end, in a table and in a folder that has a copy of it. */
class EraserLoopTest extends MemoryDeployment {
  private static final String[] PEOPLE = {
    "{'rider_id':7,'name':'Ann'}", "{'rider_id':8,'name':'Bob'}"
  };

  private void deploy(String settings) {
    configure(
        RIDER + "copies: [{of: riders, files: landing}]\n" + settings,
        contract("riders", "name: rider_id, type: long", NAME) + strategy("nullify"));
  }

  private void addPeople() {
    write("riders", PEOPLE);
    landing().land(PEOPLE);
  }

  private MemoryFolder landing() {
    return lake.folder(deployment.folder(deployment.folders().get(0).contract()));
  }

  private List<String> names() {
    return rows("riders", "name");
  }

  @Test
  void requestIsPurgedAfterAWeekAndCompleteOnceTheTopicsForget() {
    deploy("");
    addPeople();
    broker.holds("riders.masked", 0, 2);
    String id = apply("7");

    RequestState applied = reach(id, Status.APPLIED);
    assertThat(names()).containsExactlyInAnyOrder("null", "Bob");
    assertThat(landing().text()).contains("Bob").doesNotContain("Ann");
    assertThat(new SealedIds(deployment).stored(applied.request())).isEmpty();
    assertThat(after(WEEK.minusMillis(1), id).status()).isEqualTo(Status.APPLIED);
    assertThat(table("riders").stored()).contains("Ann");
    assertThat(landing().stored()).contains("Ann");

    reach(id, Status.PURGED);
    assertThat(table("riders").stored()).contains("Bob").doesNotContain("Ann");
    assertThat(landing().stored()).contains("Bob").doesNotContain("Ann");

    broker.holds("riders.masked", 1, 9);
    assertThat(reach(id, Status.PURGED).notes())
        .anyMatch(note -> note.contains("cleanup.policy=compact keeps them"));
    broker.holds("riders.masked", 2, 9);
    reach(id, Status.COMPLETE);
  }

  @ParameterizedTest
  @EnumSource
  void successorFinishesAfterACrashAndLosesNoLinkAndCountsEachRowOnce(Step step) {
    configure(
        rider("name: {from: riders.name, columns: [texts.name]}", "")
            + "copies: [{of: riders, files: landing}]\npurge: {after: PT0S}",
        contract("riders", "name: rider_id, type: long", NAME) + strategy("nullify"),
        contract("texts", NAME));
    addPeople();
    write("texts", "{'name':'Ann'}", "{'name':'Bob'}");
    String id = apply("7");
    start(new CrashAt(step));
    assertThatThrownBy(() -> pass(TICK)).isInstanceOf(CrashAt.Crash.class);

    start(any -> {});
    pass(TICK);

    assertThat(reach(id, Status.COMPLETE).tables())
        .extracting(Outcome::rowsChanged)
        .containsExactly(1L, 1L, 1L);
    assertThat(names()).containsExactlyInAnyOrder("null", "Bob");
    assertThat(List.of(landing().stored(), table("riders").stored(), table("texts").stored()))
        .allSatisfy(stored -> assertThat(stored).contains("Bob").doesNotContain("Ann"));
  }

  @Test
  void planChangesNothingAndSuppressesNobody() {
    deploy("");
    addPeople();

    reach(plan("7"), Status.PLANNED);
    assertThat(names()).containsExactly("Ann", "Bob");
    assertThat(table("riders").fences()).isEmpty();
    assertThat(broker.index().isEmpty()).isTrue();
  }

  @Test
  void missingTableKeepsTheRequestIncompleteUntilItIsThere() {
    deploy("");
    String id = reach(apply("7"), Status.INCOMPLETE).id();
    assertThat(request(id).tables())
        .extracting(Outcome::status)
        .containsOnly(Status.TABLE_NOT_FOUND);

    addPeople();

    reach(id, Status.APPLIED);
    assertThat(names()).containsExactlyInAnyOrder("null", "Bob");
  }

  @Test
  void unreadableTableHoldsUpNoOtherAndIsTriedAgain() {
    configure(RIDER, RIDERS, contract("trips", ID, NAME));
    writeRiders("riders", "A Ann");
    writeRiders("trips", "A Ann");
    table("trips").fail("No access.");

    RequestState open = reach(apply("A"), Status.INCOMPLETE);
    assertThat(explanation(open)).contains("No access.");
    assertThat(riders()).containsExactly("A null");

    table("trips").fail(null);
    assertThat(summary(reach(open.id(), Status.APPLIED)))
        .containsExactly("riders applied 1 1", "trips applied 1 1");
  }

  @Test
  void valuesThatAreThereAtVerificationKeepTheRequestIncomplete() {
    configure(RIDER, RIDERS, contract("kept", ID, NAME) + strategy("not_applicable"));
    writeRiders("riders", "A Ann");
    writeRiders("kept", "A Ann");
    start(
        step -> {
          if (step == Step.REWRITTEN) {
            writeRiders("riders", "A Ann");
          }
        });

    assertThat(reach(apply("A"), Status.INCOMPLETE).tables())
        .extracting(Outcome::reason, Outcome::rowsRemaining)
        .containsExactly(tuple(Reason.ERASURE_OFF, 1L), tuple(Reason.VALUES_REMAIN, 1L));
  }

  @Test
  void rewriteThatLosesToAnotherWriterIsMadeAgainAndCountedOnce() {
    configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
    AtomicBoolean raced = new AtomicBoolean();
    start(
        step -> {
          if (step == Step.REWRITE_BEGUN && !raced.getAndSet(true)) {
            table("riders").setProperties(Map.of("owner", "other"));
          }
        });

    assertThat(summary(reach(apply("A"), Status.APPLIED))).containsExactly("riders applied 1 1");
    assertThat(events(Event.RewriteEnded.class))
        .extracting(Event.RewriteEnded::committed)
        .containsExactly(false, true);
  }

  @Test
  void sinkIsPausedForTheRewriteAndToldHowFarToReadTheSuppressions() {
    configure(
        RIDER + "streams: {riders: {topic: raw, clear: all}}\nerasure: {pause: PT20S}", RIDERS);
    writeRiders("riders", "A Ann");

    reach(apply("A"), Status.APPLIED);

    long suppressions = ledger.book().suppressionsEnd();
    assertThat(suppressions).isPositive();
    assertThat(table("riders").fences())
        .containsExactly(
            new Fence(ledger.epoch(), suppressions, clock.instant().plusSeconds(20)),
            new Fence(ledger.epoch(), suppressions, null));
  }

  @Test
  void applyIsRejectedWhenItDiffersFromItsPlan() {
    configure(RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
    String ofPlan = "'plan_id':'" + reach(plan("A"), Status.PLANNED).id() + "'";
    assertThat(reach(send(ofPlan, "A", "B"), Status.REJECTED).outcome().reason())
        .isEqualTo(Reason.PLAN_DIFFERS);
    assertThat(reach(send("'plan_id':'none'", "A"), Status.REJECTED).outcome().reason())
        .isEqualTo(Reason.UNKNOWN_PLAN);

    configure(RIDER, RIDERS + strategy("delete"));

    assertThat(reach(send(ofPlan, "A"), Status.REJECTED).outcome().notes().get(0))
        .contains("contracts");
    assertThat(table("riders").require().version()).isEqualTo(1);
  }

  @Test
  void bulkApplyIsRejectedBeforeAnyTableChanges() {
    configure(RIDER, contract("a_small", ID, NAME), RIDERS);
    writeRiders("a_small", "A Ann");
    lake.tables()
        .create(deployment, "riders")
        .append(Collections.nCopies(100_001, Map.of("rider_id", "A", "name", "Ann")));

    assertThat(reach(apply("A"), Status.REJECTED).outcome().reason()).isEqualTo(Reason.BULK);
    assertThat(table("a_small").require().version()).isEqualTo(1);
    assertThat(broker.index().isEmpty()).isTrue();

    assertThat(reach(send("'allow_bulk':true", "A"), Status.APPLIED).outcome().rowsChanged())
        .isEqualTo(100_002);
  }

  @Test
  void eraserThatIsReplacedBeforeItsRewriteChangesNothing() {
    deploy("");
    addPeople();
    apply("7");
    start(
        step -> {
          if (step == Step.SUPPRESSED) {
            assertThat(new EraserLedger(deployment.settings(), clock).epoch())
                .isGreaterThan(ledger.epoch());
          }
        });

    assertThatThrownBy(() -> pass(TICK)).isInstanceOf(Interrupted.Deposed.class);
    assertThat(names()).containsExactly("Ann", "Bob");
    assertThat(landing().text()).contains("Ann");
  }
}
