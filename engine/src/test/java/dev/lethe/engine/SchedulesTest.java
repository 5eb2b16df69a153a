package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Retention;
import dev.lethe.ledger.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the eraser does by the clock: rechecks, purges and the check of retention. */
class SchedulesTest extends MemoryDeployment {
  private static final Duration DAY = Duration.ofDays(1);

  private String eraseAnnUnder(String settings) {
    configure(RIDER + settings, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
    return reach(apply("A"), Status.APPLIED).id();
  }

  @Test
  void hourlyRecheckErasesSomeoneWhoCameBack() {
    String id = eraseAnnUnder("");
    writeRiders("riders", "A Ann", "B Bob");

    pass(Duration.ofMinutes(59));
    assertThat(riders()).contains("A Ann");

    assertThat(after(Duration.ofMinutes(1), id).status()).isEqualTo(Status.APPLIED);
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob", "A null", "B Bob");
  }

  @Test
  void newEraserRechecksAtOnce() {
    eraseAnnUnder("");
    table("riders").restore(1);

    start(step -> {});
    pass(Duration.ZERO);

    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
  }

  @Test
  void purgeThatFindsThePersonBackErasesThemAgainFirst() {
    String id = eraseAnnUnder("");
    table("riders").restore(1);

    purge();
    assertThat(request(id).outcome().reason()).isEqualTo(Reason.VALUES_RETURNED);

    reach(id, Status.APPLIED);
    pass(WEEK);
    reach(id, Status.COMPLETE);
    assertThat(table("riders").stored()).contains("Bob").doesNotContain("Ann");
  }

  @Test
  void purgeTakesAnAbandonedFileOnlyIfItHasAnErasedPerson() {
    String id = eraseAnnUnder("");
    table("riders").abandon(List.of(Map.of("rider_id", "A", "name", "Annie")));
    table("riders").abandon(List.of(Map.of("rider_id", "C", "name", "Cy")));

    pass(WEEK);

    reach(id, Status.COMPLETE);
    assertThat(table("riders").stored()).contains("Bob", "Cy").doesNotContain("Ann");
  }

  @Test
  void logThatHoldsValuesKeepsTheRequestAppliedUntilItIsCutAfterItsWait() {
    String id = eraseAnnUnder("purge: {repair_log: false}");
    table("riders").log().holdValues().putInBucket();
    pass(WEEK);
    assertThat(table("riders").stored()).doesNotContain("Ann");
    assertThat(explanation(after(WEEK, id))).contains("log_holds_values", "purge.repair_log");

    configure(RIDER + "purge: {repair_log: true, repair_wait: P1D}");
    pass(Duration.ZERO);

    assertThat(after(WEEK.minusMillis(1), id).status()).isEqualTo(Status.APPLIED);
    pass(Duration.ofHours(1));
    reach(id, Status.COMPLETE);
  }

  private void writeVisits() {
    configure(
        RIDER,
        contract("riders", ID, NAME, "name: seen, type: string")
            + "compliance: {retention: P7D}\nextensions: {dev.lethe: {age_column: seen}}");
    write(
        "riders",
        "{'rider_id':'A','name':'Ann','seen':'2020-01-01'}",
        "{'rider_id':'H','name':'Hal','seen':'2020-01-01'}",
        "{'rider_id':'B','name':'Bob','seen':'2999-01-01'}");
  }

  private Retention enforce(String run) {
    append(new Event.RetentionAsked(run, "riders", "TIDY", "P7D", clock.instant().minus(WEEK)));
    pass(TICK);
    return lastEvidence(run);
  }

  private Retention lastEvidence(String run) {
    return events(Retention.class).stream()
        .filter(evidence -> evidence.runId().equals(run))
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  @Test
  void retentionIsCheckedDailyAndNothingIsDeletedUnasked() {
    writeVisits();
    pass(DAY);
    pass(DAY.minus(TICK));
    assertThat(events(Retention.class)).hasSize(1);
    pass(TICK);

    assertThat(events(Retention.class))
        .extracting(Retention::status)
        .containsExactly(Retention.Result.BREACHED, Retention.Result.BREACHED);
    assertThat(riders()).hasSize(3);
  }

  @Test
  void deletionByAgeSparesAHeldPersonAndIsPurgedAfterAWeek() {
    writeVisits();
    String hold = hold("rider", "H");
    assertThat(enforce("first").status()).isEqualTo(Retention.Result.HELD);
    assertThat(riders()).containsExactlyInAnyOrder("H Hal", "B Bob");

    release(hold);
    assertThat(enforce("second").status()).isEqualTo(Retention.Result.APPLIED);
    assertThat(riders()).containsExactly("B Bob");
    pass(WEEK.minus(TICK).minusMillis(1));
    assertThat(table("riders").stored()).contains("Ann", "Hal");

    pass(DAY);
    assertThat(lastEvidence("second").status()).isEqualTo(Retention.Result.PURGED);
    assertThat(table("riders").stored()).contains("Bob").doesNotContain("Ann", "Hal");
  }
}
