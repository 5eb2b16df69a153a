package dev.lethe.targets.folder;

import com.google.common.collect.Iterables;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Reason;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Matches;
import dev.lethe.search.Obstacle;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RawRecords;
import dev.lethe.targets.Search;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A search of a folder's files. {@code naming} gives a file's name as the evidence may have it. */
record FolderFindings(
    Deployment deployment,
    RawRecords raw,
    List<FileFindings> files,
    Function<Store.Item, String> naming)
    implements Search.Found {
  private static final int MOST_NAMED = 10;

  @Override
  public Matches matches() {
    return new Matches(raw, files.stream().flatMap(file -> file.matches().all().stream()).toList());
  }

  @Override
  public long version() {
    return 0;
  }

  @Override
  public long rows() {
    return files.stream().mapToLong(file -> file.reading.records()).sum();
  }

  @Override
  public CoverageCheck.Assessment assess(CoverageCheck.Knowledge people) {
    CoverageCheck.Assessment assessment = new CoverageCheck.Assessment();
    List<FileFindings> open = files.stream().filter(file -> file.obstacle().isPresent()).toList();
    for (FileFindings file : Iterables.limit(open, MOST_NAMED)) {
      Obstacle why = file.obstacle().orElseThrow();
      assessment.block(why.reason(), naming.apply(file.file) + ": " + why.note());
    }
    CoverageCheck.assessPeople(deployment, people, assessment);
    for (KeyColumn key : raw.scope().keyColumns(people.type())) {
      key.obstacle().ifPresent(why -> assessment.block(Reason.KEY_COLUMN, why));
    }
    if (open.size() > MOST_NAMED) {
      assessment.note("In all, " + open.size() + " files keep the request open.");
    } else if (files.isEmpty()) {
      assessment.note("The folder has no files.");
    }
    return assessment;
  }

  @Override
  public Optional<String> keyProblem(List<CoverageCheck.Knowledge> people) {
    return people.stream()
        .flatMap(known -> assess(known).obstacles().stream())
        .filter(why -> why.reason() != Reason.LINK_SOURCE)
        .map(Obstacle::note)
        .findFirst();
  }

  @Override
  public Optional<String> blindSpot(ActiveHolds holds) {
    return holds.blindSpot(raw.scope());
  }

  // What a file that is not understood has in the place of names may be values.
  @Override
  public List<String> undeclared() {
    return files.stream()
        .filter(file -> file.reading.blindSpot().isEmpty())
        .flatMap(file -> file.reading.undeclared().stream())
        .distinct()
        .sorted()
        .toList();
  }
}
