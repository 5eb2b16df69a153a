package dev.lethe.purge;

import com.google.common.collect.Comparators;
import dev.lethe.commit.Fences;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserTerm;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.LogRepair;
import dev.lethe.table.PurgeMarks;
import dev.lethe.table.Table;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Cleans a table's log of rows that are gone: in place where it can, and otherwise by a cut. */
public final class LogPurge {
  private static final String WHY =
      "The old files are gone, but the log may hold values as statistics, predicates or partition"
          + " names. ";

  private final EraserTerm term;
  private final TableScope scope;
  private final Table table;
  private final LogRepair log;
  private final Settings.Purge settings;

  public LogPurge(EraserTerm term, TableScope scope) {
    this.term = term;
    this.scope = scope;
    this.table = Connectors.open(term.deployment(), scope);
    Blocked.requireNoOtherReaders(table.require());
    this.log = table.writer(term.compute()).log(scope);
    this.settings = term.settings().purge();
  }

  /**
   * For retention and remasking. Answers why the log, or a versioned bucket, may still hold values
   * from this version or before it, and until when.
   */
  public Optional<String> obstacle(long version, Instant changedAt) {
    return obstacle(people(version), true, version, changedAt, Set.of());
  }

  /**
   * The same for an erasure, which leaves the log of a table that never had its people.
   *
   * @param telling files in which the proof has found them
   */
  public Optional<String> obstacleToErasure(long kept, Instant appliedAt, Set<Place> telling) {
    PurgedPeople people = people(kept);
    // Not up to the mark: each later purge moves it on, and the wait for a bucket would never end.
    boolean had = people.wereInTable() || PurgeMarks.keptFrom(table.require()) >= kept;
    return obstacle(people, had, kept, appliedAt, telling);
  }

  /** Cleans what has come since a purge, such as the checkpoint of a writer that was stalled. */
  public void sweep() {
    long marked = PurgeMarks.keptFrom(table.require());
    if (marked >= 0 && settings.repairLog()) {
      LogJudge judge = plan(people(-1)).judge(true);
      term.ledger().confirm();
      log.clean(new LogRepair.Cleaning(marked, Instant.EPOCH, judge, Set.of(), Set.of()));
    }
  }

  private PurgedPeople people(long version) {
    return new PurgedPeople(
        term.deployment(), term.book(), scope, version, new ErasedPeople(term).suppressed());
  }

  private LogPlan plan(PurgedPeople people) {
    return new LogPlan(term.deployment(), term.book(), scope, log, people);
  }

  private Optional<String> obstacle(
      PurgedPeople people, boolean had, long version, Instant changedAt, Set<Place> telling) {
    LogPlan plan = plan(people);
    return plan.cleaning(had, version, changedAt, telling, Set.of())
        .flatMap(cleaning -> clean(cleaning, plan.judge(had)))
        .or(() -> log.keptByStorage(version, changedAt));
  }

  private Optional<String> clean(LogRepair.Cleaning cleaning, LogJudge judge) {
    List<String> held =
        judge.hasHolds()
            ? log.predicatesUpTo(cleaning.version()).stream().filter(judge::isHeld).toList()
            : List.of();
    if (held.stream().anyMatch(judge::isNamedIn)) {
      return Optional.of(WHY + "A predicate also names someone under a legal hold, so it stays.");
    }
    if (!settings.repairLog()) {
      return log.inspect(cleaning)
          .map(
              left ->
                  WHY
                      + log.expiry(left.version(), cleaning.changedAt())
                      + " Set purge.repair_log to clean the log sooner.");
    }
    requireNoHold();
    return log.clean(cleaning).flatMap(left -> cut(cleaning, left, judge)).map(next -> WHY + next);
  }

  // A cut frees the names of commits. A writer that stalled could take one again, and no reader
  // would ever see its rows.
  private Optional<String> cut(
      LogRepair.Cleaning cleaning, LogRepair.Remains found, LogJudge judge) {
    Duration wait = Comparators.max(log.longestWrite(), settings.repairWait());
    LogRepair.Remains left = found;
    if (log.checkpointAfter(left.version()).isEmpty()) {
      if (term.now().isBefore(left.carriedUntil())) {
        return Optional.of(waitsUntil(left.carriedUntil().plus(wait)));
      }
      log.writeCheckpointAfter(
          left.version(), beside -> new Fences(term).fence(table, Duration.ZERO, beside));
      left = log.inspect(cleaning).orElse(left);
    }
    LogRepair.Checkpoint checkpoint = log.checkpointAfter(left.version()).orElse(null);
    if (checkpoint == null) {
      return Optional.of("Its newest checkpoint has some of them too, so it needs a later one.");
    }
    Instant cutAt = checkpoint.written().plus(wait);
    if (term.now().isBefore(cutAt)) {
      return Optional.of(waitsUntil(cutAt));
    }
    if (judge.hasHolds()
        && log.predicatesUpTo(checkpoint.version() - 1).stream().anyMatch(judge::isHeld)) {
      return Optional.of("A predicate names someone under a legal hold, so the log is not cut.");
    }
    requireNoHold();
    log.cutBelow(checkpoint);
    return log.inspect(cleaning).map(more -> "It has been cut once, and needs another cut.");
  }

  private static String waitsUntil(Instant cutAt) {
    return "It cannot be cleaned in place, so it is cut after "
        + cutAt.truncatedTo(ChronoUnit.SECONDS)
        + ", when no earlier write can still commit. That wait is the longer of the table's"
        + " delta.deletedFileRetentionDuration and purge.repair_wait.";
  }

  private void requireNoHold() {
    term.ledger().confirm();
    if (new ErasedPeople(term).isTableHeld(scope.name())) {
      throw new Blocked(
          Reason.LEGAL_HOLD, "The table is under a legal hold, so its log is left as it is.");
    }
  }
}
