package dev.lethe.recheck;

import com.google.common.base.Suppliers;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.search.TableSurvey;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.Table;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Searches the files that a table has gained since a recheck last found it clean. */
public final class TableRecheck {
  private final Deployment deployment;
  private final String contracts;
  private final LedgerState book;
  private final TargetKind.Query query;
  private final Supplier<TableSurvey> wholeDeployment;

  public TableRecheck(Deployment deployment, LedgerState book, TargetKind.Query query) {
    this.deployment = deployment;
    this.contracts = deployment.digest();
    this.book = book;
    this.query = query;
    this.wholeDeployment = Suppliers.memoize(() -> new TableSurvey(deployment, query.types()));
  }

  public Optional<Target.Rechecked> of(TableScope scope, List<CoverageCheck.Knowledge> known) {
    Table table = Connectors.open(deployment, scope);
    return table.current().map(snapshot -> check(scope, table, snapshot, known));
  }

  private Target.Rechecked check(
      TableScope scope, Table table, Snapshot snapshot, List<CoverageCheck.Knowledge> known) {
    // An earlier recheck counts only while all of this stays the same.
    String basis =
        deployment
            .keys()
            .evidence()
            .hex(
                Json.write(
                    List.of(
                        contracts,
                        deployment.settings().salt().orElse(""),
                        snapshot.tableId(),
                        snapshot.schemaText(),
                        book.holds().changes())));
    Set<String> clean = cleanFiles(scope, table, snapshot, basis);
    Findings found =
        new TableSearch(deployment, scope, query.people(), query.byAge())
            .in(
                snapshot,
                snapshot.splits().stream()
                    .filter(file -> !clean.contains(file.identity()))
                    .toList());
    // A few new files may not prove a salt that the whole deployment does.
    Optional<String> problem =
        new CoverageCheck(deployment, Map.of(scope.name(), found))
            .keyProblem(found, known)
            .flatMap(
                doubt ->
                    wholeDeployment
                        .get()
                        .findings(scope)
                        .flatMap(all -> wholeDeployment.get().reach().keyProblem(all, known)));
    Map<SubjectRef, Long> returned = found.returned(query.people());
    return new Target.Rechecked(
        new Event.Checked(
            scope.name(),
            snapshot.version(),
            stamped(basis, table, snapshot.version()) + "#" + book.erasures().count(),
            returned.values().stream().mapToLong(Long::longValue).sum(),
            problem.orElse(null)),
        returned);
  }

  // A table that is restored from a backup can reach the same version again, with other files.
  private static String stamped(String basis, Table table, long version) {
    return basis
        + table.history().committedAt(version).map(time -> "@" + time.toEpochMilli()).orElse("");
  }

  /** The files that are known to hold none of the suppressed people. */
  private Set<String> cleanFiles(TableScope scope, Table table, Snapshot now, String basis) {
    Event.Checked last = book.lastChecked(scope.name()).orElse(null);
    if (last == null || last.version() == null || last.rowsFound() > 0 || last.problem() != null) {
      return Set.of();
    }
    long checked = last.version();
    try {
      String expected = stamped(basis, table, checked) + "#";
      if (!last.basis().startsWith(expected)) {
        return Set.of();
      }
      List<RequestState> erasedSince =
          book
              .erasures()
              .since(Integer.parseInt(last.basis().substring(expected.length())))
              .stream()
              .filter(
                  erasure ->
                      scope.subjectTypes().stream()
                          .anyMatch(type -> type.name().equals(erasure.subjectType())))
              .flatMap(erasure -> book.find(erasure.requestId()).stream())
              .toList();
      if (!erasedSince.stream().allMatch(state -> hasVerified(state, scope, table, checked))) {
        return Set.of();
      }
      // A file that has been in the table all along was there when those requests were verified.
      // One that a RESTORE has added again was not.
      Set<Place> added =
          erasedSince.isEmpty() ? Set.of() : table.history().addedBetween(checked, now.version());
      List<Split> then =
          checked == now.version()
              ? now.splits()
              : table.history().splitsAt(checked).orElse(List.of());
      return then.stream()
          .filter(file -> !added.contains(file.path()))
          .map(Split::identity)
          .collect(Collectors.toSet());
    } catch (Refusal logHasMovedOn) {
      return Set.of();
    }
  }

  /**
   * Whether a request searched this very table, at a version from the checked one on, and left it
   * clean.
   */
  private boolean hasVerified(RequestState state, TableScope scope, Table table, long checked) {
    Long verified = state.table(scope.name()).map(Outcome::versionAfter).orElse(null);
    // In a table that was restored from a backup, that version is missing, or younger than the
    // request.
    return state.status().isErased()
        && state.request().contractsDigest().equals(contracts)
        && verified != null
        && verified >= checked
        && table
            .history()
            .storedAt(verified)
            .filter(
                stored ->
                    !stored.truncatedTo(ChronoUnit.MILLIS).isAfter(state.appliedAt().orElseThrow()))
            .isPresent();
  }
}
