package dev.lethe.adopt;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.lethe.contract.Field;
import dev.lethe.profile.Cell;
import dev.lethe.profile.CellKinds;
import dev.lethe.profile.Party;
import dev.lethe.profile.Records;
import dev.lethe.scan.ColumnNames;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.subject.Fact;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.targets.Tally;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a declaration on a table's rows in memory, and sees what it would take that the
 * contracts before it did not. This is what keeps an adoption from a stranger and a product's name.
 */
final class RowChanges {
  private static final Pattern LABEL = Pattern.compile("(.*_)?(name|title)");

  private final Trial after;
  private final Snapshot table;
  private final List<TableScope> scopes;
  private final Set<Spot> found;
  private final CellKinds kinds;
  private final Set<Spot> others = new HashSet<>();
  private long changed;
  private long rows;

  private RowChanges(Trial after, Snapshot table, List<TableScope> scopes, Set<Spot> found) {
    this.after = after;
    this.table = table;
    this.scopes = scopes;
    this.found = found;
    this.kinds = new CellKinds(null, table);
  }

  /** {@code found} is where the proof has seen the people. */
  static RowChanges of(Trial before, Trial after, Snapshot table, Set<Spot> found) {
    RowChanges changes = new RowChanges(after, table, after.scopesAt(table.place()), found);
    UnaryOperator<Map<String, @Nullable Object>> old = before.erasure(table);
    UnaryOperator<Map<String, @Nullable Object>> now = after.erasure(table);
    Map<String, Multimap<Integer, Verdict>> byFile = changes.verdicts();
    for (Split file : table.splits()) {
      Multimap<Integer, Verdict> verdicts = byFile.get(file.identity());
      if (verdicts != null) {
        table.readRows(
            file,
            table.schema().names(),
            KeyFilter.ALL_ROWS,
            (row, number) -> {
              if (verdicts.containsKey(number)) {
                Set<Cell> lost =
                    Sets.difference(
                        changes.cellsOf(old.apply(row)), changes.cellsOf(now.apply(row)));
                changes.judge(row, verdicts.get(number), lost);
              }
            });
      }
    }
    return changes;
  }

  /** By each file's identity, and each row's number. */
  private Map<String, Multimap<Integer, Verdict>> verdicts() {
    Map<String, Multimap<Integer, Verdict>> byFile = new HashMap<>();
    for (TableScope scope : scopes) {
      Findings search = new TableSearch(after.deployment(), scope, after.job(), false).at(table);
      rows = search.rows();
      for (var file : search.matchedRows().entrySet()) {
        Multimap<Integer, Verdict> verdicts =
            byFile.computeIfAbsent(file.getKey().identity(), any -> ArrayListMultimap.create());
        file.getValue()
            .forEach(
                (key, numbers) -> {
                  Verdict verdict = search.layout().verdict(key, after.job());
                  if (verdict != null) {
                    IntStream.of(numbers).forEach(number -> verdicts.put(number, verdict));
                  }
                });
      }
    }
    return byFile;
  }

  private void judge(
      Map<String, @Nullable Object> row, Collection<Verdict> verdicts, Set<Cell> lost) {
    changed += lost.isEmpty() ? 0 : 1;
    List<String> names =
        verdicts.stream()
            .flatMap(verdict -> verdict.subjects().stream())
            .flatMap(person -> after.job().profiles().of(person, Fact.Kind.NAME).stream())
            .map(Fact::value)
            .toList();
    // A mention takes only the person's own values.
    List<Field> cut =
        scopes.stream()
            .flatMap(scope -> scope.mentions(after.type()).stream())
            .filter(field -> verdicts.stream().anyMatch(one -> one.newText().containsKey(field)))
            .toList();
    for (List<Cell> record : Records.in(row, table.schema().root().type())) {
      Set<String> strangers =
          Party.in(record, after.type().name(), kinds::of).stream()
              .filter(party -> party.hasOtherNameThan(names))
              .map(Party::role)
              .collect(toSet());
      record.stream()
          .filter(cell -> lost.contains(cell) && cut.stream().noneMatch(cell::isIn))
          .filter(cell -> !isTheirs(cell, strangers))
          .forEach(cell -> others.add(new Spot(cell.column(), cell.inJson())));
    }
  }

  private boolean isTheirs(Cell cell, Set<String> strangers) {
    Spot spot = new Spot(cell.column(), cell.inJson());
    // The key of an object goes or stays with its value.
    if (cell.name().isEmpty()) {
      return true;
    }
    if (strangers.contains(cell.role(after.type().name())) || !spot.isOwn(after.type())) {
      return false;
    }
    if (spot.isWhole() || found.contains(spot) || kinds.of(cell).isPresent()) {
      return true;
    }
    // A contract's word counts for a record's other values, but things have names too.
    return scopes.stream()
            .anyMatch(scope -> scope.payload().isPresent() && cell.isIn(scope.textColumns().get(0)))
        && !LABEL.matcher(ColumnNames.words(cell.name())).matches();
  }

  private Set<Cell> cellsOf(Map<String, @Nullable Object> row) {
    return Records.in(row, table.schema().root().type()).stream()
        .flatMap(List::stream)
        .collect(toSet());
  }

  long changed() {
    return changed;
  }

  boolean isBulk() {
    return Tally.isBulk(changed, rows);
  }

  /** Where values would go that are somebody else's, or nobody's. */
  Set<Spot> others() {
    return others;
  }
}
