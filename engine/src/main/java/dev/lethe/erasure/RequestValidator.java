package dev.lethe.erasure;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Reason;
import dev.lethe.link.IdColumns;
import dev.lethe.link.IdSpaces;
import dev.lethe.link.LinkResolver;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.suppression.SuppressionIndex;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.targets.Tally;
import dev.lethe.targets.Target;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns waiting requests into jobs, and records why it must reject or put off the others. */
final class RequestValidator {

  private final EraserTerm term;
  private final Deployment deployment;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final SealedIds sealed;
  private final IdentifierForms terms;
  private final Map<SubjectType, IdColumns> idColumns = new HashMap<>();
  private final Map<SubjectType, Optional<String>> clashes = new HashMap<>();

  RequestValidator(EraserTerm term) {
    this.term = term;
    this.deployment = term.deployment();
    this.ledger = term.ledger();
    this.erased = new ErasedPeople(term);
    this.sealed = new SealedIds(deployment);
    this.terms = new IdentifierForms(deployment);
  }

  List<Job> open(List<RequestState> requests) {
    return requests.stream().flatMap(state -> open(state).stream()).toList();
  }

  private Optional<Job> open(RequestState state) {
    Event.Accepted request = state.request();
    if (!deployment.settings().subjects().containsKey(request.subjectType())) {
      return stall(
          state,
          Reason.UNKNOWN_SUBJECT_TYPE,
          "The request's subject type is no longer in the settings. Put it back.");
    }
    Optional<String> clash =
        clashes.computeIfAbsent(
            deployment.settings().subject(request.subjectType()),
            type -> IdSpaces.objection(deployment, type));
    if (clash.isPresent()) {
      return stall(state, Reason.IDS_DISAGREE, clash.get());
    }
    Optional<SealedIds.Contents> contents;
    SealedProfiles.Contents profile;
    try {
      contents = sealed.open(request);
      profile = request.dryRun() ? null : new SealedProfiles(deployment).open(request).orElse(null);
    } catch (Refusal unreadable) {
      return stall(state, Reason.IDS_LOST, Faults.describe(unreadable));
    }
    if (contents.isPresent()) {
      return withIds(
          state, contents.get().with(profile == null ? Set.of() : profile.ids().links()), profile);
    }
    // Only the digests tell the old rows from those of someone who has come back, or who has
    // been given the address since.
    Instant oldest = term.now().minus(SuppressionIndex.LINK_LIFE);
    if (profile != null
        && state.firstAppliedAt().filter(oldest::isAfter).isEmpty()
        && request.subjects().stream()
            .allMatch(person -> ledger.book().liftedFrom(person).isEmpty())) {
      return withIds(state, profile.ids(), profile);
    }
    // Digests are enough once this request, or another for the same people, has been applied.
    if (state.appliedAt().isPresent()
        || (!request.dryRun()
            && request.subjects().stream()
                .allMatch(
                    person ->
                        ledger
                            .book()
                            .lastErasure(person)
                            .flatMap(RequestState::appliedAt)
                            .isPresent()))) {
      return Optional.of(Job.ofDigests(deployment, terms, state, erased));
    }
    return stall(
        state,
        Reason.IDS_LOST,
        "The request's sealed ids are gone. Restore _lethe/sealed, or send it again under a new"
            + " request_id.");
  }

  private Optional<Job> withIds(
      RequestState state, SealedIds.Contents contents, SealedProfiles.@Nullable Contents profile) {
    if (hasLostItsIds(state, contents)) {
      reject(
          Map.of(
              state,
              new Obstacle(
                  Reason.IDS_DISAGREE,
                  "Under the corrected settings, the request's link no longer leads to the ids that"
                      + " it led to, and nothing was changed. Send a new request.")));
      return Optional.empty();
    }
    IdColumns columns =
        idColumns.computeIfAbsent(
            deployment.settings().subject(state.request().subjectType()),
            type -> new IdColumns(deployment, type));
    Optional<String> objection =
        state.suppressed().isEmpty() ? columns.objection(contents.ids()) : Optional.empty();
    if (objection.isEmpty()) {
      return Optional.of(Job.ofIds(deployment, terms, state, contents, profile, columns));
    }
    reject(Map.of(state, new Obstacle(Reason.IMPOSSIBLE_ID, objection.get())));
    return Optional.empty();
  }

  /** The id that an address led to may be of the system that has since got a type of its own. */
  private boolean hasLostItsIds(RequestState state, SealedIds.Contents contents) {
    Event.ByLink by = state.request().byLink();
    if (by == null || state.hasBegun() || state.outcome().reason() != Reason.IDS_DISAGREE) {
      return false;
    }
    SubjectType type = deployment.settings().subject(state.request().subjectType());
    List<String> values =
        contents.links().stream()
            .filter(value -> value.name().equals(by.link()))
            .map(SealedIds.Link::value)
            .toList();
    return !type.link(by.link()).stream()
        .flatMap(link -> new LinkResolver(deployment, type).ids(link, values).values().stream())
        .flatMap(Set::stream)
        .toList()
        .containsAll(contents.ids());
  }

  private Optional<Job> stall(RequestState state, Reason reason, String note) {
    ledger.decide(Lifecycle.of(state).stall(reason, note));
    return Optional.empty();
  }

  /** Answers the jobs that are left. One whose people are already suppressed is never rejected. */
  List<Job> rejectBulk(List<Job> jobs, List<Target> targets, ActiveHolds holds) {
    Map<RequestState, Obstacle> rejected = new LinkedHashMap<>();
    List<Job> untouched = jobs.stream().filter(job -> job.state().suppressed().isEmpty()).toList();
    for (Target target : targets) {
      if (target.search() instanceof Search.Found found) {
        found
            .tally(Job.inScopeOf(target, untouched), holds)
            .forEach(
                (job, tally) ->
                    bulk(job, target, found, tally)
                        .ifPresent(why -> rejected.putIfAbsent(job.state(), why)));
      }
    }
    reject(rejected);
    return jobs.stream().filter(job -> !rejected.containsKey(job.state())).toList();
  }

  static Optional<Obstacle> bulk(Job job, Target target, Search.Found found, Tally tally) {
    if (!Tally.isBulk(tally.remaining(), found.rows())
        || !job.hasIds()
        || job.state().request().allowBulk()
        || target.scope().contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
      return Optional.empty();
    }
    return Optional.of(
        new Obstacle(
            Reason.BULK,
            "This would change "
                + Words.count(tally.remaining(), "row")
                + " of "
                + target.name()
                + ", over 10% of it. If that is meant, send a new request with allow_bulk."));
  }

  private void reject(Map<RequestState, Obstacle> requests) {
    List<Evidence> evidence = new ArrayList<>();
    requests.forEach(
        (state, why) -> evidence.addAll(Lifecycle.of(state).reject(why.reason(), why.note())));
    ledger.decide(evidence);
    requests.keySet().forEach(state -> sealed.remove(state.request()));
    requests.keySet().forEach(state -> new SealedProfiles(deployment).destroy(state.request()));
  }
}
