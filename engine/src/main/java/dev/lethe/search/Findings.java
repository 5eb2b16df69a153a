package dev.lethe.search;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a search saw in one snapshot of a table, or in some of its files. */
public final class Findings {
  private final Snapshot snapshot;
  private final TableLayout layout;
  private final List<Match> matches = new ArrayList<>();
  private final Map<String, ColumnForms> forms = new HashMap<>();

  /** The subject types for which some row has a link and no id. */
  final Set<String> typesWithoutId = new HashSet<>();

  long rows;

  /** In one file, the numbers of the rows that have each matching key. */
  final Map<List<@Nullable Object>, int[]> rowNumbers = new HashMap<>();

  private final Map<Split, Map<List<@Nullable Object>, int[]>> matchedRows = new LinkedHashMap<>();

  Findings(Snapshot snapshot, TableLayout layout) {
    this.snapshot = snapshot;
    this.layout = layout;
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public TableLayout layout() {
    return layout;
  }

  public List<Match> matches() {
    return matches;
  }

  public long rows() {
    return rows;
  }

  public Matches judged() {
    return new Matches(layout, matches);
  }

  public Map<SubjectRef, Long> unerased(SubjectMatcher wanted) {
    return judged().unerased(wanted);
  }

  ColumnForms forms(KeyColumn column) {
    return forms.computeIfAbsent(
        column.type().name() + "/" + column.kind() + "/" + column.field().path(),
        name -> new ColumnForms());
  }

  /** For each file with matches, the numbers of the rows that have each key. */
  public Map<Split, Map<List<@Nullable Object>, int[]>> matchedRows() {
    return matchedRows;
  }

  /**
   * What was seen in one file, apart from the snapshot, so that it can come from another process.
   */
  record OfFile(
      long rows,
      List<Match> matches,
      Map<List<@Nullable Object>, int[]> rowNumbers,
      Map<String, ColumnForms> forms,
      Set<String> typesWithoutId) {
    @Override
    public String toString() {
      return "OfFile[" + rows + " rows]";
    }
  }

  OfFile ofFile() {
    return new OfFile(rows, matches, rowNumbers, forms, typesWithoutId);
  }

  void add(Split file, OfFile part) {
    if (!part.matches.isEmpty()) {
      matchedRows.put(file, part.rowNumbers);
    }
    rows += part.rows;
    matches.addAll(part.matches);
    typesWithoutId.addAll(part.typesWithoutId);
    part.forms.forEach(
        (name, seen) -> forms.computeIfAbsent(name, key -> new ColumnForms()).add(seen));
  }

  /** For each of these people who is back in the table, in how many rows. */
  public Map<SubjectRef, Long> returned(SubjectMatcher people) {
    TableScope table = layout.scope();
    return table.hasPersonalFields() || table.contract().erasure() != ErasureStrategy.NOT_APPLICABLE
        ? unerased(people)
        : Map.of();
  }
}
