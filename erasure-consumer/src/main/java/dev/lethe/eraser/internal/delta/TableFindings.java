package dev.lethe.eraser.internal.delta;

import dev.lethe.eraser.internal.targets.Job;
import dev.lethe.eraser.internal.targets.Matches;
import dev.lethe.eraser.internal.targets.Protection;
import dev.lethe.eraser.internal.targets.Search;
import dev.lethe.eraser.internal.targets.Tally;
import dev.lethe.lake.internal.ContractDrift;
import dev.lethe.lake.internal.PersonKeyMarks;
import dev.lethe.search.Findings;
import dev.lethe.search.Reach;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Wanted;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A search of one snapshot, with what the searches of the other tables prove about its keys. */
record TableFindings(Findings found, Reach reach) implements Search.Found {
  @Override
  public long version() {
    return found.snapshot().getVersion();
  }

  @Override
  public long rows() {
    return found.rows();
  }

  @Override
  public Set<SubjectRef> matched(Wanted people) {
    return Matches.subjects(found.layout(), found.matches(), people);
  }

  @Override
  public Map<Job, Tally> tally(List<Job> jobs, Protection holds) {
    return Tally.of(found, jobs, holds);
  }

  @Override
  public Reach.Assessment assess(Reach.Knowledge people) {
    return reach.assess(found, people);
  }

  @Override
  public Optional<String> keyProblem(List<Reach.Knowledge> people) {
    return reach.keyProblem(found, people);
  }

  @Override
  public Optional<String> blindSpot(Protection holds) {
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
  public Set<SubjectRef> keptByHolds(Job job, Protection holds) {
    return Matches.keptByHolds(found.layout(), found.matches(), job, holds);
  }

  @Override
  public Optional<Search.KeyUse> personKeys() {
    return PersonKeyMarks.of(found.snapshot())
        .map(marks -> new Search.KeyUse(marks.store(), marks.columns()));
  }
}
