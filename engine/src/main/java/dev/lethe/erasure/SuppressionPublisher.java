package dev.lethe.erasure;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.digest.Hmac;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Step;
import dev.lethe.suppression.Suppression;
import dev.lethe.targets.Job;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/** Tells the streams to let no more of these people in, before any of their rows is changed. */
final class SuppressionPublisher {
  private final EraserTerm term;

  SuppressionPublisher(EraserTerm term) {
    this.term = term;
  }

  /** Publishes, and records, only what the ledger does not already have for each request. */
  void publish(List<Job> jobs, ActiveHolds holds) {
    Hmac key = term.deployment().keys().suppression();
    Instant now = term.now();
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
                    term.deployment().saltFingerprint(),
                    offset,
                    job.unmatched()));
      }
    }
    if (!events.isEmpty() || !beginning.isEmpty()) {
      // The ledger orders this and a cancellation, so that only one of them happens.
      term.ledger()
          .decide(
              beginning.isEmpty()
                  ? List.of()
                  : List.of(new Event.Takeover(term.ledger().epoch(), null, null, beginning)));
    }
    if (!events.isEmpty()) {
      long offset = term.suppressions().publish(records);
      term.reach(Step.SUPPRESSED);
      term.ledger().decide(events.stream().map(event -> event.apply(offset)).toList());
    }
  }
}
