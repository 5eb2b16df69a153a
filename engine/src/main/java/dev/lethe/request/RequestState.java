package dev.lethe.request;

import static com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility.ANY;
import static com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility.NONE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonMerge;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.subject.SubjectRef;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the ledger says of one request. A snapshot stores its fields under their names. */
@JsonAutoDetect(fieldVisibility = ANY, getterVisibility = NONE, isGetterVisibility = NONE)
public final class RequestState {

  /** When a request reached a status. */
  public record Step(Status status, Instant at) {}

  /**
   * What committed rewrites have done to one table for this request.
   *
   * @param unfindable the changed rows that no later search matches
   * @param firstBase the version on which the first of them was committed
   */
  public record Rewritten(long rows, long unfindable, long firstBase) {
    static final Rewritten NOTHING = new Rewritten(0, 0, Long.MAX_VALUE);
  }

  /** Where the topics ended after the erasure, and when that was read. */
  public record Ends(List<Event.TopicEnd> topics, Instant at) {}

  /** An adoption of its findings, and when it was made. */
  public record Adoption(Event.Adopted event, Instant at) {}

  private final String id;
  private Event.@Nullable Accepted accepted;
  private Event.@Nullable Suppressed suppressed;
  private @Nullable Evidence latest;
  private @Nullable Ends ends;
  @JsonMerge private final Map<String, Outcome> tables = new TreeMap<>();
  @JsonMerge private final Map<String, Rewritten> rewritten = new HashMap<>();
  @JsonMerge private final Map<String, SortedSet<String>> rewriters = new HashMap<>();
  @JsonMerge private final List<Step> timeline = new ArrayList<>();
  @JsonMerge private final List<Event.Waived> waivers = new ArrayList<>();
  @JsonMerge private final List<Adoption> adoptions = new ArrayList<>();
  private Decisions decisions = Decisions.NONE;
  private @Nullable Shredded shredded;

  RequestState(@JsonProperty("id") String id) {
    this.id = id;
  }

  public String id() {
    return id;
  }

  /** Empty for a request that was rejected on arrival. */
  public Optional<Event.Accepted> accepted() {
    return Optional.ofNullable(accepted);
  }

  public Event.Accepted request() {
    return requireNonNull(accepted);
  }

  public Optional<Event.Suppressed> suppressed() {
    return Optional.ofNullable(suppressed);
  }

  public Status status() {
    return outcome().status();
  }

  public Outcome outcome() {
    return latest == null
        ? Outcome.ofRequest(Status.ACCEPTED, List.of(), null, List.of(), List.of())
        : latest.outcome();
  }

  /** The newest evidence for the request as a whole, or what stands for it until there is some. */
  public Evidence evidence() {
    return latest == null ? Evidence.of(request(), outcome()) : latest;
  }

  public List<Outcome> tables() {
    return List.copyOf(tables.values());
  }

  public Optional<Outcome> table(String name) {
    return Optional.ofNullable(tables.get(name));
  }

  public Rewritten rewritten(String table) {
    return rewritten.getOrDefault(table, Rewritten.NOTHING);
  }

  /** What has changed a table's rows for this request, if the ledger says. */
  public Optional<String> rewriter(String table) {
    return Optional.ofNullable(rewriters.get(table)).map(names -> String.join("+", names));
  }

  public List<Step> timeline() {
    return List.copyOf(timeline);
  }

  /** When the request last became applied. */
  public Optional<Instant> appliedAt() {
    return timesApplied().reduce((first, second) -> second);
  }

  /** When it was first applied, which is what its due date is for. */
  public Optional<Instant> firstAppliedAt() {
    return timesApplied().findFirst();
  }

  private Stream<Instant> timesApplied() {
    return timeline.stream().filter(step -> step.status() == Status.APPLIED).map(Step::at);
  }

  /** Whether it was applied after its due date. That stays true. */
  public boolean wasLate() {
    Instant due = evidence().dueAt();
    return due != null && firstAppliedAt().filter(due::isBefore).isPresent();
  }

  /** Whether a search has found this one of its subjects in some row. */
  public boolean hasMatched(SubjectRef subject) {
    List<SubjectRef> unmatched = suppressed == null ? null : suppressed.unmatched();
    return outcome().rowsMatched() > 0
        && (unmatched == null || request().subjects().size() == 1 || !unmatched.contains(subject));
  }

  /** The outcome's notes. An earlier Lethe did not write the caveats, so this adds them. */
  public List<String> notes() {
    return withVerdict(outcome(), shredded).notes();
  }

  private static Outcome withVerdict(Outcome whole, @Nullable Shredded keys) {
    List<String> notes = new ArrayList<>(whole.notes());
    notes.removeIf(note -> Caveat.isOne(note) || Shredded.isNote(note));
    notes.addAll(0, Lists.transform(whole.caveats(), Caveat::sentence));
    if (keys != null) {
      notes.add(keys.note());
    }
    return whole.as(whole.status(), whole.reason(), List.copyOf(notes));
  }

  /** Empty unless person keys have been deleted for it. */
  public Optional<Shredded> shredded() {
    return Optional.ofNullable(shredded);
  }

  /** The evidence that a roll has followed the deletion of its keys. */
  public Evidence afterRoll() {
    Shredded rolled = new Shredded(requireNonNull(shredded).deleted(), true);
    return Evidence.of(request(), withVerdict(outcome(), rolled), rolled.columns());
  }

  void note(Event.KeysDeleted deleted) {
    shredded = new Shredded(deleted, false);
  }

  public Optional<Ends> ends() {
    return Optional.ofNullable(ends);
  }

  /** An apply that has not reached its last status. */
  public boolean isOpen() {
    return accepted != null
        && !accepted.dryRun()
        && status() != Status.REJECTED
        && status() != Status.CANCELLED
        && status() != Status.COMPLETE;
  }

  /** The due date is for the erasure itself: the purge and the topics follow in their own time. */
  public boolean isOverdue(Instant now) {
    Instant due = evidence().dueAt();
    return due != null && status().isPending() && now.isAfter(due);
  }

  /** The evidence that records these outcomes, less what the ledger already says. */
  public List<Evidence> news(
      Collection<Outcome> newTables, Outcome whole, @Nullable ProofRecord proof) {
    List<Evidence> evidence = new ArrayList<>();
    for (Outcome table : newTables) {
      if (table.saysMoreThan(tables.get(table.table()))) {
        evidence.add(Evidence.of(request(), table));
      }
    }
    Outcome verdict = withVerdict(whole.after(outcome(), proof), shredded);
    if (!evidence.isEmpty() || verdict.saysMoreThan(outcome())) {
      evidence.add(Evidence.of(request(), verdict, shredded == null ? null : shredded.columns()));
    }

    return evidence;
  }

  void accept(Event.Accepted request, Instant at) {
    accepted = request;
    timeline.add(new Step(Status.ACCEPTED, at));
  }

  void note(Event.Suppressed event) {
    suppressed = event;
  }

  /** Those that were given for this request alone. */
  public List<ProofRecord.Waiver> waivers() {
    return waivers.stream()
        .map(one -> new ProofRecord.Waiver(one.table(), one.column(), one.reason(), one.by(), null))
        .toList();
  }

  /** Those, and the standing ones that have affected it. */
  public List<ProofRecord.Waiver> allWaivers() {
    Stream<ProofRecord.Waiver> standing =
        outcome().proofs().stream()
            .flatMap(proof -> proof.waived().stream())
            .filter(waiver -> waiver.standingId() != null);
    return Stream.concat(waivers().stream(), standing).distinct().toList();
  }

  public List<Adoption> adoptions() {
    return List.copyOf(adoptions);
  }

  /** When its findings were last adopted. */
  public Optional<Instant> adoptedAt() {
    return adoptions.stream().map(Adoption::at).max(Instant::compareTo);
  }

  void note(Adoption adoption) {
    adoptions.add(adoption);
  }

  public Decisions decisions() {
    return decisions;
  }

  /** Whether anyone has been suppressed for it, or is about to be. That cannot be taken back. */
  public boolean hasBegun() {
    return decisions.begunAt() != null
        || (suppressed != null && suppressed.subjectCount() > 0)
        || !rewritten.isEmpty()
        || appliedAt().isPresent();
  }

  public boolean canBeCancelled() {
    return isOpen() && status().isPending() && !hasBegun();
  }

  /** Whether this is the record of requests that left their topic unread. */
  public boolean standsForExpired() {
    return status() == Status.REJECTED && outcome().reason() == Reason.EXPIRED_UNREAD;
  }

  void note(Decision decision) {
    decisions = decisions.with(decision);
  }

  void begin(Instant at) {
    decisions = decisions.begun(at);
  }

  void note(Event.Waived waiver) {
    waivers.add(waiver);
  }

  void note(Ends marked) {
    ends = marked;
  }

  void note(Event.RewriteBegun rewrite, Event.Share share) {
    if (rewrite.rewriter() != null) {
      rewriters.computeIfAbsent(rewrite.table(), table -> new TreeSet<>()).add(rewrite.rewriter());
    }
    Rewritten old = rewritten(rewrite.table());
    rewritten.put(
        rewrite.table(),
        new Rewritten(
            old.rows() + share.rows(),
            old.unfindable() + share.unfindable(),
            Math.min(old.firstBase(), rewrite.version() - 1)));
  }

  void note(Evidence evidence, Instant at) {
    Outcome outcome = evidence.outcome();
    if (outcome.table() != null) {
      tables.put(outcome.table(), outcome);
      return;
    }
    if (outcome.status() != status()) {
      timeline.add(new Step(outcome.status(), at));
    }
    if (outcome.status().isPending()) {
      ends = null;
    }
    latest = evidence;
    if (shredded != null && evidence.shredded() != null) {
      shredded = new Shredded(shredded.deleted(), true);
    }
  }
}
