package dev.lethe.targets;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Retention;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.Place;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * One place from which people are erased, opened for one {@link TargetKind.Query}. A method may
 * throw: that stops the work on this target alone, and a {@link Blocked} gives the evidence its
 * reason.
 */
public interface Target {
  /** Its name in the evidence, which no other target has. */
  default String name() {
    return scope().name();
  }

  /** The contract that governs it, and the subject types that reach it. */
  TableScope scope();

  /**
   * Looks for the query's people. The search is made once, and later calls give the same answer.
   */
  Search search();

  /** Begins an erasure from a target that the search could read. */
  Erasure erasure(List<Job> jobs, ActiveHolds holds);

  /** Fences our own sink, and answers false if none writes here. */
  boolean fenceSink();

  /** Looks for the query's people in what is new since the last recheck. Empty if it is missing. */
  Optional<Rechecked> recheck(List<CoverageCheck.Knowledge> known);

  OldData oldData();

  /** Deletes the rows that a window of retention has expired, and measures the target again. */
  Retention deleteExpired(Event.RetentionAsked asked);

  /** Removes the old data of such a deletion, and answers the run's next evidence. */
  Retention purgeExpired(Retention run, Instant deletedAt);

  /** What this target holds that its contract does not reach. */
  List<Outcome.Gap> notCovered();

  /** The steps of one erasure, which are called in this order. */
  interface Erasure {
    /** Makes sure that no write which began before the suppressions can still land. */
    void fence();

    /** Changes the rows, and reports each job whose rows the target refuses to change. */
    void erase(BiConsumer<Job, Obstacle> refused);

    /** Searches afresh. Only this search can make a request applied. */
    void verify();

    /** Lets writers go on, after a failed step too, and answers the newest search that was made. */
    Search.Found finish();
  }

  /** The steps of a purge, which removes what an erasure has left out of a query's sight. */
  interface OldData {
    /**
     * Removes the old files that hold the query's people. Answers the first version, from the
     * verified one on, that has all its files.
     *
     * @throws PeopleReturned if one of the query's people is back
     */
    long removeFiles(long verified);

    /**
     * Why something else, such as a log, may still hold values. Empty once nothing does.
     *
     * @param telling files in which the proof has found someone
     */
    Optional<String> remains(long kept, Instant appliedAt, Set<Place> telling);

    /**
     * Removes old files in which the proof has found someone. Answers as {@link #removeFiles} does.
     *
     * @param files data files and files of the log. One that is live and hides nothing stays
     * @param isInLiveRows whether the current rows have them too. A file that no version names may
     *     then be a running compaction's, and stays
     */
    default long removeFound(Set<Place> files, boolean isInLiveRows, long kept) {
      throw new Blocked(
          Reason.LOG_HOLDS_VALUES,
          "Old files hold the person outside their records. Remove those files.");
    }

    /** Removes the stray files that have come since a purge. */
    void sweep(long kept);
  }

  /** The ledger's record of a recheck, and the rows of each person who is back. */
  record Rechecked(Event.Checked record, Map<SubjectRef, Long> returned) {}
}
