package dev.lethe.request;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.LedgerSnapshot;
import dev.lethe.ledger.Lifts;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.subject.SubjectRef;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The state that the ledger's entries add up to. One thread at a time may use it. */
public final class LedgerState {

  /** All but the holds and lifts, as a snapshot of the ledger stores it. */
  private record Saved(
      RequestPages.Saved requests,
      Erasures.Saved erasures,
      RetentionState retention,
      List<String> unfinished,
      List<String> unread,
      List<Event.RewriteBegun> openRewrites,
      Map<String, Event.Checked> checked,
      // Always empty. An earlier release needs it to read the snapshot.
      Map<String, Object> checkpoints,
      Map<String, Long> purged,
      List<String> rechecksAsked,
      List<String> purgesAsked,
      Instant lastRecheck,
      long epoch,
      long suppressionsEnd,
      @Nullable Map<String, Remask> remasks,
      @Nullable List<Decision.Requested> announced,
      @Nullable List<String> unrolled,
      @Nullable List<Event.PathWaived> waivers) {}

  /** The newest entry of a table's remasking, and when its last row was masked. */
  public record Remask(Event.Remasked event, Instant at) {}

  private final RequestPages requests = new RequestPages();
  private final Set<String> unfinished = new LinkedHashSet<>();
  private final Set<String> unrolled = new LinkedHashSet<>();
  private final Erasures erasures = new Erasures();
  private final Map<String, Long> purged = new HashMap<>();
  private final List<Entry> standing = new ArrayList<>();
  private final Map<String, Event.RewriteBegun> openRewrites = new LinkedHashMap<>();
  private final Map<String, Event.Checked> checked = new HashMap<>();
  private final Set<String> unread = new LinkedHashSet<>();
  private final Set<String> rechecksAsked = new LinkedHashSet<>();
  private final Set<String> purgesAsked = new LinkedHashSet<>();
  private RetentionState retention = new RetentionState();
  private final Map<String, Remask> remasks = new TreeMap<>();

  /** The senders of requests that no eraser has taken yet. */
  private final Set<Decision.Requested> announced = new LinkedHashSet<>();

  private final StandingWaivers waivers = new StandingWaivers();
  private long cancellations;
  private final Holds holds = new Holds();
  private final Lifts lifts = new Lifts(holds);
  private Instant lastRecheck = Instant.EPOCH;
  private long epoch;
  private long suppressionsEnd;

  /** Takes in a snapshot, in place of the entries that it covers. Call it first, if at all. */
  public boolean restore(LedgerSnapshot snapshot) {
    Saved saved = snapshot.state(Saved.class);
    snapshot.standing().forEach(this::readHoldsAndLifts);
    requests.restore(saved.requests(), snapshot);
    erasures.restore(saved.erasures(), snapshot);
    retention = saved.retention();
    unfinished.addAll(saved.unfinished());
    unread.addAll(saved.unread());
    unrolled.addAll(requireNonNullElse(saved.unrolled(), List.of()));
    saved.openRewrites().forEach(begun -> openRewrites.put(begun.rewriteId(), begun));
    requireNonNullElse(saved.waivers(), List.<Event.PathWaived>of()).forEach(waivers::read);
    checked.putAll(saved.checked());
    purged.putAll(saved.purged());
    announced.addAll(requireNonNullElse(saved.announced(), List.of()));
    remasks.putAll(requireNonNullElse(saved.remasks(), Map.of()));
    rechecksAsked.addAll(saved.rechecksAsked());
    purgesAsked.addAll(saved.purgesAsked());
    lastRecheck = saved.lastRecheck();
    epoch = saved.epoch();
    suppressionsEnd = saved.suppressionsEnd();
    return true;
  }

  /** Writes a snapshot of all that has been read. False if the one before it has been deleted. */
  public boolean save(LedgerSnapshot.Writer out) {
    return out.publish(
        standing,
        new Saved(
            requests.save(out),
            erasures.save(out),
            retention,
            List.copyOf(unfinished),
            List.copyOf(unread),
            openRewrites(),
            checked,
            Map.of(),
            purged,
            rechecksAsked(),
            purgesAsked(),
            lastRecheck,
            epoch,
            suppressionsEnd,
            remasks,
            List.copyOf(announced),
            List.copyOf(unrolled),
            waivers.save()));
  }

  private void readHoldsAndLifts(Entry entry) {
    long before = holds.changes();
    holds.read(entry);
    lifts.read(entry);
    if (holds.changes() != before || lifts.dependsOn(entry.event())) {
      standing.add(entry);
    }
  }

  public void read(Entry entry) {
    Event event = entry.event();
    Instant at = entry.header().occurredAt();
    readHoldsAndLifts(entry);
    retention.read(entry);
    waivers.read(event);
    if (event instanceof Event.Takeover takeover) {
      epoch = takeover.epoch();
      requireNonNullElse(takeover.begins(), List.<String>of()).forEach(id -> state(id).begin(at));
    } else if (event instanceof Event.Accepted accepted) {
      state(accepted.requestId()).accept(accepted, at);
      unfinished.add(accepted.requestId());
    } else if (event instanceof Decision decision) {
      read(decision);
    } else if (event instanceof Evidence evidence) {
      read(evidence, at);
    } else if (event instanceof Event.Suppressed suppressed) {
      read(suppressed);
    } else if (event instanceof Event.RewriteBegun begun) {
      openRewrites.put(begun.rewriteId(), begun);
    } else if (event instanceof Event.RewriteEnded ended) {
      Event.RewriteBegun begun = openRewrites.remove(ended.rewriteId());
      if (begun != null && ended.committed()) {
        begun.shares().forEach(share -> state(share.requestId()).note(begun, share));
        retention.committed(begun);
      }
    } else {
      readUpkeep(event, at);
    }
  }

  private void read(Decision decision) {
    cancellations += decision instanceof Decision.Cancelled ? 1 : 0;
    if (decision instanceof Decision.Requested requested && find(requested.requestId()).isEmpty()) {
      announced.add(requested);
    } else {
      state(decision.requestId()).note(decision);
    }
  }

  private void read(Evidence evidence, Instant at) {
    RequestState state = state(evidence.requestId());
    state.note(evidence, at);
    Outcome outcome = evidence.outcome();
    if (outcome.table() != null && outcome.status() == Status.PURGED) {
      purged.merge(outcome.table(), requireNonNull(outcome.versionAfter()), Math::max);
    } else if (outcome.table() != null && outcome.reason() == Reason.VALUES_RETURNED) {
      purged.remove(outcome.table());
    }
    if (evidence.shredded() != null) {
      unrolled.remove(state.id());
    }
    if (evidence.position() != null) {
      unread.add(state.id());
    } else {
      unread.remove(state.id());
    }
    if (state.isOpen() || state.status().isPending()) {
      unfinished.add(state.id());
    } else {
      unfinished.remove(state.id());
    }
  }

  private void read(Event.Suppressed suppressed) {
    RequestState state = state(suppressed.requestId());
    state.note(suppressed);
    suppressionsEnd = suppressed.subjectCount() > 0 ? suppressed.offset() : suppressionsEnd;
    erasures.add(
        new Erasures.Erasure(
            state.id(),
            state.request().subjectType(),
            suppressed.salt(),
            state.request().idsLookHashed(),
            state.request().subjects().stream()
                .filter(subject -> !holds.covers(subject))
                .toList()));
  }

  private void readUpkeep(Event event, Instant at) {
    if (event instanceof Event.RecheckAsked asked) {
      rechecksAsked.add(asked.runId());
    } else if (event instanceof Event.Rechecked done) {
      done.runIds().forEach(rechecksAsked::remove);
      done.tables().forEach(table -> checked.put(table.table(), table));
      lastRecheck = at;
    } else if (event instanceof Event.PurgeAsked asked) {
      purgesAsked.add(asked.runId());
    } else if (event instanceof Event.PurgeRan done) {
      done.runIds().forEach(purgesAsked::remove);
    } else if (event instanceof Event.KeysDeleted deleted) {
      state(deleted.requestId()).note(deleted);
      unrolled.add(deleted.requestId());
    } else if (event instanceof Event.Waived waiver) {
      state(waiver.requestId()).note(waiver);
    } else if (event instanceof Event.Adopted adopted) {
      state(adopted.requestId()).note(new RequestState.Adoption(adopted, at));
    } else if (event instanceof Event.Remasked run) {
      remasks.merge(
          run.table(),
          new Remask(run, at),
          (before, now) ->
              before.event().version() != null && before.event().runId().equals(run.runId())
                  ? new Remask(run, before.at())
                  : now);
    } else if (event instanceof Event.TopicEnds ends) {
      ends.requestIds().forEach(id -> state(id).note(new RequestState.Ends(ends.topics(), at)));
    }
  }

  private RequestState state(String id) {
    RequestState state = requests.change(id);
    for (Decision.Requested sender : announced(id)) {
      state.note(sender);
      announced.remove(sender);
    }
    return state;
  }

  private List<Decision.Requested> announced(String id) {
    return announced.stream().filter(sender -> sender.requestId().equals(id)).toList();
  }

  /** Who has sent a request through the desk, whether or not an eraser has taken it. */
  public List<Decision.Requested> senders(String id) {
    return find(id).map(state -> state.decisions().senders()).orElseGet(() -> announced(id));
  }

  /** Grows with each cancellation that is read. */
  public long cancellations() {
    return cancellations;
  }

  /**
   * Passes on every request, oldest first. Unlike {@link #all}, it keeps none of them in memory.
   */
  public void forEach(Consumer<RequestState> action) {
    requests.forEach(action);
  }

  /** Lets go of the requests that can be read from the snapshot again, once there are many. */
  public void trim() {
    requests.trim();
  }

  public Optional<RequestState> find(String id) {
    return requests.find(id);
  }

  public List<RequestState> all() {
    return requests.all();
  }

  /**
   * At least the requests that have changed since the snapshot. Unlike {@link #all}, it reads
   * nothing.
   */
  public List<RequestState> recent() {
    return requests.recent();
  }

  /** For each table that has been purged, the first version that the purge kept. */
  public Map<String, Long> purgedTables() {
    return Map.copyOf(purged);
  }

  public Erasures erasures() {
    return erasures;
  }

  /** The requests with a status that still has work after it, oldest first. */
  public List<RequestState> unfinished(Predicate<Status> status) {
    return unfinished.stream()
        .flatMap(id -> find(id).stream())
        .filter(state -> status.test(state.status()))
        .toList();
  }

  /** The applied requests whose person keys are deleted, and wait for a roll. */
  public List<RequestState> awaitingRoll() {
    return unrolled.stream()
        .flatMap(id -> find(id).stream())
        .filter(state -> state.status().isErased())
        .toList();
  }

  /** The request under which a person was last suppressed. */
  public Optional<RequestState> lastErasure(SubjectRef subject) {
    return erasures.lastOf(subject).flatMap(erasure -> find(erasure.requestId()));
  }

  public Optional<Instant> liftedFrom(SubjectRef subject) {
    return lifts.from(subject);
  }

  public Lifts lifts() {
    return lifts;
  }

  /**
   * The records since then that were rejected under an id which their sender does not know, and
   * those of any time that expired unread and have not been seen to.
   */
  public List<RequestState> unreadSince(Instant time) {
    return unread.stream()
        .flatMap(id -> find(id).stream())
        .filter(
            state ->
                state.standsForExpired()
                    ? state.decisions().cancellation() == null
                    : state.timeline().get(0).at().isAfter(time))
        .toList();
  }

  /** The offset that the suppressions topic is known to have reached. */
  public long suppressionsEnd() {
    return suppressionsEnd;
  }

  /** The rewrites whose outcome the ledger does not know. */
  public List<Event.RewriteBegun> openRewrites() {
    return List.copyOf(openRewrites.values());
  }

  public Optional<Event.Checked> lastChecked(String table) {
    return Optional.ofNullable(checked.get(table));
  }

  public List<String> rechecksAsked() {
    return List.copyOf(rechecksAsked);
  }

  public List<String> purgesAsked() {
    return List.copyOf(purgesAsked);
  }

  public Set<SubjectRef> suppressedSubjects() {
    return erasures.subjects();
  }

  /** The last remasking of each table that has had one, by the table's name. */
  public Map<String, Remask> remasks() {
    return Collections.unmodifiableMap(remasks);
  }

  public RetentionState retention() {
    return retention;
  }

  public StandingWaivers waivers() {
    return waivers;
  }

  public Holds holds() {
    return holds;
  }

  public long epoch() {
    return epoch;
  }
}
