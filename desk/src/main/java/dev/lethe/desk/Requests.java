package dev.lethe.desk;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.client.RequestView;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's requests, as the desk follows them. A short row of each is in memory, for lists; the
 * rest is read from the ledger's snapshot when it is asked for.
 */
final class Requests {
  /**
   * The book keeps in memory all that has changed since its snapshot, so it is opened anew after
   * this many entries.
   */
  private static final int MOST_ENTRIES = 20_000;

  /**
   * What lists filter and sort by. {@code unread} is for a rejection whose sender does not know its
   * id.
   */
  record Row(
      String id,
      Status status,
      String caseRef,
      long dueMillis,
      boolean open,
      boolean plan,
      boolean unread,
      boolean approved,
      List<String> requesters) {
    static Row of(RequestState state) {
      Evidence whole = state.evidence();
      return new Row(
          state.id(),
          state.status(),
          requireNonNullElse(whole.caseRef(), ""),
          Optional.ofNullable(whole.dueAt()).map(Instant::toEpochMilli).orElse(Long.MAX_VALUE),
          state.isOpen(),
          state.accepted().filter(Event.Accepted::dryRun).isPresent(),
          whole.position() != null,
          state.decisions().approver().isPresent(),
          state.decisions().requesters());
    }

    boolean isDueBy(Instant time) {
      return status.isPending() && dueMillis < time.toEpochMilli();
    }

    boolean hasCase(String text) {
      return Strings.CI.contains(caseRef, text);
    }
  }

  /** Some of the requests that match, and how many do. */
  record Found(List<RequestView> requests, int total) {}

  private final class Index {
    final Map<String, Row> rows = new LinkedHashMap<>();
    final OpenLedger ledger;
    int entries;
    boolean following;

    Index() {
      ledger = new OpenLedger(settings.get(), this::note);
      ledger.book().forEach(state -> rows.put(state.id(), Row.of(state)));
      following = true;
    }

    private void note(Entry entry, LedgerState book) {
      if (following) {
        entries++;
        changedBy(entry.event())
            .flatMap(book::find)
            .ifPresent(state -> rows.put(state.id(), Row.of(state)));
      }
    }
  }

  private final Supplier<Settings> settings;
  private @Nullable Index index;

  Requests(Supplier<Settings> settings) {
    this.settings = settings;
  }

  /** The request whose status or decisions an event may change. */
  static Optional<String> changedBy(Event event) {
    return Optional.ofNullable(
        event instanceof Event.Accepted accepted
            ? accepted.requestId()
            : event instanceof Decision decision
                ? decision.requestId()
                : event instanceof Evidence evidence && evidence.outcome().table() == null
                    ? evidence.requestId()
                    : null);
  }

  /** Catches up between calls, so that none of them has much to read. */
  void follow() {
    if (current(now -> now.entries) > MOST_ENTRIES) {
      Index fresh = new Index();
      synchronized (this) {
        index = fresh;
      }
    }
  }

  // Every answer is from the ledger as it is now. After a failure, it is opened anew.
  private synchronized <T> T current(Function<Index, T> question) {
    Index known = index;
    index = null;
    Index now =
        Problem.orUnavailable(
            () -> {
              Index open = known == null ? new Index() : known;
              open.ledger.refresh();
              return open;
            });
    // The eraser deletes the parts of old snapshots, so one that is read late may be gone.
    try {
      T answer = question.apply(now);
      now.ledger.book().trim();
      index = now;
      return answer;
    } catch (Refusal | UncheckedIOException failure) {
      if (known == null) {
        throw new Problem(503, Faults.describe(failure));
      }
      return current(question);
    }
  }

  /** The question must keep nothing of the book, which only one thread may use. */
  <T> T ask(Function<LedgerState, T> question) {
    return current(now -> question.apply(now.ledger.book()));
  }

  <T> Optional<T> find(String id, Function<RequestState, T> question) {
    return ask(book -> book.find(id).map(question));
  }

  Optional<RequestView> view(String id) {
    return find(id, state -> RequestView.of(state, settings.get()));
  }

  List<Long> counts(List<Predicate<Row>> filters) {
    return current(
        now ->
            filters.stream()
                .map(filter -> now.rows.values().stream().filter(filter).count())
                .toList());
  }

  /** The pending ones come first, by due date, and then the others, newest first. */
  Found list(Predicate<Row> filter, int offset, int limit) {
    return current(
        now -> {
          List<Row> rows = new ArrayList<>(now.rows.values().stream().filter(filter).toList());
          Collections.reverse(rows);
          rows.sort(
              Comparator.comparing((Row row) -> !row.status().isPending())
                  .thenComparingLong(row -> row.status().isPending() ? row.dueMillis() : 0));
          List<RequestView> page = new ArrayList<>();
          for (Row row : rows.stream().skip(offset).limit(limit).toList()) {
            now.ledger.book().trim();
            page.add(RequestView.of(now.ledger.request(row.id()), settings.get()));
          }
          return new Found(page, rows.size());
        });
  }
}
