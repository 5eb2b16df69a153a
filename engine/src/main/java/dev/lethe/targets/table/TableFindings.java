package dev.lethe.targets.table;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.PersonKeyMarks;
import dev.lethe.targets.Job;
import dev.lethe.targets.Matches;
import dev.lethe.targets.Search;
import dev.lethe.targets.Tally;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A search of one snapshot, with what the searches of the other tables prove about its keys. */
record TableFindings(Findings found, CoverageCheck reach) implements Search.Found {
  @Override
  public long version() {
    return found.snapshot().version();
  }

  @Override
  public long rows() {
    return found.rows();
  }

  @Override
  public Set<SubjectRef> matched(SubjectMatcher people) {
    return Matches.subjects(found.layout(), found.matches(), people);
  }

  @Override
  public Map<Job, Tally> tally(List<Job> jobs, ActiveHolds holds) {
    return Tally.of(found, jobs, holds);
  }

  @Override
  public CoverageCheck.Assessment assess(CoverageCheck.Knowledge people) {
    return reach.assess(found, people);
  }

  @Override
  public Optional<String> keyProblem(List<CoverageCheck.Knowledge> people) {
    return reach.keyProblem(found, people);
  }

  @Override
  public Optional<String> blindSpot(ActiveHolds holds) {
    return holds.blindSpot(found, reach);
  }

  @Override
  public Optional<String> undeclared() {
    return Optional.of(
            ContractDrift.undeclared(found.layout().scope().contract(), found.snapshot()))
        .filter(columns -> !columns.isEmpty())
        .map(ContractDrift::undeclaredNote);
  }

  @Override
  public Optional<String> changes(Job job) {
    return Matches.changes(found.layout(), found.matches(), job);
  }

  @Override
  public Set<SubjectRef> keptByHolds(Job job, ActiveHolds holds) {
    return Matches.keptByHolds(found.layout(), found.matches(), job, holds);
  }

  @Override
  public Optional<Search.KeyUse> personKeys() {
    return PersonKeyMarks.of(found.snapshot())
        .map(marks -> new Search.KeyUse(marks.store(), marks.columns()));
  }
}
