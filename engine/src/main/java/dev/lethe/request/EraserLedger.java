package dev.lethe.request;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.LedgerSnapshot;
import dev.lethe.settings.Settings;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Appends to the ledger for one term of one eraser, and refuses once that term is over. */
public final class EraserLedger {
  /** The tail that a reader has after the snapshot stays below both of these. */
  private static final int SNAPSHOT_ENTRIES = 2000;

  private static final int SNAPSHOT_COMMITS = 100;

  private final LedgerState book = new LedgerState();
  private final Queue<Event.RewriteBegun> unannounced = new ConcurrentLinkedQueue<>();
  private final Ledger ledger;
  private final long epoch;
  private Supplier<UnaryOperator<String>> screens = UnaryOperator::identity;
  private long holdsSeen;
  private long cancellationsSeen;
  private long saved;
  private long savedVersion;

  /** Takes over from whichever eraser came before. */
  public EraserLedger(Settings settings, Clock clock) {
    this(settings, clock, entry -> {}, point -> {}, () -> {});
  }

  /**
   * The same, with another reader of the entries, and a check of them before anything is written.
   */
  public EraserLedger(
      Settings settings,
      Clock clock,
      Consumer<Entry> reader,
      Consumer<LedgerSnapshot.Point> skipped,
      Runnable check) {
    this.ledger = new Ledger(settings, clock, reader.andThen(book::read));
    ledger.startFromSnapshot(
        snapshot -> {
          saved = snapshot.point().sequence();
          savedVersion = snapshot.point().version();
          skipped.accept(snapshot.point());
          return book.restore(snapshot);
        });
    ledger.refresh();
    check.run();
    ledger.append(() -> List.of(new Event.Takeover(book.epoch() + 1)));
    this.epoch = book.epoch();
    this.holdsSeen = book.holds().changes();
    this.cancellationsSeen = book.cancellations();
  }

  public LedgerState book() {
    return book;
  }

  /** From now on, all evidence passes through the screen that this gives. */
  public synchronized void screenWith(Supplier<UnaryOperator<String>> current) {
    screens = current;
  }

  /** A failure's text, fit for a log or a note: it may quote the name of a file. */
  public synchronized String screened(String text) {
    return screens.get().apply(text);
  }

  public long epoch() {
    return epoch;
  }

  /** Reads what others have appended, and answers whether the holds have changed. */
  public synchronized boolean catchUp() {
    ledger.refresh();
    requireActive();
    cancellationsSeen = book.cancellations();
    boolean changed = holdsSeen != book.holds().changes();
    holdsSeen = book.holds().changes();
    return changed;
  }

  /**
   * Throws {@link Interrupted} if another eraser has taken over, the holds have changed, or a
   * request was cancelled.
   */
  public synchronized void confirm() {
    ledger.refresh();
    requireCurrent();
  }

  /** Throws {@link Interrupted} only if another eraser has taken over. */
  public synchronized void confirmActive() {
    ledger.refresh();
    requireActive();
  }

  /** Appends a decision, under the conditions of {@link #confirm}. */
  public synchronized void decide(List<? extends Event> events) {
    ledger.append(
        () -> {
          requireCurrent();
          return ScreenedEvents.of(book, events, screens.get());
        });
  }

  /** Decides on a rewrite. Those that other threads are waiting to announce share the append. */
  public void announce(Event.RewriteBegun begun) {
    unannounced.add(begun);
    synchronized (this) {
      try {
        ledger.append(
            () -> {
              requireCurrent();
              Set<String> open =
                  book.openRewrites().stream()
                      .map(Event.RewriteBegun::rewriteId)
                      .collect(Collectors.toSet());
              return open.contains(begun.rewriteId())
                  ? List.of()
                  : unannounced.stream()
                      .filter(waiting -> !open.contains(waiting.rewriteId()))
                      .toList();
            });
      } finally {
        unannounced.remove(begun);
      }
    }
  }

  /** Adds to what holds are known to cover. The work at hand knows that already, and goes on. */
  public void extendHolds(List<Event.HoldPlaced> holds) {
    decide(holds);
    holdsSeen += holds.size();
  }

  /** Appends what has happened, which no change of holds can undo. */
  public synchronized void record(List<? extends Event> events) {
    ledger.append(
        () -> {
          requireActive();
          return ScreenedEvents.of(book, events, screens.get());
        });
  }

  /** Writes a snapshot once the entries since the last one have become slow to read. */
  public synchronized void snapshotIfDue() {
    if (ledger.size() - saved < SNAPSHOT_ENTRIES
        && ledger.version() - savedVersion < SNAPSHOT_COMMITS) {
      return;
    }
    saved = ledger.size();
    savedVersion = ledger.version();
    try {
      if (!book.save(ledger.beginSnapshot())) {
        throw new Refusal(
            "The ledger's snapshot has been deleted, so the whole ledger is read again.");
      }
    } catch (UncheckedIOException failure) {
      LoggerFactory.getLogger(EraserLedger.class)
          .warn("No snapshot of the ledger was written: {}", Faults.describe(failure));
    }
  }

  private void requireCurrent() {
    requireActive();
    if (holdsSeen != book.holds().changes() || cancellationsSeen != book.cancellations()) {
      throw new Interrupted.Outdated();
    }
  }

  private void requireActive() {
    if (book.epoch() != epoch) {
      throw new Interrupted.Deposed();
    }
  }
}
