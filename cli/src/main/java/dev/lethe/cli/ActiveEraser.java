package dev.lethe.cli;

import dev.lethe.delta.spark.Spark;
import dev.lethe.engine.ContractsInForce;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Event;
import dev.lethe.request.OpenLedger;
import dev.lethe.subject.Deployment;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Has the active eraser do something. Where none runs, one is started for just that long. */
final class ActiveEraser {
  private static final Duration TIME_TO_TAKE_UP = Duration.ofSeconds(20);

  private ActiveEraser() {}

  static void ask(
      Deployment deployment, OpenLedger ledger, Event ask, BooleanSupplier done, PrintWriter err) {
    boolean running;
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      running = topics.hasMembers(topics.names().eraserGroup());
    }
    if (running) {
      awaitSameContracts(deployment, ledger, err);
    }
    try (Spark spark = new Spark(deployment.settings());
        EraserApp own = running ? null : new EraserApp(deployment, Clock.systemUTC(), spark)) {
      ledger.append(() -> List.of(ask));
      if (own != null) {
        err.println("No eraser is running, so one runs here until this is done.");
        own.start();
      }
      if (!ledger.await(done, Duration.ofHours(1), () -> err.println("Waiting for the eraser."))) {
        throw new Refusal(
            "The eraser has not finished after an hour. It goes on by itself; see its log.");
      }
    }
  }

  /** Files that have just been changed take a running eraser a few seconds. */
  private static void awaitSameContracts(
      Deployment deployment, OpenLedger ledger, PrintWriter err) {
    Supplier<Optional<String>> difference =
        () ->
            ContractsInForce.read(deployment.settings(), ledger.book().epoch())
                .flatMap(inForce -> inForce.difference(deployment));
    if (!ledger.await(
        () -> difference.get().isEmpty(),
        TIME_TO_TAKE_UP,
        () ->
            err.println("Waiting for the eraser to take up the changed contracts and settings."))) {
      difference.get().ifPresent(err::println);
    }
  }
}
