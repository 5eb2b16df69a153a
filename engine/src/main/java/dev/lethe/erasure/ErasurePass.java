package dev.lethe.erasure;

import com.google.common.collect.Maps;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.fault.Interrupted;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Reason;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.Step;
import dev.lethe.search.Obstacle;
import dev.lethe.shredding.KeyDeletions;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Unowned;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.FreeNumbers;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Takes the waiting requests as far as they can go. They share each target's search and rewrite.
 */
public final class ErasurePass {
  private static final Obstacle WOULD_HIDE =
      new Obstacle(
          Reason.FOUND_UNDECLARED,
          "It is left as it is until its findings are declared or waived, since the erasure"
              + " would take away the only way to the person's rows.");

  private final Deployment deployment;
  private final EraserTerm term;
  private final ErasedPeople erased;
  private final TargetKind kinds;
  private final Proof proof;
  private final ActiveHolds holds;

  /** A pass reads the holds when it is made, so each run needs a new one. */
  public ErasurePass(EraserTerm term, TargetKind kinds, Proof proof) {
    this.term = term;
    this.deployment = term.deployment();
    this.erased = new ErasedPeople(term);
    this.kinds = kinds;
    this.proof = proof;
    this.holds = new ActiveHolds(deployment, term.ledger());
  }

  /** Safe to start again after a failure at any point. */
  public void run(List<RequestState> requests) {
    kinds.settle();
    RequestValidator validator = new RequestValidator(term);
    List<Job> jobs = validator.open(requests);
    if (jobs.isEmpty()) {
      return;
    }
    String contracts = deployment.digest();
    jobs.forEach(
        job ->
            Lifecycle.of(job.state())
                .waitsAs(deployment.settings().erasure(), contracts, term.now())
                .ifPresent(job::waitAs));
    LinkLearner links = new LinkLearner(deployment);
    ProfileLearner profiles = new ProfileLearner(deployment);
    links.learn(jobs, profiles);
    term.reach(Step.LINKS_SEALED);

    List<Target> targets = search(jobs);
    eraseAndRecord(jobs.stream().filter(Job::isPlan).toList(), targets);

    List<Job> applies =
        validator.rejectBulk(jobs.stream().filter(job -> !job.isPlan()).toList(), targets, holds);
    chooseStandIns(applies);
    profiles.seal(jobs.stream().filter(job -> job.state().status().isPending()).toList());
    new SuppressionPublisher(term).publish(applies, holds);
    links.learnLateArrivals(applies, targets);
    eraseAndRecord(applies, targets);
  }

  // Once a request has begun, the tables have its own stand-ins, which must stay the same.
  private void chooseStandIns(List<Job> jobs) {
    FreeNumbers numbers = new FreeNumbers(deployment);
    for (Job job : jobs) {
      if (job.type().unlink() && (!job.hasIds() || job.state().suppressed().isEmpty())) {
        Set<SealedIds.Link> chosen = job.chooseStandIns(numbers);
        if (job.hasIds() && !chosen.isEmpty()) {
          new SealedIds(deployment).addLinks(job.state().request(), chosen);
        }
      }
    }
  }

  private List<Target> search(List<Job> jobs) {
    SubjectMatcher everyone = Job.together(jobs);
    boolean byAge = !jobs.stream().allMatch(Job::hasIds) && erased.dependOnAge();
    List<Target> targets =
        kinds.open(
            new TargetKind.Query(
                jobs.stream().map(Job::type).collect(Collectors.toSet()), everyone, byAge));
    Set<SubjectRef> matched = new HashSet<>();
    for (Target target : targets) {
      if (target.search() instanceof Search.Found found) {
        matched.addAll(found.matches().subjects(everyone));
      }
    }
    jobs.forEach(job -> job.found(matched));
    return targets;
  }

  /** Erases from the targets side by side, and records the outcomes. For plans, it only counts. */
  private void eraseAndRecord(List<Job> jobs, List<Target> targets) {
    if (jobs.isEmpty()) {
      return;
    }
    List<Turn> turns =
        targets.stream().map(target -> new Turn(target, Job.inScopeOf(target, jobs))).toList();
    ParallelWork.run(
        turns.stream().filter(Turn::mayChange).<Runnable>map(turn -> turn::erase).toList());
    kinds.settle();
    OutcomeJudge outcomes = new OutcomeJudge(deployment, holds, jobs);
    turns.forEach(turn -> turn.report(outcomes));
    try (KeyDeletions keys = new KeyDeletions(term)) {
      jobs.stream()
          .filter(job -> job.type().personKeys())
          .forEach(job -> outcomes.keysLeft(job, keys.run(job, searches(job, turns), holds)));
    }
    term.ledger()
        .decide(
            outcomes.evidence(
                term.book(), UncoveredPlaces.of(deployment, targets, kinds), proof.search(jobs)));
    term.reach(Step.RECORDED);
    SealedIds sealed = new SealedIds(deployment);
    jobs.stream()
        .map(Job::state)
        .filter(state -> !state.status().isPending())
        .forEach(state -> sealed.remove(state.request()));
  }

  private static Map<TableScope, Search> searches(Job job, List<Turn> turns) {
    Map<TableScope, Search> searches = new LinkedHashMap<>();
    turns.stream()
        .filter(turn -> turn.target.scope().isInScopeOf(job.type()))
        .forEach(turn -> searches.put(turn.target.scope(), turn.last));
    return searches;
  }

  /** One target's part in the pass. */
  private final class Turn {
    private final Target target;
    private final List<Job> jobs;
    private final Map<Job, Obstacle> failures = new HashMap<>();
    private Search last;

    Turn(Target target, List<Job> jobs) {
      this.target = target;
      this.jobs = jobs;
      this.last = target.search();
      if (mayChange()) {
        noteWhoMustWait((Search.Found) last);
      }
    }

    boolean mayChange() {
      return !jobs.isEmpty()
          && !jobs.get(0).isPlan()
          && last instanceof Search.Found
          && !holds.covers(target.scope())
          && target.scope().contract().erasure() != ErasureStrategy.NOT_APPLICABLE;
    }

    void erase() {
      Target.Erasure erasure =
          target.erasure(
              jobs.stream()
                  .filter(job -> !failures.containsKey(job))
                  .filter(job -> Unowned.obstacle(target.scope(), job.type()).isEmpty())
                  .toList(),
              holds);
      try {
        erasure.fence();
        term.reach(Step.FENCED);
        erasure.erase(failures::put);
        erasure.verify();
        term.reach(Step.VERIFIED);
      } catch (RuntimeException failure) {
        Interrupted.rethrow(failure);
        Obstacle why =
            Blocked.obstacle(
                failure,
                Reason.REWRITE_FAILED,
                "The table could not be fenced, rewritten or verified: ");
        jobs.forEach(job -> failures.putIfAbsent(job, why));
      }
      last = erasure.finish();
    }

    void report(OutcomeJudge outcomes) {
      if (last instanceof Search.Found found) {
        found
            .tally(jobs, holds)
            .forEach((job, tally) -> outcomes.seen(job, target, found, tally, failures.get(job)));
      } else {
        jobs.forEach(job -> outcomes.unseen(job, target));
      }
    }

    /** The jobs that would erase the only key of a row, beside values that no contract knows. */
    private Set<Job> hiding(Search.Found found) {
      boolean isPayload = target.scope().payload().isPresent();
      if (found.undeclared().isEmpty() && !isPayload) {
        return Set.of();
      }
      List<Job> losingKeys =
          List.copyOf(
              Maps.filterValues(found.tally(jobs, holds), tally -> tally.unfindable() > 0)
                  .keySet());
      List<Proof.Hit> hits =
          losingKeys.isEmpty() ? List.of() : proof.search(losingKeys, target.scope()).hits();
      // Files and payloads spell their names in many ways, and not every name is listed.
      List<String> unknown =
          deployment.findTable(target.name()).isPresent() && !isPayload
              ? found.undeclared()
              : List.of("");
      return losingKeys.stream()
          .filter(
              job ->
                  hits.stream()
                      .anyMatch(
                          hit ->
                              ProofFindings.standsInUndeclared(
                                  job, hit, unknown, deployment, term.book())))
          .collect(Collectors.toSet());
    }

    private void noteWhoMustWait(Search.Found found) {
      Optional<Obstacle> unsettled =
          term.book().openRewrites().stream()
              .filter(begun -> begun.table().equals(target.name()))
              .findAny()
              .map(
                  begun ->
                      new Obstacle(
                          Reason.REWRITE_FAILED,
                          "The outcome of an earlier rewrite cannot be settled. Check that the"
                              + " table can be written."));
      Set<Job> hiding = hiding(found);
      Optional<Obstacle> blind =
          found.blindSpot(holds).map(why -> new Obstacle(Reason.LEGAL_HOLD, why));
      found
          .tally(jobs, holds)
          .forEach(
              (job, tally) ->
                  unsettled
                      .or(() -> LinkLearner.unlearnt(deployment, job, target))
                      .or(() -> ProfileLearner.unread(job, target))
                      .or(() -> Optional.of(WOULD_HIDE).filter(why -> hiding.contains(job)))
                      .or(() -> RequestValidator.bulk(job, target, found, tally))
                      .or(() -> blind.filter(why -> tally.changeable() > 0))
                      .ifPresent(why -> failures.put(job, why)));
    }
  }
}
