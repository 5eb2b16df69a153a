package dev.lethe.erasure;

import static java.util.stream.Collectors.groupingBy;

import dev.lethe.fault.Interrupted;
import dev.lethe.ledger.Reason;
import dev.lethe.link.LinkResolver;
import dev.lethe.link.LinkWalk;
import dev.lethe.request.SealedIds;
import dev.lethe.search.Obstacle;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.targets.Job;
import dev.lethe.targets.Target;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Learns the links of several jobs with one pass over each source, and seals what is new. */
final class LinkLearner {
  private final Deployment deployment;

  LinkLearner(Deployment deployment) {
    this.deployment = deployment;
  }

  /** Has the profiles read on the way, since they need the links and may add to them. */
  void learn(List<Job> all, ProfileLearner profiles) {
    learn(
        all,
        (walk, jobs) -> {
          profiles.learn(jobs);
          if (walk.throughProfiles(
              deployment.settings().erasure().deepSearch(),
              (table, why) -> jobs.forEach(job -> job.failedToProfile(table, why)))) {
            profiles.learn(jobs);
          }
        });
  }

  /** Answers whether anything was new. */
  private boolean learn(List<Job> all, BiConsumer<LinkWalk, List<Job>> afterSources) {
    Map<Job, Set<SealedIds.Link>> fresh = new HashMap<>();
    all.stream()
        .filter(Job::hasIds)
        .collect(groupingBy(Job::type))
        .forEach(
            (type, jobs) -> {
              LinkWalk walk =
                  new LinkResolver(deployment, type)
                      .walk(
                          () -> Job.together(jobs),
                          LinkResolver.SharedValues.LEFT_OUT,
                          (link, found) -> teach(jobs, found, fresh));
              walk.throughSources();
              afterSources.accept(walk, jobs);
              jobs.forEach(job -> job.failedToLearn(walk.failed()));
            });
    // A request that waits keeps its links, since their source rows may be gone when it begins.
    fresh.keySet().removeIf(job -> job.state().request().dryRun());
    SealedIds sealed = new SealedIds(deployment);
    fresh.forEach((job, links) -> sealed.addLinks(job.state().request(), links));
    return !fresh.isEmpty();
  }

  private static boolean teach(
      List<Job> jobs, Set<SealedIds.Link> found, Map<Job, Set<SealedIds.Link>> fresh) {
    Map<SubjectRef, List<SealedIds.Link>> bySubject =
        found.stream().collect(groupingBy(SealedIds.Link::subject));
    boolean grew = false;
    for (Job job : jobs) {
      Set<SealedIds.Link> news =
          job.learn(
              job.subjects().stream()
                  .flatMap(subject -> bySubject.getOrDefault(subject, List.of()).stream())
                  .toList());
      if (!news.isEmpty()) {
        fresh.computeIfAbsent(job, same -> new HashSet<>()).addAll(news);
        grew = true;
      }
    }
    return grew;
  }

  /**
   * A record with a new address may have landed since the links were learnt, and erasing its row
   * would lose that link. Once the sources are fenced, no more can come.
   */
  void learnLateArrivals(List<Job> jobs, List<Target> targets) {
    Set<String> sources =
        jobs.stream()
            .filter(Job::hasIds)
            .map(Job::type)
            .distinct()
            .flatMap(type -> type.links().stream())
            .flatMap(link -> deployment.origins(link).stream())
            .map(origin -> origin.table().name())
            .collect(Collectors.toSet());
    boolean streamed = false;
    for (Target target : targets) {
      try {
        streamed |= sources.contains(target.name()) && target.fenceSink();
      } catch (RuntimeException failure) {
        // The table's own turn meets the same failure, and reports it.
        Interrupted.rethrow(failure);
        streamed = true;
      }
    }
    if (streamed && learn(jobs, (walk, ofType) -> {})) {
      throw new Interrupted.Outdated();
    }
  }

  /** Erasing a link's source before the link is learnt would lose that link for good. */
  static Optional<Obstacle> unlearnt(Deployment deployment, Job job, Target target) {
    return job.unlearntFrom(deployment, target.scope())
        .map(
            why ->
                new Obstacle(
                    Reason.LINK_SOURCE,
                    "The table is left as it is until its links can be learnt: " + why));
  }
}
