package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Run;
import dev.lethe.client.LetheClient;
import dev.lethe.client.RequestView;
import dev.lethe.ledger.Status;
import dev.lethe.record.JsonRecords;
import dev.lethe.request.Step;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApprovalIT extends Reaching {
  private static final String REQUIRED = "erasure: {approval: required}\n";

  private void deploy(String erasure) {
    lake.configure(erasure + RIDER, RIDERS);
    writeOwnRiders("riders", "A Ann", "B Bob");
  }

  private Run approve(String request, String... more) {
    return lake.lethe(
        Stream.concat(Stream.of("approve", request, "--as", "officer"), Stream.of(more))
            .toArray(String[]::new));
  }

  private Run cancel(String request) {
    return lake.lethe("cancel", request, "--reason", "Mistyped");
  }

  /** Another request goes all the way first, so the eraser has had every chance. */
  private void assertUntouchedAfterAPass(String request) {
    lake.await(lake.request("", "B"), Status.PLANNED);
    assertThat(lake.book().find(request).orElseThrow().status()).isEqualTo(Status.CANCELLED);
    assertThat(lake.book().suppressedSubjects()).isEmpty();
    assertThat(lake.bytesOf("erasure-suppressions")).isEmpty();
    assertThat(riders()).containsExactly("A Ann", "B Bob");
  }

  @Test
  void aRequestWaitsWithItsPlanUntilThatPlanIsApproved() {
    deploy(REQUIRED);
    lake.eraser();
    JsonNode waiting =
        lake.lethe(
                "erase",
                "--subject",
                "rider",
                "--id",
                "A",
                "--case",
                "C",
                "--confirm",
                "ERASE",
                "--json")
            .exits(1)
            .json();
    String request = waiting.get("request_id").asText();
    assertThat(waiting.get("status").asText()).isEqualTo("awaiting_approval");
    assertThat(waiting.get("rows_remaining").asInt()).isEqualTo(1);
    assertThat(approve(request, "--plan", "another").exits(1).err()).contains("plan has changed");
    assertThat(riders()).contains("A Ann");

    approve(request, "--plan", waiting.get("plan").asText()).exits(0);

    assertThat(lake.await(request, Status.APPLIED).decisions().approver()).contains("officer");
    assertThat(riders()).containsExactlyInAnyOrder("A null", "B Bob");
    assertThat(cancel(request).exits(1).err()).contains("too late");
    TestDeployment.eventually(
        () ->
            lake.read("erasure-evidence").stream()
                .filter(event -> event.get("table") == null)
                .map(event -> event.get("status"))
                .toList()
                .equals(List.of("awaiting_approval", "applied")),
        () -> lake.read("erasure-evidence").toString());
    lake.lethe("evidence", "verify").exits(0);
  }

  @Test
  void anApprovedRequestStillWaitsForItsGracePeriod() {
    deploy("erasure: {approval: required, grace: P3D}\n");
    lake.eraser();
    String request = lake.apply("A");
    lake.await(request, Status.AWAITING_APPROVAL);
    approve(request).exits(0);
    lake.await(request, Status.SCHEDULED);

    assertThat(lake.lethe("cancel", request, "--reason", "ann@example.com withdrew").exits(2).err())
        .contains("must name no one");
    cancel(request).exits(0);
    cancel(request).exits(0);

    approve(request).exits(1);
    assertUntouchedAfterAPass(request);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", REQUIRED, "erasure: {grace: PT1S}\n"})
  void aCancellationWinsUpToTheLastMoment(String erasure) {
    deploy(erasure);
    String request = lake.apply("A");
    Gate gate = new Gate();
    lake.eraser(
        step -> {
          if (step == Step.LINKS_SEALED && (erasure.isEmpty() || isFree(request))) {
            gate.pass();
          }
        });
    try {
      if (erasure.equals(REQUIRED)) {
        lake.await(request, Status.AWAITING_APPROVAL);
        approve(request).exits(0);
      }
      gate.awaitArrival();
      cancel(request).exits(0);
    } finally {
      gate.open();
    }

    assertUntouchedAfterAPass(request);
  }

  private boolean isFree(String request) {
    RequestView view = new LetheClient(lake.deployment().settings()).status(request);
    return lake.deployment().settings().erasure().approval()
        ? view.approvedBy() != null
        : !view.requestedAt().plusSeconds(1).isAfter(Instant.now());
  }

  @Test
  void afterTheSuppressionsItIsTooLateEvenIfTheEraserCrashesThere() {
    deploy("erasure: {grace: PT1S}\n");
    Gate gate = new Gate();
    AtomicBoolean crashed = new AtomicBoolean();
    lake.eraser(
        step -> {
          if (step == Step.SUPPRESSED
              && !lake.bytesOf("erasure-suppressions").isEmpty()
              && !crashed.getAndSet(true)) {
            gate.pass();
            throw new IllegalStateException("crash");
          }
        });
    String request = lake.apply("A");
    try {
      gate.awaitArrival();
      assertThat(cancel(request).exits(1).err()).contains("too late");
    } finally {
      gate.open();
    }

    lake.await(request, Status.APPLIED);
    assertThat(riders()).contains("A null");
  }

  @Test
  void anApprovalAndACancellationAtOnceLeaveItCancelled() {
    deploy(REQUIRED);
    lake.eraser();
    String request = lake.apply("A");
    lake.await(request, Status.AWAITING_APPROVAL);
    lake.stopApps();
    Phaser together = new Phaser(2);
    CompletableFuture<Run> approval =
        CompletableFuture.supplyAsync(
            () -> {
              together.arriveAndAwaitAdvance();
              return approve(request);
            },
            work -> new Thread(work).start());

    together.arriveAndAwaitAdvance();
    cancel(request).exits(0);

    assertThat(approval.join().status()).isIn(0, 1);
    lake.eraser();
    assertUntouchedAfterAPass(request);
  }

  // Streams of the first release read the ledger, and stop at a kind that they do not know.
  @Test
  void withoutTheNewSettingsTheLedgerGetsNoNewKindOfEntry() {
    deploy("");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);

    assertThat(
            lake.lethe("evidence", "export")
                .out()
                .lines()
                .map(line -> JsonRecords.read(line).get("kind")))
        .isSubsetOf(
            "takeover",
            "accepted",
            "suppressed",
            "rewrite_begun",
            "rewrite_ended",
            "erasure",
            "rechecked",
            "topic_ends");
  }
}
