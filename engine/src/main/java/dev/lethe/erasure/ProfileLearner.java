package dev.lethe.erasure;

import static java.util.stream.Collectors.groupingBy;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Reason;
import dev.lethe.profile.ProfileReader;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.SubjectRef;
import dev.lethe.targets.Job;
import dev.lethe.targets.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the profiles of several jobs with one pass over each table, and seals what is new. */
final class ProfileLearner {
  private final Deployment deployment;

  ProfileLearner(Deployment deployment) {
    this.deployment = deployment;
  }

  void learn(List<Job> all) {
    all.stream()
        .filter(Job::hasIds)
        .filter(
            job -> deployment.settings().erasure().deepSearch() || !job.type().mentions().isEmpty())
        .collect(groupingBy(Job::type))
        .forEach(this::learn);
  }

  private void learn(SubjectType type, List<Job> jobs) {
    Map<SubjectRef, List<Fact>> facts =
        ProfileReader.read(
                deployment,
                type,
                Job.together(jobs),
                (table, why) -> jobs.forEach(job -> job.failedToProfile(table, why)))
            .stream()
            .collect(groupingBy(Fact::subject));
    jobs.forEach(job -> job.learnFacts(facts));
  }

  void seal(List<Job> jobs) {
    SealedProfiles sealed = new SealedProfiles(deployment);
    ParallelWork.run(
        jobs.stream()
            .<Runnable>map(
                job -> () -> job.unsealedProfile().ifPresent(profile -> seal(sealed, job, profile)))
            .toList());
  }

  /** Nothing is erased for a job whose profile is not safe, and the other jobs go on. */
  private void seal(SealedProfiles sealed, Job job, SealedProfiles.Contents profile) {
    try {
      sealed.add(job.state().request(), profile);
    } catch (Refusal failure) {
      Interrupted.rethrow(failure);
      deployment
          .tablesAndFolders()
          .forEach(table -> job.failedToProfile(table, Faults.describe(failure)));
    }
  }

  static Optional<Obstacle> unread(Job job, Target target) {
    return job.unprofiledFrom(target.scope())
        .map(
            why ->
                new Obstacle(
                    Reason.UNREADABLE,
                    "The table is left as it is until the person's rows can be read whole and"
                        + " sealed: "
                        + why));
  }
}
