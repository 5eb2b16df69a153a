package dev.lethe.request;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Retention;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Takes people's values out of what the eraser is about to record. */
public final class ScreenedEvents {
  private ScreenedEvents() {}

  /**
   * Evidence that was news only for the values in it is left out, or each retry would repeat it.
   */
  public static List<Event> of(
      LedgerState book, List<? extends Event> events, UnaryOperator<String> screen) {
    List<Event> screened = new ArrayList<>();
    Set<String> withNews = new HashSet<>();
    for (Event event : events) {
      if (event instanceof Evidence evidence) {
        Outcome outcome = evidence.outcome().screened(screen);
        String table = outcome.table();
        Outcome recorded =
            book.find(evidence.requestId())
                .flatMap(state -> table == null ? Optional.of(state.outcome()) : state.table(table))
                .orElse(null);
        if (outcome.saysMoreThan(recorded)
            || evidence.position() != null
            || (table == null && withNews.contains(evidence.requestId()))) {
          withNews.add(evidence.requestId());
          screened.add(evidence.with(outcome));
        }
      } else {
        Event fit = screened(event, screen);
        if (fit.equals(event) || !isRecorded(book, fit)) {
          screened.add(fit);
        }
      }
    }
    return screened;
  }

  private static Event screened(Event event, UnaryOperator<String> screen) {
    if (event instanceof Retention run) {
      return run.as(
          run.status(),
          run.filesPurged(),
          run.version(),
          run.notes().stream().map(screen).toList());
    }
    if (event instanceof Event.Remasked run && run.waitsFor() != null) {
      return new Event.Remasked(
          run.runId(),
          run.table(),
          run.caseRef(),
          run.rows(),
          run.version(),
          run.filesGone(),
          run.purged(),
          screen.apply(run.waitsFor()));
    }
    return event;
  }

  private static boolean isRecorded(LedgerState book, Event event) {
    return event instanceof Retention run
        ? book.retention().outcome(run.runId()).equals(Optional.of(run))
        : book.remasks().values().stream().anyMatch(last -> last.event().equals(event));
  }
}
