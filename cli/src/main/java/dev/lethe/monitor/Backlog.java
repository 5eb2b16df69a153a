package dev.lethe.monitor;

import static java.util.stream.Collectors.groupingBy;

import dev.lethe.ledger.Retention;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.text.Words;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the ledger says is still owed: requests, and tables past their retention. */
final class Backlog {
  private static final List<Status> OPEN =
      Stream.of(Status.values())
          .filter(status -> Lifecycle.Work.at(status) != Lifecycle.Work.NONE)
          .toList();

  private record Figures(
      Map<Status, Long> open, long overdue, long breached, long unchecked, long unshredded) {}

  private final Settings settings;
  private volatile @Nullable Figures figures;

  Backlog(Settings settings, MeterRegistry meters) {
    this.settings = settings;
    for (Status status : OPEN) {
      gauge("lethe.requests.open", now -> now.open().getOrDefault(status, 0L))
          .tag("status", Words.of(status))
          .register(meters);
    }
    gauge("lethe.requests.overdue", Figures::overdue).register(meters);
    gauge("lethe.requests.unshredded", Figures::unshredded).register(meters);
    gauge("lethe.retention.breached.tables", Figures::breached).register(meters);
    gauge("lethe.retention.unchecked.tables", Figures::unchecked).register(meters);
  }

  private Gauge.Builder<Supplier<Number>> gauge(String name, ToDoubleFunction<Figures> figure) {
    return Gauge.builder(
        name, () -> Optional.ofNullable(figures).map(figure::applyAsDouble).orElse(Double.NaN));
  }

  List<String> lateRequests() {
    return Stream.ofNullable(figures)
        .filter(now -> now.overdue() > 0)
        .map(now -> "Overdue: " + Words.count(now.overdue(), "request") + ". See 'lethe status'.")
        .toList();
  }

  void follow(BooleanSupplier goOn) {
    try {
      OpenLedger ledger = new OpenLedger(settings);
      do {
        ledger.refresh();
        figures = figures(ledger.book(), Instant.now());
      } while (goOn.getAsBoolean());
    } finally {
      figures = null;
    }
  }

  private Figures figures(LedgerState book, Instant now) {
    List<RequestState> open =
        book.unfinished(OPEN::contains).stream().filter(RequestState::isOpen).toList();
    List<Retention.Result> tables =
        book.retention().lastChecks().stream().map(Retention::status).toList();
    return new Figures(
        open.stream().collect(groupingBy(RequestState::status, Collectors.counting())),
        open.stream().filter(state -> state.isOverdue(now)).count(),
        Collections.frequency(tables, Retention.Result.BREACHED),
        Collections.frequency(tables, Retention.Result.ERROR),
        book.awaitingRoll().stream()
            .filter(state -> Lifecycle.of(state).isRollDue(settings, now))
            .count());
  }
}
