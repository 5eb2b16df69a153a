package dev.lethe.hold;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Holds;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.search.TableSurvey;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.JsonPayloads;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Recognises the rows of people under a legal hold, by any id or link that they carry. */
public final class HeldRows {
  private final RowJudge judge;
  private final List<KeyColumn> columns = new ArrayList<>();
  private final List<FieldPath> paths = new ArrayList<>();
  private final SubjectMatcher held;
  private final List<JsonPayloads> payloads = new ArrayList<>();

  /** Refuses a table in which a held person could go unseen. */
  public HeldRows(
      Deployment deployment, TableScope table, Snapshot snapshot, List<Holds.Hold> holds) {
    HeldSubjects subjects = new HeldSubjects(deployment, holds);
    IdentifierForms terms = new IdentifierForms(deployment);
    this.held = subjects.people();
    List<SubjectType> types = subjects.typesIn(table);
    if (!types.isEmpty()) {
      requireSearchable(deployment, table, snapshot, subjects);
    }
    types.stream()
        .flatMap(type -> table.keyColumns(type).stream())
        .filter(key -> key.obstacle().isEmpty() && snapshot.schema().has(key.field().steps()))
        .forEach(columns::add);
    this.judge = new RowJudge(table, columns, terms);
    columns.forEach(column -> paths.add(column.field().steps().folded()));
    // A deletion by age takes the rows of every contract that shares the table.
    for (TableScope copy :
        subjects.isEmpty() ? List.<TableScope>of() : deployment.copiesSharing(table)) {
      copy.payload()
          .ifPresent(
              records -> {
                requireSearchable(deployment, copy, snapshot, subjects);
                payloads.add(new JsonPayloads(records, terms));
                paths.add(copy.textColumns().get(0).steps().folded());
              });
    }
  }

  private static void requireSearchable(
      Deployment deployment, TableScope table, Snapshot snapshot, HeldSubjects subjects) {
    Findings found = new TableSearch(deployment, table, SubjectMatcher.NOBODY, false).at(snapshot);
    Map<String, Findings> seen =
        new HashMap<>(
            new TableSurvey(deployment, Set.copyOf(subjects.typesIn(table))).allFindings());
    seen.put(table.name(), found);
    subjects
        .blindSpot(found, new CoverageCheck(deployment, seen))
        .ifPresent(
            why -> {
              throw new Refusal(why);
            });
  }

  public List<FieldPath> keyPaths() {
    return paths;
  }

  public Optional<List<@Nullable Object>> keyIfHeld(Map<String, @Nullable Object> row) {
    List<@Nullable Object> key = new ArrayList<>();
    paths.forEach(path -> key.add(path.valueIn(row)));
    boolean isHeld =
        IntStream.range(0, payloads.size())
                .anyMatch(
                    i ->
                        key.get(columns.size() + i) instanceof String json
                            && payloads.get(i).names(json, held))
            || judge.hasKeyOf(key, held);
    return isHeld ? Optional.of(key) : Optional.empty();
  }
}
