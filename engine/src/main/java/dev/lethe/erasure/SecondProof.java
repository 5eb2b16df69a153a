package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.profile.Screen;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.proof.Site;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.Place;
import dev.lethe.subject.SubjectRef;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.Job;
import dev.lethe.targets.Target;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/**
 * The proof before {@code purged}. The requests share one pass over all that is stored. What it
 * finds in the history of a table with a contract is removed, and the pass is made again.
 */
public final class SecondProof {
  /** Old files go first, and only then do their bounds in the log count. */
  private static final int MOST_ROUNDS = 2;

  /**
   * What it means for one request.
   *
   * @param isInCurrentData whether a finding is one that only an erasure or its owner can remove
   * @param waits why a table's history still has the people, by its name
   * @param kept the first whole version of each table that was asked to remove something
   */
  public record Conclusion(
      ProofFindings found,
      boolean isInCurrentData,
      Map<String, Obstacle> waits,
      Map<String, Long> kept) {}

  private final EraserTerm term;
  private final Proof proof;

  public SecondProof(EraserTerm term, Proof proof) {
    this.term = term;
    this.proof = proof;
  }

  /** A request whose people cannot be known now gets no conclusion, and the ledger says why. */
  public Map<RequestState, Conclusion> run(
      List<RequestState> requests, Map<String, Target> targets) {
    List<Job> jobs =
        new RequestValidator(term).open(requests.stream().filter(this::canOpenProfile).toList());
    if (jobs.isEmpty()) {
      return Map.of();
    }
    ActiveHolds holds = new ActiveHolds(term.deployment(), term.ledger());
    Map<String, Obstacle> waits = new HashMap<>();
    Map<String, Long> kept = new HashMap<>();
    // A bucket can keep what has been removed, where the next pass does not see it.
    SetMultimap<Job, String> seenIn = HashMultimap.create();
    Proof.Result result = proof.searchAll(jobs);
    for (int round = 0;
        round < MOST_ROUNDS && clean(jobs, result, targets, holds, waits, kept);
        round++) {
      standing(jobs, result, holds)
          .forEach((job, hits) -> hits.forEach(hit -> seenIn.put(job, hit.site().name())));
      result = proof.searchAll(jobs);
    }

    Map<Job, List<Proof.Hit>> standing = standing(jobs, result, holds);
    Map<RequestState, Conclusion> conclusions = new LinkedHashMap<>();
    ProofFindings.of(term.deployment(), term.book(), jobs, result, holds, ProofRecord.Stage.PURGE)
        .forEach(
            (job, found) -> {
              List<Site> sites =
                  Lists.transform(requireNonNull(standing.get(job)), Proof.Hit::site);
              sites.forEach(site -> seenIn.put(job, site.name()));
              conclusions.put(
                  job.state(),
                  new Conclusion(
                      found,
                      sites.stream().anyMatch(site -> !site.kind().isHistory()),
                      new TreeMap<>(Maps.filterKeys(waits, seenIn.get(job)::contains)),
                      kept));
            });
    return conclusions;
  }

  /** A fault of the storage must not reopen the request, whose purge would then wait afresh. */
  private boolean canOpenProfile(RequestState state) {
    try {
      new SealedProfiles(term.deployment()).open(state.request());
      return true;
    } catch (Refusal unreachable) {
      Interrupted.rethrow(unreachable);
      term.ledger()
          .decide(
              Lifecycle.of(state)
                  .unproven(List.of(), Reason.PURGE_FAILED, List.of(Faults.describe(unreachable))));
      return false;
    }
  }

  /** Each job's findings that are neither waived nor held. */
  private Map<Job, List<Proof.Hit>> standing(
      List<Job> jobs, Proof.Result result, ActiveHolds holds) {
    Screen screen = ProofFindings.screenOf(term.deployment(), jobs);
    Map<SubjectRef, List<Proof.Hit>> bySubject =
        result.hits().stream().collect(groupingBy(hit -> hit.sighting().subject()));
    return Maps.toMap(
        jobs,
        job ->
            ProofFindings.standing(
                    job.subjects().stream()
                        .filter(subject -> !holds.covers(subject))
                        .flatMap(subject -> bySubject.getOrDefault(subject, List.of()).stream())
                        .toList(),
                    screen,
                    term.book().waivers().of(job.state()))
                .stream()
                .filter(
                    hit ->
                        hit.site().scope() == null
                            || !holds.covers(requireNonNull(hit.site().scope())))
                .toList());
  }

  /** Answers whether it has asked a table to remove something. */
  private boolean clean(
      List<Job> jobs,
      Proof.Result result,
      Map<String, Target> targets,
      ActiveHolds holds,
      Map<String, Obstacle> waits,
      Map<String, Long> kept) {
    Map<String, Set<Place>> files =
        standing(jobs, result, holds).values().stream()
            .flatMap(List::stream)
            .map(Proof.Hit::site)
            .filter(site -> site.kind().isHistory() && site.scope() != null)
            .filter(site -> targets.containsKey(site.name()) && !waits.containsKey(site.name()))
            .collect(groupingBy(Site::name, Collectors.mapping(Site::place, toSet())));
    Set<String> inLiveRows =
        ProofFindings.standing(result.hits()).stream()
            .map(Proof.Hit::site)
            .filter(site -> site.kind() == Site.Kind.TABLE)
            .map(Site::name)
            .collect(toSet());
    files.forEach(
        (table, found) ->
            remove(
                    requireNonNull(targets.get(table)),
                    found,
                    inLiveRows.contains(table),
                    Lists.transform(jobs, Job::state),
                    whole -> kept.put(table, whole))
                .ifPresent(why -> waits.put(table, why)));
    return !files.isEmpty();
  }

  private Optional<Obstacle> remove(
      Target target,
      Set<Place> files,
      boolean isInLiveRows,
      List<RequestState> requests,
      LongConsumer removed) {
    long kept =
        requests.stream()
            .flatMap(state -> state.table(target.name()).stream())
            .mapToLong(table -> requireNonNullElse(table.versionAfter(), 0L))
            .max()
            .orElse(0);
    Instant appliedAt =
        Collections.max(Lists.transform(requests, state -> state.appliedAt().orElseThrow()));
    try {
      long whole = target.oldData().removeFound(files, isInLiveRows, kept);
      removed.accept(whole);
      return target
          .oldData()
          .remains(whole, appliedAt, files)
          .map(why -> new Obstacle(Reason.LOG_HOLDS_VALUES, why));
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      return Optional.of(
          Blocked.obstacle(failure, Reason.PURGE_FAILED, "The purge failed, and is tried again: "));
    }
  }
}
