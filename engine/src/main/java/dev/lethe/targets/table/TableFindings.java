package dev.lethe.targets.table;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.Matches;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.PersonKeyMarks;
import dev.lethe.targets.Search;
import java.util.List;
import java.util.Optional;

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
  public Matches matches() {
    return found.judged();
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
  public List<String> undeclared() {
    return ContractDrift.undeclared(found.layout().scope().contract(), found.snapshot());
  }

  @Override
  public Optional<Search.KeyUse> personKeys() {
    return PersonKeyMarks.of(found.snapshot())
        .map(marks -> new Search.KeyUse(marks.store(), marks.columns()));
  }
}
