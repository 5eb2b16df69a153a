package dev.lethe.search;

import static java.util.Objects.requireNonNull;

import dev.lethe.subject.Deployment;
import dev.lethe.subject.HashOnly;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the same people in successive snapshots of one table. A data file never changes, so
 * each is read once: the query after a rewrite costs only the files that it wrote.
 */
public final class TableSearch {
  private record Definition(String schema, Map<String, String> constraints) {}

  private final Deployment deployment;
  private final TableScope scope;
  private final IdentifierForms terms;
  private final SubjectMatcher wanted;
  private final boolean byAge;
  private final Cluster cluster;
  private final Map<String, Findings.OfFile> byFile = new ConcurrentHashMap<>();
  private @Nullable Definition definition;

  /** With {@code byAge}, {@code wanted} is told when each row was written. */
  public TableSearch(
      Deployment deployment, TableScope scope, SubjectMatcher wanted, boolean byAge) {
    this(deployment, scope, wanted, byAge, Cluster.NONE);
  }

  TableSearch(
      Deployment deployment,
      TableScope scope,
      SubjectMatcher wanted,
      boolean byAge,
      Cluster cluster) {
    this.cluster = cluster;
    this.deployment = deployment;
    this.scope = scope;
    this.terms = new IdentifierForms(deployment);
    this.wanted = wanted;
    this.byAge = byAge;
  }

  public Findings at(Snapshot snapshot) {
    return in(snapshot, snapshot.splits());
  }

  /** Searches only these files of a snapshot. */
  public Findings in(Snapshot snapshot, List<? extends Split> files) {
    Definition now = new Definition(snapshot.schemaText(), snapshot.constraints());
    if (!now.equals(definition)) {
      byFile.clear();
      definition = now;
    }
    TableLayout layout = new TableLayout(scope, terms, snapshot, byAge);
    List<KeyColumn> linkSources = deployment.linkSources(scope);
    // People who are known by digests or hashes alone, or are in a copy, are found with a key,
    // which stays here.
    wanted
        .listed()
        .filter(owners -> scope.copyOf().isEmpty() && !owners.containsKey(HashOnly.MARK))
        .ifPresent(
            owners ->
                byFile.putAll(
                    cluster.run(
                        snapshot,
                        unread(files),
                        () ->
                            new SearchTask(
                                scope.recipe(),
                                linkSources,
                                terms.keyless(),
                                owners,
                                wanted.profiles().recipe(),
                                byAge))));
    FileSearch search = new FileSearch(linkSources, snapshot, layout, terms, wanted);
    unread(files).parallelStream()
        .forEach(file -> byFile.put(file.identity(), search.search(file).ofFile()));
    Findings findings = new Findings(snapshot, layout);
    files.forEach(file -> findings.add(file, requireNonNull(byFile.get(file.identity()))));
    return findings;
  }

  /** Passes on each whole row that goes by the people's ids or links, and whose it is. */
  public void forEachOwnRow(
      Snapshot snapshot,
      List<Split> files,
      BiConsumer<Map<String, @Nullable Object>, Set<SubjectRef>> action) {
    TableLayout layout = new TableLayout(scope, terms, snapshot, false);
    FileSearch search = new FileSearch(List.of(), snapshot, layout, terms, wanted);
    files.parallelStream()
        .forEach(
            file ->
                search.readOwnRows(
                    file, (row, number) -> action.accept(row, layout.owners(row, wanted))));
  }

  private List<Split> unread(List<? extends Split> files) {
    return files.stream()
        .filter(file -> !byFile.containsKey(file.identity()))
        .map(Split.class::cast)
        .toList();
  }
}
