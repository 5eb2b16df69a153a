package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static dev.lethe.fixture.Setups.strategy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Status;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Requests that wait for an approval, or for their grace period. */
class WaitingTest extends MemoryDeployment {
  private static final String REQUIRED = "erasure: {approval: required}\n";

  private void deploy(String erasure) {
    configure(erasure + RIDER, RIDERS);
    writeRiders("riders", "A Ann", "B Bob");
  }

  private void approve(String id) {
    append(new Decision.Approved(id, "officer", request(id).decisions().plan().plan()));
  }

  @Test
  void nothingChangesUntilTheGraceHasPassed() {
    deploy("erasure: {grace: PT1H}\n");
    String id = reach(apply("A"), Status.SCHEDULED).id();

    assertThat(after(Duration.ofMinutes(59), id).status()).isEqualTo(Status.SCHEDULED);
    assertThat(riders()).containsExactly("A Ann", "B Bob");
    assertThat(after(Duration.ofMinutes(1), id).status()).isEqualTo(Status.APPLIED);
  }

  @Test
  void unapprovedRequestWaitsHoweverLong() {
    deploy(REQUIRED);
    String id = reach(apply("A"), Status.AWAITING_APPROVAL).id();

    assertThat(after(Duration.ofDays(60), id).status()).isEqualTo(Status.AWAITING_APPROVAL);
    assertThat(riders()).containsExactly("A Ann", "B Bob");
  }

  @Test
  void cancelledRequestIsNotCarriedOutWhenItsTimeComes() {
    deploy("erasure: {grace: PT1H}\n");
    RequestState waiting = reach(apply("A"), Status.SCHEDULED);
    append(new Decision.Cancelled(waiting.id(), "officer", "Mistyped"));
    Lifecycle.of(waiting).cancel().forEach(this::append);

    assertThat(after(WEEK, waiting.id()).status()).isEqualTo(Status.CANCELLED);
    assertThat(riders()).containsExactly("A Ann", "B Bob");
    assertThat(broker.index().isEmpty()).isTrue();
  }

  @Test
  void anApprovalLapsesWhenTheContractsChangeBeforeItIsCarriedOut() {
    deploy(REQUIRED);
    String id = apply("A");
    Decision.Planned seen = reach(id, Status.AWAITING_APPROVAL).decisions().plan();
    approve(id);

    configure(REQUIRED + RIDER, RIDERS + strategy("delete"));

    RequestState again = reach(id, Status.AWAITING_APPROVAL);
    assertThat(again.decisions().plan()).isNotEqualTo(seen);
    assertThat(again.decisions().approver()).isEmpty();
    assertThat(riders()).contains("A Ann");
  }

  @Test
  void whatThePlanReachedByALinkIsErasedEvenIfItsSourceGoesMeanwhile() {
    configure(
        REQUIRED + rider(BY_EMAIL, ""),
        WITH_EMAIL,
        contract("mails", EMAIL, "name: title, type: string"));
    write("riders", ANN_AND_BOB[1]);
    write("riders", ANN_AND_BOB[0]);
    write("mails", "{'email':'ann@example.com'}");
    String id = reach(apply("A"), Status.AWAITING_APPROVAL).id();
    table("riders").restore(1);

    approve(id);

    reach(id, Status.APPLIED);
    assertThat(rows("mails", "email")).containsExactly("null");
  }

  @Test
  void aHoldDoesNotCarryAnApprovalOverToOtherContracts() {
    deploy(REQUIRED);
    String hold = hold("rider", "A");
    String id = reach(apply("A"), Status.AWAITING_APPROVAL).id();
    approve(id);
    reach(id, Status.HELD);
    release(hold);

    configure(REQUIRED + RIDER, RIDERS + strategy("delete"));

    reach(id, Status.AWAITING_APPROVAL);
    assertThat(riders()).contains("A Ann");
  }
}
