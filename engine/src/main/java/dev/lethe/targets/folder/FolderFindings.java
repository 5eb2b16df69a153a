package dev.lethe.targets.folder;

import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Reason;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Match;
import dev.lethe.search.Obstacle;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.table.ContractDrift;
import dev.lethe.targets.Job;
import dev.lethe.targets.Matches;
import dev.lethe.targets.Search;
import dev.lethe.targets.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A search of a folder's files. {@code naming} gives a file's name as the evidence may have it. */
record FolderFindings(
    Deployment deployment,
    RawRecords raw,
    List<FileFindings> files,
    Function<Store.Item, String> naming)
    implements Search.Found {
  private static final int MOST_NAMED = 10;

  List<Match> matches() {
    return files.stream().flatMap(file -> file.matches().stream()).toList();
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
  public Set<SubjectRef> matched(SubjectMatcher people) {
    return Matches.subjects(raw, matches(), people);
  }

  @Override
  public Map<Job, Tally> tally(List<Job> jobs, ActiveHolds holds) {
    return Tally.of(raw, matches(), jobs, holds);
  }

  @Override
  public CoverageCheck.Assessment assess(CoverageCheck.Knowledge people) {
    List<Obstacle> all =
        files.stream()
            .flatMap(
                file ->
                    file
                        .obstacle()
                        .map(
                            why ->
                                new Obstacle(
                                    why.reason(), naming.apply(file.file) + ": " + why.note()))
                        .stream())
            .toList();
    List<Obstacle> obstacles = new ArrayList<>(all.subList(0, Math.min(all.size(), MOST_NAMED)));
    obstacles.addAll(CoverageCheck.ofPeople(deployment, people));
    raw.scope()
        .keyColumns(people.type())
        .forEach(
            key ->
                key.obstacle()
                    .ifPresent(why -> obstacles.add(new Obstacle(Reason.KEY_COLUMN, why))));
    return new CoverageCheck.Assessment(
        obstacles,
        all.size() > MOST_NAMED
            ? List.of("In all, " + all.size() + " files keep the request open.")
            : files.isEmpty() ? List.of("The folder has no files.") : List.of());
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

  @Override
  public Optional<String> undeclared() {
    // What a file that is not understood has in the place of names may be values.
    return Optional.of(
            files.stream()
                .filter(file -> file.reading.blindSpot().isEmpty())
                .flatMap(file -> file.reading.undeclared().stream())
                .distinct()
                .sorted()
                .toList())
        .filter(names -> !names.isEmpty())
        .map(ContractDrift::undeclaredNote);
  }

  @Override
  public Optional<String> changes(Job job) {
    return Matches.changes(raw, matches(), job);
  }

  @Override
  public Set<SubjectRef> keptByHolds(Job job, ActiveHolds holds) {
    return Matches.keptByHolds(raw, matches(), job, holds);
  }
}
