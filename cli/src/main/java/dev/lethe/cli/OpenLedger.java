package dev.lethe.cli;

import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.rewrite.Spark;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Estate;
import dev.lethe.topics.TopicAdmin;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The ledger as a command reads it, appends to it and waits on it. */
final class OpenLedger {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(10);

  private final RequestBook book = new RequestBook();
  private final Ledger ledger;

  OpenLedger(Settings settings) {
    this(settings, (entry, book) -> {});
  }

  /** The watcher sees the book as it stands after each entry. */
  OpenLedger(Settings settings, BiConsumer<Entry, RequestBook> watcher) {
    this.ledger =
        new Ledger(
            settings,
            Clock.systemUTC(),
            entry -> {
              book.read(entry);
              watcher.accept(entry, book);
            });
    ledger.refresh();
  }

  RequestBook book() {
    return book;
  }

  RequestState request(String id) {
    return book.find(id)
        .orElseThrow(
            () ->
                new Refusal(
                    "The ledger has no such request. 'lethe status --all' lists them; one that was"
                        + " just sent may not have been taken yet."));
  }

  void requireSameKey() {
    ledger.requireSameKey();
  }

  void append(Supplier<List<? extends Event>> decide) {
    ledger.append(decide);
  }

  /** False if the time ran out. */
  boolean await(BooleanSupplier done, Duration patience, Runnable progress) {
    Instant began = Instant.now();
    Instant nextProgress = began.plus(PROGRESS_EVERY);
    StopSignal waiting = new StopSignal();
    while (!done.getAsBoolean()) {
      if (Instant.now().isAfter(began.plus(patience)) || !waiting.pause(Duration.ofMillis(50))) {
        return false;
      }
      if (Instant.now().isAfter(nextProgress)) {
        progress.run();
        nextProgress = Instant.now().plus(PROGRESS_EVERY);
      }
      ledger.refresh();
    }
    return true;
  }

  /** Has the active eraser do something. Where none runs, one is started for just that long. */
  void delegate(Estate estate, Event ask, BooleanSupplier done, PrintWriter err) {
    boolean running;
    try (TopicAdmin topics = new TopicAdmin(estate.settings())) {
      running = topics.hasMembers(topics.names().eraserGroup());
    }
    try (Spark spark = new Spark(estate.settings());
        EraserApp own = running ? null : new EraserApp(estate, Clock.systemUTC(), spark)) {
      append(() -> List.of(ask));
      if (own != null) {
        err.println("No eraser is running, so one runs here until this is done.");
        own.start();
      }
      if (!await(done, Duration.ofHours(1), () -> err.println("Waiting for the eraser."))) {
        throw new Refusal(
            "The eraser has not finished after an hour. It goes on by itself; see its log.");
      }
    }
  }
}
