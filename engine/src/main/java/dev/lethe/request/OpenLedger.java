package dev.lethe.request;

import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Settings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The ledger as a client reads it, appends to it and waits on it. */
public final class OpenLedger {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(10);

  private final LedgerState book = new LedgerState();
  private final Ledger ledger;

  public OpenLedger(Settings settings) {
    this(settings, (entry, book) -> {});
  }

  /** The watcher sees the book after each entry, except those that a snapshot covers. */
  public OpenLedger(Settings settings, BiConsumer<Entry, LedgerState> watcher) {
    this.ledger =
        new Ledger(
            settings,
            Clock.systemUTC(),
            entry -> {
              book.read(entry);
              watcher.accept(entry, book);
            });
    ledger.startFromSnapshot(book::restore);
    ledger.refresh();
  }

  public LedgerState book() {
    return book;
  }

  public RequestState request(String id) {
    return book.find(id)
        .orElseThrow(
            () ->
                new Refusal(
                    "The ledger has no such request. 'lethe status --all' lists them; one that was"
                        + " just sent may not have been taken yet."));
  }

  /** Reads what others have appended. */
  public void refresh() {
    ledger.refresh();
  }

  public void requireSameKey() {
    ledger.requireSameKey();
  }

  public void append(Supplier<List<? extends Event>> decide) {
    ledger.append(decide);
  }

  /** False if the time ran out. */
  public boolean await(BooleanSupplier done, Duration patience, Runnable progress) {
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

  public static String requireCase(String caseRef) {
    if (caseRef.isBlank() || !RequestParser.isPrintable(caseRef)) {
      throw new Refusal("The case reference must be text of up to 200 characters, on one line.");
    }
    return caseRef;
  }

  /** A member of staff's name, as the ledger records it. */
  public static String requireName(String given) {
    if (given.isBlank() || !RequestParser.isPrintable(given)) {
      throw new Refusal("A name must be text of up to 200 characters, on one line.");
    }
    return given.strip();
  }
}
