package dev.lethe.eraser;

import dev.lethe.erasure.Pass;
import dev.lethe.erasure.Recheck;
import dev.lethe.erasure.Workshop;
import dev.lethe.erasure.internal.Protection;
import dev.lethe.journal.Outdated;
import dev.lethe.journal.Retries;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.purge.Completion;
import dev.lethe.purge.Purger;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.retention.RetentionWork;
import dev.lethe.topics.TopicAdmin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** One term of the active eraser. All that it knows, it has from the ledger. */
final class Worker {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

  private final Workshop shop;
  private final RequestBook book;
  private final Inbox inbox;
  private final Purger purger;
  private final RetentionWork retention;
  private final Completion completion;
  private final Retries retries = new Retries(Duration.ofSeconds(2));
  private boolean holdsAreNew = true;
  private Instant nextRecheck;
  private Instant nextSweep = Instant.MIN;

  Worker(Workshop shop, TopicAdmin topics, Inbox inbox) {
    this.shop = shop;
    this.book = shop.book();
    this.inbox = inbox;
    this.purger = new Purger(shop);
    this.retention = new RetentionWork(shop);
    this.completion = new Completion(shop, topics);
    this.nextRecheck = book.lastRecheck().plus(shop.estate().settings().erasure().recheck());
    // A predecessor may have died between its last entry and the removal of the ids.
    SealedIds sealed = new SealedIds(shop.estate());
    book.all().stream()
        .filter(state -> !state.status().isPending())
        .flatMap(state -> state.accepted().stream())
        .forEach(sealed::remove);
  }

  void step() {
    if (shop.journal().catchUp()) {
      retries.forgetAll();
      purger.retryNow();
      nextRecheck = Instant.MIN;
      holdsAreNew = true;
    }
    try {
      if (holdsAreNew) {
        // Not only before an erasure: the streams need a held person's links too.
        new Protection(shop.estate(), shop.journal())
            .warnings()
            .forEach(LoggerFactory.getLogger(Worker.class)::warn);
        holdsAreNew = false;
      }
      inbox.take(POLL);
      erase();
      recheck();
      completion.markTopics();
      List<String> purgesAsked = book.purgesAsked();
      retention.run(!purgesAsked.isEmpty());
      purger.run(!purgesAsked.isEmpty());
      if (!purgesAsked.isEmpty()) {
        shop.journal().record(List.of(new Event.PurgeRan(purgesAsked)));
      }
      completion.run();
      sweep();
    } catch (Outdated startOver) {
      LoggerFactory.getLogger(Worker.class)
          .debug("Holds or links changed during a pass, which starts again");
    }
  }

  Optional<String> inboxProblem() {
    return inbox.problem();
  }

  private void erase() {
    Instant now = shop.clock().instant();
    List<RequestState> due =
        book.unfinished(Status::isPending).stream()
            .filter(state -> retries.isDue(state.id(), now))
            .toList();
    if (due.isEmpty()) {
      return;
    }
    new Pass(shop).run(due);
    for (RequestState state : due) {
      if (state.status().isPending()) {
        retries.later(state.id(), shop.clock().instant());
      } else {
        retries.forget(state.id());
      }
    }
  }

  private void recheck() {
    List<String> asked = book.rechecksAsked();
    if (asked.isEmpty() && shop.clock().instant().isBefore(nextRecheck)) {
      return;
    }
    Event.Rechecked result = new Recheck(shop).run(asked);
    if (!asked.isEmpty()) {
      retries.forgetAll();
      inbox.retryNow();
    }
    erase();
    purger.sweep(!asked.isEmpty());
    result.tables().stream()
        .filter(table -> table.problem() != null)
        .forEach(
            table ->
                LoggerFactory.getLogger(Worker.class)
                    .warn("{} could not be rechecked in full. {}", table.table(), table.problem()));
    if (!asked.isEmpty()
        || result.tables().stream()
            .anyMatch(table -> !book.lastChecked(table.table()).equals(Optional.of(table)))) {
      shop.journal().record(List.of(result));
    }
    nextRecheck = shop.clock().instant().plus(shop.estate().settings().erasure().recheck());
  }

  private void sweep() {
    Instant now = Instant.now();
    if (now.isAfter(nextSweep)) {
      // An eraser that has been paused does not know its successor's requests.
      shop.journal().confirm();
      new SealedIds(shop.estate())
          .sweep(
              book.unfinished(Status::isPending).stream().map(RequestState::request).toList(),
              now.minus(Duration.ofMinutes(10)));
      nextSweep = now.plus(SWEEP_EVERY);
    }
  }
}
