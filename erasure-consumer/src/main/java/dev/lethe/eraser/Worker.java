package dev.lethe.eraser;

import static java.util.Objects.requireNonNull;

import dev.lethe.eraser.internal.Wiring;
import dev.lethe.eraser.internal.delta.RemaskPurges;
import dev.lethe.eraser.internal.delta.RetentionDeletions;
import dev.lethe.eraser.internal.flow.ErasurePass;
import dev.lethe.eraser.internal.flow.Purges;
import dev.lethe.eraser.internal.flow.Rechecks;
import dev.lethe.eraser.internal.flow.Rolls;
import dev.lethe.eraser.internal.flow.TopicWatch;
import dev.lethe.eraser.internal.targets.Protection;
import dev.lethe.eraser.internal.targets.TargetKind;
import dev.lethe.eraser.internal.term.EraserLedger;
import dev.lethe.eraser.internal.term.Retries;
import dev.lethe.export.internal.StoredExports;
import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.internal.Lifecycle;
import dev.lethe.subject.Estate;
import dev.lethe.topics.TopicAdmin;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The eraser's loop, for as long as it is the active one. All that it knows, it has from the
 * ledger.
 */
final class Worker {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

  private final Estate estate;
  private final Clock clock;
  private final EraserLedger ledger;
  private final Supplier<ErasurePass> erasure;
  private final Rechecks rechecks;
  private final RequestBook book;
  private final Inbox inbox;
  private final Purges purges;
  private final Rolls rolls;
  private final RetentionDeletions retention;
  private final RemaskPurges remasks;
  private final TargetKind targets;
  private final TopicWatch topicWatch;
  private final Retries retries = new Retries(Duration.ofSeconds(2));
  private final String contracts;
  private final StoredExports exports;

  /** The waiting requests that have been planned since the last recheck. */
  private final Set<String> planned = new HashSet<>();

  private boolean holdsAreNew = true;
  private Instant nextRecheck = Instant.MIN;

  /** The requests whose people were back when this term began. Null until that has been checked. */
  private volatile @Nullable List<String> returned;

  private Instant nextSweep = Instant.MIN;

  Worker(
      Estate estate,
      Clock clock,
      EraserLedger ledger,
      Wiring parts,
      TopicAdmin topics,
      Inbox inbox) {
    this.estate = estate;
    this.clock = clock;
    this.ledger = ledger;
    this.book = ledger.book();
    this.inbox = inbox;
    this.contracts = estate.digest();
    this.exports = new StoredExports(estate.settings());
    this.erasure = parts::erasurePass;
    this.rechecks = parts.rechecks();
    this.purges = parts.purges();
    this.retention = parts.retention();
    this.remasks = parts.remasks();
    this.targets = parts.targets();
    this.topicWatch = new TopicWatch(estate.settings(), clock, ledger, topics);
    this.rolls = parts.rolls();
    // A predecessor may have died between its last entry and the removal of the ids.
    SealedIds sealed = new SealedIds(estate);
    book.recent().stream()
        .filter(state -> !state.status().isPending())
        .flatMap(state -> state.accepted().stream())
        .forEach(sealed::remove);
  }

  void step() {
    if (ledger.catchUp()) {
      retries.forgetAll();
      purges.retryNow();
      nextRecheck = Instant.MIN;
      holdsAreNew = true;
    }
    try {
      if (holdsAreNew) {
        // Not only before an erasure: the streams need a held person's links too.
        new Protection(estate, ledger)
            .warnings()
            .forEach(LoggerFactory.getLogger(Worker.class)::warn);
        holdsAreNew = false;
      }
      if (returned == null) {
        // Tables may have been restored while no eraser ran.
        recheck();
      }
      inbox.take(POLL);
      erase();
      recheck();
      returned = stillReturned(requireNonNull(returned));
      topicWatch.markTopics();
      List<String> purgesAsked = book.purgesAsked();
      retention.run(!purgesAsked.isEmpty());
      purges.run(!purgesAsked.isEmpty());
      remasks.run(!purgesAsked.isEmpty());
      rolls.run(!purgesAsked.isEmpty());
      targets.tend();
      if (!purgesAsked.isEmpty()) {
        ledger.record(List.of(new Event.PurgeRan(purgesAsked)));
      }
      topicWatch.run();
      sweep();
    } catch (Interrupted.Outdated startOver) {
      LoggerFactory.getLogger(Worker.class)
          .debug("Holds or links changed during a pass, which starts again");
    }
  }

  Optional<String> inboxProblem() {
    return inbox.problem();
  }

  /** Whether everyone who had come back before this term is known to be erased again. */
  boolean hasCaughtUp() {
    return List.of().equals(returned);
  }

  List<String> problems() {
    return Stream.of(
            inbox.problem(),
            rolls.problem(),
            Optional.ofNullable(returned)
                .filter(ids -> !ids.isEmpty())
                .map(
                    ids -> "Erased people are back, and not yet erased again. See 'lethe status'."))
        .flatMap(Optional::stream)
        .toList();
  }

  private List<String> stillReturned(List<String> ids) {
    return ids.stream()
        .filter(id -> book.find(id).orElseThrow().status() == Status.INCOMPLETE)
        .toList();
  }

  private void erase() {
    Instant now = clock.instant();
    List<RequestState> due =
        Lifecycle.Work.ERASE.owedIn(book).stream()
            .filter(state -> !onlyWaits(state, now) && retries.isDue(attempt(state), now))
            .toList();
    if (due.isEmpty()) {
      return;
    }
    erasure.get().run(due);
    exports.sweep(book, clock.instant());
    for (RequestState state : due) {
      if (state.status().isWaiting()) {
        planned.add(state.id());
      } else if (state.status().isPending()) {
        retries.later(attempt(state), clock.instant());
      } else {
        retries.forget(attempt(state));
      }
    }
  }

  /** Whether a request waits with a plan that still holds. It then gets the status of that wait. */
  private boolean onlyWaits(RequestState state, Instant now) {
    Lifecycle life = Lifecycle.of(state);
    boolean planHolds =
        state.status().isWaiting()
            && life.isPlannedUnder(contracts)
            && (planned.contains(state.id()) || state.decisions().approver().isPresent());
    Optional<Status> waits =
        life.waitsAs(estate.settings().erasure(), contracts, now).filter(any -> planHolds);
    waits
        .filter(status -> status != state.status())
        .ifPresent(status -> ledger.decide(life.waitAs(status)));
    return waits.isPresent();
  }

  /** A waiver starts the waits afresh. */
  private static String attempt(RequestState state) {
    return state.id() + "/" + state.waivers().size();
  }

  private void recheck() {
    List<String> asked = book.rechecksAsked();
    if (asked.isEmpty() && clock.instant().isBefore(nextRecheck)) {
      return;
    }
    Event.Rechecked result = rechecks.run(asked);
    rolls.recheck();
    if (returned == null) {
      returned =
          book.unfinished(Status.INCOMPLETE::equals).stream()
              .filter(state -> state.outcome().reason() == Reason.VALUES_RETURNED)
              .map(RequestState::id)
              .toList();
    }
    planned.clear();
    if (!asked.isEmpty()) {
      retries.forgetAll();
      inbox.retryNow();
    }
    erase();
    purges.sweep(!asked.isEmpty());
    result.tables().stream()
        .filter(table -> table.problem() != null)
        .forEach(
            table ->
                LoggerFactory.getLogger(Worker.class)
                    .warn("{} could not be rechecked in full. {}", table.table(), table.problem()));
    if (!asked.isEmpty()
        || result.tables().stream()
            .anyMatch(table -> !book.lastChecked(table.table()).equals(Optional.of(table)))) {
      ledger.record(List.of(result));
    }
    nextRecheck = clock.instant().plus(estate.settings().erasure().recheck());
  }

  private void sweep() {
    Instant now = Instant.now();
    if (now.isAfter(nextSweep)) {
      // An eraser that has been paused does not know its successor's requests.
      ledger.confirm();
      new SealedIds(estate)
          .sweep(
              book.unfinished(Status::isPending).stream().map(RequestState::request).toList(),
              now.minus(Duration.ofMinutes(10)));
      exports.sweep(book, clock.instant());
      nextSweep = now.plus(SWEEP_EVERY);
    }
  }
}
