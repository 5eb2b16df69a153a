package dev.lethe.targets.table;

import dev.lethe.commit.Fences;
import dev.lethe.commit.TableCommits;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserTerm;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.TableSearch;
import dev.lethe.search.TableSurvey;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Rewrite;
import dev.lethe.table.RewriteFailure;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.targets.Tally;
import dev.lethe.targets.Target;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.slf4j.LoggerFactory;

/** Takes one table through fence, rewrite and verification, for all the jobs that reach it. */
final class TableErasure implements Target.Erasure {
  private static final int ATTEMPTS = 5;

  private final Duration pause;
  private final Fences fences;
  private final TableCommits commits;
  private final TableSurvey survey;
  private final TableScope scope;
  private final List<Job> allJobs;
  private final ActiveHolds holds;
  private final RewritePlans plans;
  private final TableSearch search;
  private final Table table;
  private final TableWriter writer;

  /** The newest search. A rewrite commits directly on its snapshot, or not at all. */
  private Findings found;

  private boolean streamed;
  private boolean paused;

  /** Whether a fence has failed the writes that began before the suppressions. */
  private boolean fenced;

  /** Whether the table has changed since the newest search. */
  private boolean rewritten;

  TableErasure(
      EraserTerm term,
      ContractTables.Shared shared,
      TableScope scope,
      List<Job> jobs,
      ActiveHolds holds) {
    this.pause = term.settings().erasure().pause();
    this.fences = new Fences(term);
    this.commits = shared.commits();
    this.survey = shared.survey().get();
    this.scope = scope;
    this.allJobs = jobs;
    this.holds = holds;
    this.plans = new RewritePlans(shared.numbers(), holds);
    this.search = survey.search(scope);
    this.table = survey.table(scope);
    this.writer = table.writer(term.compute());
    this.found = survey.findings(scope).orElseThrow();
  }

  @Override
  public void fence() {
    // Asked after the suppression is out: a writer that claims the table later will have read it.
    streamed = fences.isStreamed(scope, table.require());
    if (!streamed) {
      // A fence fails other programs' writes, so it is set only with a rewrite, in its very commit.
      found = search.at(table.require());
      return;
    }
    List<Job> jobs = withWork(allJobs);
    if (jobs.isEmpty() || found.snapshot().appendOnly().isPresent()) {
      // Even where nothing matches, a sink may hold a batch that it filtered before the
      // suppression.
      setFence(Duration.ZERO);
    } else {
      planned(plan(jobs, false)).prepare();
      pauseSink(1);
    }
  }

  @Override
  public void erase(BiConsumer<Job, Obstacle> refused) {
    List<Job> jobs = withWork(allJobs);
    Optional<String> appendOnly = found.snapshot().appendOnly();
    if (appendOnly.isPresent()) {
      jobs.forEach(job -> refused.accept(job, new Obstacle(Reason.APPEND_ONLY, appendOnly.get())));
    } else if (!jobs.isEmpty()) {
      erase(jobs, false, refused);
    }
  }

  @Override
  public void verify() {
    if (rewritten) {
      found = search.at(table.require());
    }
  }

  @Override
  public Search.Found finish() {
    try {
      if (paused) {
        fences.fence(table);
      }
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      LoggerFactory.getLogger(TableErasure.class)
          .warn(
              "The sink of {} waits until its pause expires: {}",
              scope.name(),
              Faults.describe(failure));
    }
    return new TableFindings(found, survey.reach());
  }

  private List<Job> withWork(List<Job> jobs) {
    return List.copyOf(Tally.shares(found.judged(), jobs, holds).keySet());
  }

  private void erase(List<Job> jobs, boolean standInsForChecks, BiConsumer<Job, Obstacle> refused) {
    try {
      rewrite(jobs, standInsForChecks);
    } catch (RewriteFailure failure) {
      if (!failure.byConstraint()) {
        throw failure;
      }
      if (!standInsForChecks
          && !found.layout().neverNull(true).equals(found.layout().neverNull(false))) {
        erase(jobs, true, refused);
      } else if (jobs.size() > 1) {
        // One person's row must not keep the others from being erased.
        erase(jobs.subList(0, jobs.size() / 2), false, refused);
        erase(jobs.subList(jobs.size() / 2, jobs.size()), false, refused);
      } else {
        refused.accept(
            jobs.get(0),
            new Obstacle(
                Reason.CONSTRAINT,
                "A constraint of the table refuses both null and a stand-in. Relax it, or use the"
                    + " strategy delete."));
      }
    }
  }

  private void rewrite(List<Job> jobs, boolean standInsForChecks) {
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      try {
        if (streamed && (attempt > 1 || !paused)) {
          pauseSink(attempt);
        } else if (attempt > 1 || rewritten) {
          found = search.at(table.require());
        }
        // The appends that a commit has passed may hold the people too.
        if (!commit(standInsForChecks, jobs) || attempt == ATTEMPTS) {
          return;
        }
      } catch (CommitConflict conflict) {
        LoggerFactory.getLogger(TableErasure.class)
            .debug("Another writer of {} committed first", scope.name());
      }
    }
    throw outrun();
  }

  // The pause doubles with each attempt, in case the rewrite outlasted it.
  private void pauseSink(int attempt) {
    paused = true;
    setFence(pause.multipliedBy(1L << (attempt - 1)));
  }

  private void setFence(Duration wait) {
    try {
      found = search.at(fences.fence(table, wait, Map.of()));
      fenced = true;
    } catch (CommitConflict conflict) {
      throw outrun();
    }
  }

  private static Blocked outrun() {
    return new Blocked(
        Reason.CONFLICT, "Another writer kept committing first. If this lasts, pause that writer.");
  }

  /** Answers whether the commit passed any appends. */
  private boolean commit(boolean standInsForChecks, List<Job> candidates) {
    List<Job> jobs = withWork(candidates);
    if (jobs.isEmpty()) {
      return false;
    }
    Blocked.requireNoOtherReaders(found.snapshot());
    Rewrite rewrite = plan(jobs, standInsForChecks);
    TableWriter.PlannedRewrite planned = planned(rewrite);
    if (!fenced && !planned.canFence()) {
      planned.prepare();
      setFence(Duration.ZERO);
      return commit(standInsForChecks, candidates);
    }
    List<Event.Share> shares = List.copyOf(Tally.shares(found.judged(), jobs, holds).values());
    OptionalLong version =
        commits.commit(
            table,
            new Event.RewriteBegun(
                rewrite.id(), scope.name(), rewrite.version(), shares, 0, planned.method()),
            () -> {
              if (planned.canFence() && (!fenced || paused)) {
                planned.commitWith(fences.withNoPause());
                fenced = true;
                paused = false;
              } else {
                planned.commit();
              }
            });
    rewritten = true;
    jobs.forEach(job -> job.noteRewriteOf(scope));
    return version.orElse(rewrite.version()) > rewrite.version();
  }

  private TableWriter.PlannedRewrite planned(Rewrite rewrite) {
    return writer.plan(found.snapshot(), scope, found.matchedRows(), this::addsNobody, rewrite);
  }

  // Spark reads the newest version, and would change more rows than the ledger was told of.
  private boolean addsNobody(long version) {
    return found
        .matchedRows()
        .keySet()
        .containsAll(search.at(table.require()).matchedRows().keySet());
  }

  private Rewrite plan(List<Job> jobs, boolean standInsForChecks) {
    return plans.of(table.place(), found, jobs, standInsForChecks);
  }
}
