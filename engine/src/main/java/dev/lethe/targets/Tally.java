package dev.lethe.targets;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.search.Match;
import dev.lethe.search.Matches;
import dev.lethe.subject.KeyJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One job's rows in one table.
 *
 * @param remaining the matching rows that still hold values
 * @param changeable those of them that no hold keeps
 * @param unfindable those of the changeable ones that no search will match once they are erased
 * @param held the matching rows of people under a hold
 */
public record Tally(long matched, long remaining, long changeable, long unfindable, long held) {
  public static final Tally NONE = new Tally(0, 0, 0, 0, 0);

  private static final long BULK_ROWS = 100_000;

  /** Whether a change to so many of a table's rows needs a request's {@code allow_bulk}. */
  public static boolean isBulk(long changing, long rows) {
    return changing > BULK_ROWS && changing > rows / 10;
  }

  /** Counts for all the jobs at once, in time that grows with the matches and not with the jobs. */
  public static Map<Job, Tally> of(Matches matches, List<Job> jobs, ActiveHolds holds) {
    KeyJudge layout = matches.judge();
    Map<SubjectRef, List<Job>> bySubject = new HashMap<>();
    jobs.forEach(
        job ->
            job.subjects()
                .forEach(
                    subject ->
                        bySubject.computeIfAbsent(subject, key -> new ArrayList<>()).add(job)));
    SubjectMatcher everyone = matches.all().isEmpty() ? SubjectMatcher.NOBODY : Job.together(jobs);
    Map<Job, Tally> tallies = new LinkedHashMap<>();
    jobs.forEach(job -> tallies.put(job, NONE));
    Map<Job, Tally> doubting = new HashMap<>(tallies);
    for (Match match : matches.all()) {
      Verdict whole = layout.verdict(match.key(), everyone);
      Verdict carriedOut = holds.allowed(layout, match.key(), everyone);
      Stream.ofNullable(whole)
          .flatMap(verdict -> verdict.subjects().stream())
          .flatMap(subject -> bySubject.getOrDefault(subject, List.of()).stream())
          .distinct()
          .forEach(
              job -> {
                Tally sure = of(match, layout, job, carriedOut, holds);
                tallies.merge(job, sure, Tally::plus);
                doubting.merge(
                    job,
                    match.mayHold().equals(match.holding())
                        ? sure
                        : of(match.doubted(), layout, job, carriedOut, holds),
                    Tally::plus);
              });
    }
    doubting.forEach(
        (job, tally) -> {
          if (job.doubtsStandIns(layout.scope(), tally.held > 0)) {
            tallies.put(job, tally);
          }
        });
    return tallies;
  }

  private static Tally of(
      Match match, KeyJudge layout, Job job, @Nullable Verdict carriedOut, ActiveHolds holds) {
    Verdict own = layout.verdict(match.key(), job);
    if (own == null) {
      return NONE;
    }
    Verdict free = holds.allowed(layout, match.key(), job);
    boolean changeable = free != null && match.needs(free);
    boolean unfindable =
        changeable
            && carriedOut != null
            && Collections.disjoint(carriedOut.stillFound(), own.subjects());
    // Someone else's hold is no obstacle in a row that has nothing left to erase.
    boolean held =
        (free == null || !free.subjects().equals(own.subjects()))
            && ((job.hasIds() ? match.doubted() : match).needs(own)
                || own.subjects().stream().anyMatch(holds::covers));
    long rows = match.rows();
    return new Tally(
        rows,
        match.needs(own) ? rows : 0,
        changeable ? rows : 0,
        unfindable ? rows : 0,
        held ? rows : 0);
  }

  private Tally plus(Tally other) {
    return new Tally(
        matched + other.matched,
        remaining + other.remaining,
        changeable + other.changeable,
        unfindable + other.unfindable,
        held + other.held);
  }

  /** The jobs that would change a row, with what the ledger is told of each before a rewrite. */
  public static Map<Job, Event.Share> shares(Matches matches, List<Job> jobs, ActiveHolds holds) {
    Map<Job, Event.Share> shares = new LinkedHashMap<>();
    of(matches, jobs, holds)
        .forEach(
            (job, tally) -> {
              if (tally.changeable > 0) {
                shares.put(
                    job, new Event.Share(job.state().id(), tally.changeable, tally.unfindable));
              }
            });
    return shares;
  }
}
