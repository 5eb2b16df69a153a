package dev.lethe.journal;

import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.RequestBook;
import dev.lethe.settings.Settings;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;

/** Appends to the ledger for one term of one eraser, and refuses once that term is over. */
public final class Journal {
  private final RequestBook book = new RequestBook();
  private final Ledger ledger;
  private final long epoch;
  private long holdsSeen;

  /** Takes over from whichever eraser came before. */
  public Journal(Settings settings, Clock clock) {
    this(settings, clock, entry -> {}, () -> {});
  }

  /**
   * The same, with another reader of the entries, and a check of them before anything is written.
   */
  public Journal(Settings settings, Clock clock, Consumer<Entry> reader, Runnable check) {
    this.ledger = new Ledger(settings, clock, reader.andThen(book::read));
    ledger.refresh();
    check.run();
    ledger.append(() -> List.of(new Event.Takeover(book.epoch() + 1)));
    this.epoch = book.epoch();
    this.holdsSeen = book.holds().changes();
  }

  public RequestBook book() {
    return book;
  }

  public long epoch() {
    return epoch;
  }

  /** Reads what others have appended, and answers whether the holds have changed. */
  public boolean catchUp() {
    ledger.refresh();
    requireActive();
    boolean changed = holdsSeen != book.holds().changes();
    holdsSeen = book.holds().changes();
    return changed;
  }

  /**
   * Throws {@link Deposed}, or {@link Outdated} if the holds have changed since {@link #catchUp}.
   */
  public void confirm() {
    ledger.refresh();
    requireCurrent();
  }

  /** Throws {@link Deposed} if another eraser has taken over. */
  void confirmActive() {
    ledger.refresh();
    requireActive();
  }

  /** Appends a decision, under the conditions of {@link #confirm}. */
  public void decide(List<? extends Event> events) {
    ledger.append(
        () -> {
          requireCurrent();
          return events;
        });
  }

  /** Adds to what holds are known to cover. The work at hand knows that already, and goes on. */
  public void extendHolds(List<Event.HoldPlaced> holds) {
    decide(holds);
    holdsSeen += holds.size();
  }

  /** Appends what has happened, which no change of holds can undo. */
  public void record(List<? extends Event> events) {
    ledger.append(
        () -> {
          requireActive();
          return events;
        });
  }

  /** Passes on the failures that concern all the work, and not one table. */
  public static void rethrowIfGeneral(RuntimeException failure) {
    if (failure instanceof Interruption) {
      throw failure;
    }
  }

  private void requireCurrent() {
    requireActive();
    if (holdsSeen != book.holds().changes()) {
      throw new Outdated();
    }
  }

  private void requireActive() {
    if (book.epoch() != epoch) {
      throw new Deposed();
    }
  }
}
