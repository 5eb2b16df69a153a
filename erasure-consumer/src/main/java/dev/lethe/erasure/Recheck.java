package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.Commit;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableScan;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.search.Findings;
import dev.lethe.search.Obstacle;
import dev.lethe.search.Reach;
import dev.lethe.search.Survey;
import dev.lethe.search.TableSearch;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Wanted;
import dev.lethe.text.Json;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Looks for suppressed people in what the tables have gained since they were last checked. */
public final class Recheck {
  private static final String RETURNED =
      "Personal values are back in the table, and are being erased again.";

  private final Workshop shop;
  private final Map<RequestState, Map<String, Long>> returned = new LinkedHashMap<>();

  private final Map<String, Reach.Knowledge> knowledge = new HashMap<>();
  private @Nullable Survey wholeEstate;

  public Recheck(Workshop shop) {
    this.shop = shop;
  }

  /** Reopens the requests whose people are back, and answers the record of this run. */
  public Event.Rechecked run(List<String> runIds) {
    List<Event.Checked> tables = new ArrayList<>();
    boolean anyone = !shop.book().suppressedSubjects().isEmpty();
    for (TableScope table : shop.estate().tables()) {
      if (anyone && !table.subjectTypes().isEmpty() && !shop.isHeld(table.name())) {
        check(table).ifPresent(tables::add);
      }
    }
    reopen();
    return new Event.Rechecked(
        runIds, tables, returned.keySet().stream().map(RequestState::id).toList());
  }

  /** Notes the people who are back in a table, and answers in how many rows. */
  public long note(Findings found, Wanted suppressed) {
    TableScope table = found.layout().scope();
    Map<SubjectRef, Long> rows =
        table.hasPersonalFields() || table.contract().erasure() != ErasureStrategy.NOT_APPLICABLE
            ? found.unerased(suppressed)
            : Map.of();
    rows.forEach(
        (subject, count) ->
            shop.book()
                .lastErasure(subject)
                .filter(state -> state.status().isErased())
                .ifPresent(
                    state ->
                        returned
                            .computeIfAbsent(state, key -> new TreeMap<>())
                            .merge(table.name(), count, Long::sum)));
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Makes the noted people's requests incomplete again, so that the next pass erases them. */
  public void reopen() {
    List<Evidence> evidence = new ArrayList<>();
    returned.forEach(
        (state, rowsByTable) -> {
          List<Outcome> tables = new ArrayList<>();
          rowsByTable.forEach(
              (table, rows) ->
                  state
                      .table(table)
                      .ifPresent(
                          old ->
                              tables.add(
                                  old.as(
                                          Status.INCOMPLETE,
                                          Reason.VALUES_RETURNED,
                                          List.of(RETURNED))
                                      .withRemaining(rows))));
          String note =
              "Personal values are back in " + String.join(", ", rowsByTable.keySet()) + ".";
          long rows = rowsByTable.values().stream().mapToLong(Long::longValue).sum();
          evidence.addAll(
              state.news(
                  tables,
                  state
                      .outcome()
                      .as(Status.INCOMPLETE, Reason.VALUES_RETURNED, List.of(note))
                      .withRemaining(rows)));
        });
    shop.journal().decide(evidence);
  }

  private Optional<Event.Checked> check(TableScope scope) {
    try {
      LakeTable table = shop.table(scope);
      return table.latest().map(snapshot -> check(scope, table, snapshot));
    } catch (RuntimeException failure) {
      return Optional.of(
          new Event.Checked(scope.name(), null, "", 0, Obstacle.unreadable(failure).note()));
    }
  }

  private Event.Checked check(TableScope scope, LakeTable table, Snapshot snapshot) {
    Estate estate = shop.estate();
    String basis =
        estate
            .keys()
            .evidence()
            .hex(
                Json.write(
                    List.of(
                        estate.digest(),
                        estate.settings().salt().orElse(""),
                        LakeTable.id(snapshot),
                        snapshot.getSchema().toJson(),
                        shop.book().holds().changes(),
                        shop.book().suppressionsEnd())));
    Set<String> clean = cleanFiles(scope, table, basis);
    Wanted suppressed = shop.suppressedIn(scope);
    Findings found =
        new TableSearch(estate, scope, suppressed, shop.hasLifts())
            .in(
                snapshot,
                TableScan.files(snapshot).stream()
                    .filter(file -> !clean.contains(file.identity()))
                    .toList());
    List<Reach.Knowledge> known =
        scope.subjectTypes().stream()
            .map(
                type ->
                    knowledge.computeIfAbsent(
                        type.name(),
                        name -> shop.knownByDigests(type, shop.book().suppressedSubjects())))
            .toList();
    // A few new files may not prove a salt that the whole estate does.
    Optional<String> problem =
        new Reach(estate, Map.of(scope.name(), found))
            .keyProblem(found, known)
            .flatMap(
                doubt ->
                    wholeEstate()
                        .findings(scope)
                        .flatMap(all -> wholeEstate().reach().keyProblem(all, known)));
    return new Event.Checked(
        scope.name(),
        snapshot.getVersion(),
        stamped(basis, table, snapshot.getVersion()),
        note(found, suppressed),
        problem.orElse(null));
  }

  // A table that is restored from a backup can reach the same version again, with other files.
  private static String stamped(String basis, LakeTable table, long version) {
    return basis
        + Commit.read(table, version).map(commit -> "@" + commit.time().toEpochMilli()).orElse("");
  }

  private Survey wholeEstate() {
    if (wholeEstate == null) {
      wholeEstate =
          new Survey(
              shop.estate(),
              Set.copyOf(shop.estate().settings().subjects().values()),
              Wanted.NOBODY,
              false);
    }
    return wholeEstate;
  }

  // A RESTORE brings a file back as it was, so clean means clean for the very same people.
  private Set<String> cleanFiles(TableScope scope, LakeTable table, String basis) {
    try {
      return shop.book()
          .lastChecked(scope.name())
          .filter(
              last ->
                  last.version() != null
                      && last.basis().equals(stamped(basis, table, requireNonNull(last.version())))
                      && last.rowsFound() == 0
                      && last.problem() == null)
          .map(Event.Checked::version)
          .map(
              version ->
                  TableScan.files(table.at(version)).stream()
                      .map(TableScan.DataFile::identity)
                      .collect(toSet()))
          .orElse(Set.of());
    } catch (KernelException | Refusal logHasMovedOn) {
      return Set.of();
    }
  }
}
