package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.erasure.internal.Protection;
import dev.lethe.fault.Faults;
import dev.lethe.journal.Journal;
import dev.lethe.keys.Hmac;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.LakeTable;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.rewrite.ColumnRewrite;
import dev.lethe.rewrite.DirectRewrite;
import dev.lethe.rewrite.Rewrite;
import dev.lethe.rewrite.RewriteFailure;
import dev.lethe.search.Findings;
import dev.lethe.search.Match;
import dev.lethe.search.Obstacle;
import dev.lethe.search.TableLayout;
import dev.lethe.search.TableSearch;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.subject.Wanted;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Takes one table through fence, rewrite and verification, for all the jobs that reach it. */
final class TableErasure {
  private static final int ATTEMPTS = 5;

  private final Workshop shop;
  private final Protection holds;
  private final TableScope scope;
  private final TableSearch search;
  private final LakeTable table;
  private boolean streamed;
  private final Map<Job, Obstacle> failures = new HashMap<>();
  private Findings found;
  private boolean paused;

  /** The last query, and why some jobs' rows could not be changed. */
  record Result(Findings verified, Map<Job, Obstacle> failures) {}

  TableErasure(Workshop shop, Protection holds, TableSearch search, Findings found) {
    this.holds = holds;
    this.shop = shop;
    this.scope = found.layout().scope();
    this.search = search;
    this.table = shop.table(scope);
    this.found = found;
  }

  Result run(List<Job> jobs) {
    try {
      // Asked after the suppression is out: a writer that claims the table later will have read it.
      streamed = shop.isStreamed(scope, table.require());
      // Even where nothing matches: a sink may hold a batch that it filtered before the
      // suppression.
      if (streamed && withWork(jobs).isEmpty()) {
        found = search.at(shop.fences().fence(table));
        shop.reached(Workshop.Step.FENCED);
      } else if (!streamed) {
        found = search.at(table.require());
      }
      erase(withWork(jobs), false);
      shop.reached(Workshop.Step.VERIFIED);
    } catch (RuntimeException failure) {
      Journal.rethrowIfGeneral(failure);
      jobs.forEach(job -> failures.putIfAbsent(job, obstacle(failure)));
    }
    if (paused) {
      liftPause();
    }
    return new Result(found, failures);
  }

  private List<Job> withWork(List<Job> jobs) {
    Map<Job, Tally> tallies = Tally.of(found, jobs, holds);
    return jobs.stream()
        .filter(job -> tallies.getOrDefault(job, Tally.NONE).changeable() > 0)
        .toList();
  }

  private void erase(List<Job> jobs, boolean standInsForChecks) {
    if (jobs.isEmpty()) {
      return;
    }
    if ("true".equalsIgnoreCase(found.snapshot().getTableProperties().get("delta.appendOnly"))) {
      Obstacle appendOnly =
          new Obstacle(
              Reason.APPEND_ONLY,
              "The table forbids changes to its rows. Set delta.appendOnly to false.");
      jobs.forEach(job -> failures.put(job, appendOnly));
      return;
    }
    try {
      rewrite(jobs, standInsForChecks);
    } catch (RewriteFailure failure) {
      if (!failure.byConstraint()) {
        throw failure;
      }
      if (!standInsForChecks
          && !found.layout().neverNull(true).equals(found.layout().neverNull(false))) {
        erase(jobs, true);
      } else if (jobs.size() > 1) {
        // One person's row must not keep the others from being erased.
        erase(jobs.subList(0, jobs.size() / 2), false);
        erase(jobs.subList(jobs.size() / 2, jobs.size()), false);
      } else {
        failures.put(
            jobs.get(0),
            new Obstacle(
                Reason.CONSTRAINT,
                "A constraint of the table refuses both null and a stand-in. Relax it, or use the"
                    + " strategy delete."));
      }
    }
  }

  private void rewrite(List<Job> jobs, boolean standInsForChecks) {
    if (!isByColumn() && !isDirect()) {
      shop.rewriter().prepare();
    }
    Duration pause = shop.estate().settings().erasure().pause();
    for (int attempt = 1; ; attempt++) {
      paused = streamed;
      // The pause doubles, in case it was the rewrite that outlasted it.
      found =
          search.at(
              shop.fences()
                  .fence(
                      table,
                      streamed ? pause.multipliedBy(1L << (attempt - 1)) : Duration.ZERO,
                      Map.of()));
      shop.reached(Workshop.Step.FENCED);
      try {
        commit(standInsForChecks, withWork(jobs));
        found = search.at(table.require());
        return;
      } catch (CommitConflict conflict) {
        if (attempt == ATTEMPTS) {
          throw conflict;
        }
      }
    }
  }

  private void commit(boolean standInsForChecks, List<Job> jobs) {
    if (jobs.isEmpty()) {
      return;
    }
    Rewrite rewrite = plan(jobs, standInsForChecks);
    List<Event.Share> shares = new ArrayList<>();
    Tally.of(found, jobs, holds)
        .forEach(
            (job, tally) ->
                shares.add(
                    new Event.Share(job.state().id(), tally.changeable(), tally.unfindable())));
    Event.RewriteBegun begun =
        new Event.RewriteBegun(rewrite.id(), scope.name(), rewrite.version(), shares, 0);
    new Rewrites(shop)
        .commit(
            table,
            begun,
            () -> {
              if (isByColumn()) {
                ColumnRewrite.commit(
                    table, found.snapshot(), scope, found.flatMatches().orElseThrow(), rewrite);
              } else if (isDirect()) {
                DirectRewrite.commit(
                    table, found.snapshot(), scope, found.filesWithMatches(), rewrite);
              } else {
                shop.rewriter().erase(rewrite);
              }
            });
  }

  private boolean isByColumn() {
    return found.flatMatches().isPresent()
        && scope.contract().erasure() != ErasureStrategy.DELETE
        && DirectRewrite.suits(found.snapshot());
  }

  private boolean isDirect() {
    return found.matchesLieInOurFiles(DirectRewrite.MOST_ROWS)
        && DirectRewrite.suits(found.snapshot());
  }

  private Rewrite plan(List<Job> jobs, boolean standInsForChecks) {
    TableLayout layout = found.layout();
    Wanted wanted = Job.together(jobs);
    Map<List<@Nullable Object>, Rewrite.Rows> rows = new LinkedHashMap<>();
    for (Match match : found.matches()) {
      Verdict verdict = holds.allowed(layout, match.key(), wanted);
      if (verdict != null && match.needs(verdict)) {
        rows.put(match.key(), new Rewrite.Rows(match.key(), verdict));
      }
    }
    Map<SubjectRef, Job> first = new HashMap<>();
    jobs.forEach(job -> job.subjects().forEach(subject -> first.putIfAbsent(subject, job)));
    return new Rewrite(
        Hmac.randomHex(),
        table.folder(),
        found.snapshot().getVersion() + 1,
        scope.contract(),
        layout.keyPaths(),
        List.copyOf(rows.values()),
        layout.neverNull(standInsForChecks),
        subject -> requireNonNull(first.get(subject)).standIn(subject));
  }

  private void liftPause() {
    try {
      shop.fences().fence(table);
    } catch (RuntimeException failure) {
      Journal.rethrowIfGeneral(failure);
      LoggerFactory.getLogger(TableErasure.class)
          .warn(
              "The sink of {} waits until its pause expires: {}",
              scope.name(),
              Faults.describe(failure));
    }
  }

  private static Obstacle obstacle(RuntimeException failure) {
    return failure instanceof CommitConflict
        ? new Obstacle(
            Reason.CONFLICT,
            "Another writer kept committing first. If this lasts, pause that writer.")
        : new Obstacle(
            Reason.REWRITE_FAILED,
            "The table could not be fenced, rewritten or verified: " + Faults.describe(failure));
  }
}
