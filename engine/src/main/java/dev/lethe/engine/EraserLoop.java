package dev.lethe.engine;

import static java.util.Objects.requireNonNull;

import dev.lethe.erasure.ErasurePass;
import dev.lethe.export.StoredExports;
import dev.lethe.fault.Interrupted;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.proof.Proof;
import dev.lethe.purge.PurgeQueue;
import dev.lethe.purge.TopicWatch;
import dev.lethe.recheck.RecheckJob;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.Retries;
import dev.lethe.request.SealedIds;
import dev.lethe.retention.RetentionDeletions;
import dev.lethe.screening.OpenProfiles;
import dev.lethe.shredding.KeyRotationJob;
import dev.lethe.subject.Deployment;
import dev.lethe.targets.TargetKind;
import dev.lethe.targets.folder.CopyFolders;
import dev.lethe.targets.table.ContractTables;
import dev.lethe.topic.TopicOffsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The eraser's loop, for as long as it is the active one. All that it knows, it has from the
 * ledger.
 */
public final class EraserLoop {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

  private final Deployment deployment;
  private final EraserTerm term;
  private final EraserLedger ledger;
  private final Proof proof;
  private final RecheckJob rechecks;
  private final LedgerState book;
  private final Inbox inbox;
  private final PurgeQueue purges;
  private final KeyRotationJob rolls;
  private final RetentionDeletions retention;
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

  public EraserLoop(EraserTerm term, TopicOffsets topics, Inbox inbox) {
    this.term = term;
    this.deployment = term.deployment();
    this.ledger = term.ledger();
    this.book = term.book();
    this.inbox = inbox;
    ledger.screenWith(new OpenProfiles(deployment, book)::screen);
    this.contracts = deployment.digest();
    this.exports = new StoredExports(term.settings());
    this.targets = TargetKind.allOf(List.of(new ContractTables(term), new CopyFolders(term)));
    this.proof = new Proof(deployment, term.cluster());
    this.rechecks = new RecheckJob(term, targets);
    this.purges = new PurgeQueue(term, targets, proof);
    this.retention = new RetentionDeletions(term, targets);
    this.topicWatch = new TopicWatch(term, topics);
    this.rolls = new KeyRotationJob(term);
    // A predecessor may have died between its last entry and the removal of the ids.
    SealedIds sealed = new SealedIds(deployment);
    book.recent().stream()
        .filter(state -> !state.status().isPending())
        .flatMap(state -> state.accepted().stream())
        .forEach(sealed::remove);
  }

  public void step() {
    if (ledger.catchUp()) {
      retries.forgetAll();
      purges.retryNow();
      nextRecheck = Instant.MIN;
      holdsAreNew = true;
    }
    try {
      if (holdsAreNew) {
        // Not only before an erasure: the streams need a held person's links too.
        new ActiveHolds(deployment, ledger)
            .warnings()
            .forEach(LoggerFactory.getLogger(EraserLoop.class)::warn);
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
      retention.run();
      purges.run(!purgesAsked.isEmpty());
      rolls.run(!purgesAsked.isEmpty());
      targets.tend();
      if (!purgesAsked.isEmpty()) {
        ledger.record(List.of(new Event.PurgeRan(purgesAsked)));
      }
      topicWatch.run();
      sweep();
    } catch (Interrupted.Outdated startOver) {
      LoggerFactory.getLogger(EraserLoop.class)
          .debug("Holds or links changed during a pass, which starts again");
    }
  }

  /** Whether everyone who had come back before this term is known to be erased again. */
  public boolean hasCaughtUp() {
    return List.of().equals(returned);
  }

  public List<String> problems() {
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
    Instant now = term.now();
    List<RequestState> due =
        Lifecycle.Work.ERASE.owedIn(book).stream()
            .filter(state -> !onlyWaits(state, now) && retries.isDue(attempt(state), now))
            .toList();
    if (due.isEmpty()) {
      return;
    }
    new ErasurePass(term, targets, proof).run(due);
    exports.sweep(book, term.now());
    for (RequestState state : due) {
      if (state.status().isWaiting()) {
        planned.add(state.id());
      } else if (state.status().isPending()) {
        retries.later(attempt(state), term.now());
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
        life.waitsAs(deployment.settings().erasure(), contracts, now).filter(any -> planHolds);
    waits
        .filter(status -> status != state.status())
        .ifPresent(status -> ledger.decide(life.waitAs(status)));
    return waits.isPresent();
  }

  /** A waiver starts the waits afresh. */
  private String attempt(RequestState state) {
    return state.id() + "/" + book.waivers().of(state).hashCode();
  }

  private void recheck() {
    List<String> asked = book.rechecksAsked();
    if (asked.isEmpty() && term.now().isBefore(nextRecheck)) {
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
                LoggerFactory.getLogger(EraserLoop.class)
                    .warn("{} could not be rechecked in full. {}", table.table(), table.problem()));
    if (!asked.isEmpty()
        || result.tables().stream()
            .anyMatch(table -> !book.lastChecked(table.table()).equals(Optional.of(table)))) {
      ledger.record(List.of(result));
    }
    nextRecheck = term.now().plus(deployment.settings().erasure().recheck());
  }

  private void sweep() {
    Instant now = term.now();
    if (now.isAfter(nextSweep)) {
      // An eraser that has been paused does not know its successor's requests.
      ledger.confirm();
      new SealedIds(deployment)
          .sweep(
              book.unfinished(Status::isPending).stream().map(RequestState::request).toList(),
              now.minus(Duration.ofMinutes(10)));
      new SealedProfiles(deployment)
          .sweep(
              () -> {
                ledger.confirm();
                return book.unfinished(SealedProfiles::isKeptAt).stream()
                    .map(RequestState::request)
                    .toList();
              });
      exports.sweep(book, term.now());
      nextSweep = now.plus(SWEEP_EVERY);
    }
  }
}
