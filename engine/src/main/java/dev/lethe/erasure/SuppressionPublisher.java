package dev.lethe.erasure;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.digest.Hmac;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.subject.Deployment;
import dev.lethe.suppression.Suppression;
import dev.lethe.targets.Job;
import dev.lethe.topic.SuppressionLog;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/** Tells the streams to let no more of these people in, before any of their rows is changed. */
public final class SuppressionPublisher {
  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final SuppressionLog topic;
  private final Consumer<Step> reached;

  public SuppressionPublisher(
      Deployment deployment,
      Clock clock,
      EraserLedger ledger,
      SuppressionLog topic,
      Consumer<Step> reached) {
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.topic = topic;
    this.reached = reached;
  }

  /** Publishes, and records, only what the ledger does not already have for each request. */
  void publish(List<Job> jobs, ActiveHolds holds) {
    Hmac key = deployment.keys().suppression();
    Instant now = clock.instant();
    List<Suppression> records = new ArrayList<>();
    // A job with no ids suppresses nobody, and still changes rows.
    List<String> beginning =
        jobs.stream()
            .filter(job -> !job.hasIds() && job.state().canBeCancelled())
            .map(job -> job.state().id())
            .collect(Collectors.toCollection(ArrayList::new));
    List<LongFunction<Event>> events = new ArrayList<>();
    for (Job job : jobs.stream().filter(Job::hasIds).toList()) {
      List<Suppression> own = new ArrayList<>();
      job.termsBySubject()
          .forEach((subject, terms) -> own.add(Suppression.of(key, subject, now, terms)));
      own.removeIf(suppression -> holds.covers(suppression.subject()));
      String digest = Hmac.sha256(Json.write(own.stream().map(Suppression::digests).toList()));
      if (job.state()
          .suppressed()
          .filter(
              earlier ->
                  earlier.digest().equals(digest)
                      && requireNonNullElse(earlier.unmatched(), List.of()).equals(job.unmatched()))
          .isEmpty()) {
        records.addAll(own);
        if (!own.isEmpty() && !job.state().hasBegun()) {
          beginning.add(job.state().id());
        }
        events.add(
            offset ->
                new Event.Suppressed(
                    job.state().id(),
                    own.size(),
                    digest,
                    deployment.saltFingerprint(),
                    offset,
                    job.unmatched()));
      }
    }
    if (!events.isEmpty() || !beginning.isEmpty()) {
      // The ledger orders this and a cancellation, so that only one of them happens.
      ledger.decide(
          beginning.isEmpty()
              ? List.of()
              : List.of(new Event.Takeover(ledger.epoch(), null, null, beginning)));
    }
    if (!events.isEmpty()) {
      long offset = topic.publish(records);
      reached.accept(Step.SUPPRESSED);
      ledger.decide(events.stream().map(event -> event.apply(offset)).toList());
    }
  }
}
