package dev.lethe.search;

import static java.util.Objects.requireNonNull;

import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.OpenTables;
import dev.lethe.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One search of several tables, side by side. A table that fails stops none of the others. */
public final class TableSurvey {
  private final Map<String, TableSearch> searches = new HashMap<>();
  private final Map<String, Findings> findings = new ConcurrentHashMap<>();
  private final Map<String, Obstacle> failures = new ConcurrentHashMap<>();
  private final OpenTables open;
  private final CoverageCheck reach;

  /** Looks for nobody, and only notes the forms in which the keys are stored. */
  public TableSurvey(Deployment deployment, Set<SubjectType> types) {
    this(deployment, types, SubjectMatcher.NOBODY, false, new OpenTables(deployment), Cluster.NONE);
  }

  /** Searches the tables in scope of these types, and those from which their links are learnt. */
  public TableSurvey(
      Deployment deployment,
      Set<SubjectType> types,
      SubjectMatcher wanted,
      boolean byAge,
      OpenTables open,
      Cluster cluster) {
    this.open = open;
    List<TableScope> tables =
        deployment.tables().stream()
            .filter(
                table ->
                    types.stream().anyMatch(table::isInScopeOf)
                        || deployment.linkSources(table).stream()
                            .anyMatch(key -> types.contains(key.type())))
            .toList();
    tables.forEach(
        table ->
            searches.put(table.name(), new TableSearch(deployment, table, wanted, byAge, cluster)));
    tables.parallelStream()
        .forEach(
            table -> {
              try {
                table(table)
                    .current()
                    .ifPresent(snapshot -> findings.put(table.name(), search(table).at(snapshot)));
              } catch (RuntimeException failure) {
                failures.put(table.name(), Obstacle.unreadable(failure));
              }
            });
    this.reach = new CoverageCheck(deployment, findings);
  }

  public Table table(TableScope table) {
    return open.of(table);
  }

  public TableSearch search(TableScope table) {
    return requireNonNull(searches.get(table.name()));
  }

  /** Empty for a table that is missing or could not be read. */
  public Optional<Findings> findings(TableScope table) {
    return Optional.ofNullable(findings.get(table.name()));
  }

  public Optional<Obstacle> failure(TableScope table) {
    return Optional.ofNullable(failures.get(table.name()));
  }

  public Map<String, Findings> allFindings() {
    return Map.copyOf(findings);
  }

  public CoverageCheck reach() {
    return reach;
  }
}
