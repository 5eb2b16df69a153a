package dev.lethe.targets;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Matches;
import dev.lethe.search.Obstacle;
import dev.lethe.subject.SubjectRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a search of one target came to. */
public sealed interface Search {
  /** There is nothing where the target should be. The note says how to mend that. */
  record Missing(String note) implements Search {}

  /** The id of a store of person keys, and the columns that have values under its keys. */
  record KeyUse(String store, List<String> columns) {}

  record Unreadable(Obstacle why) implements Search {}

  /** The target was read, whether or not anyone matched. */
  non-sealed interface Found extends Search {
    /** The version that was read. It grows with each change. */
    long version();

    /** How many rows the target has in all. */
    long rows();

    Matches matches();

    default Map<Job, Tally> tally(List<Job> jobs, ActiveHolds holds) {
      return Tally.of(matches(), jobs, holds);
    }

    /** Whether finding nothing here can be believed. */
    CoverageCheck.Assessment assess(CoverageCheck.Knowledge people);

    /** What would hide someone from a search by digests, if anything. */
    Optional<String> keyProblem(List<CoverageCheck.Knowledge> people);

    /** Why the row of a person under a hold could go unseen, if that is so. */
    Optional<String> blindSpot(ActiveHolds holds);

    /** The columns that the contract does not know. */
    List<String> undeclared();

    /** Those of a job's people who have a row here that a hold keeps. */
    default Set<SubjectRef> keptByHolds(Job job, ActiveHolds holds) {
      return holds.kept(matches(), job);
    }

    /** What the target records of the person keys that it was written with, if any. */
    default Optional<KeyUse> personKeys() {
      return Optional.empty();
    }
  }
}
