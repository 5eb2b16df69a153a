package dev.lethe.adopt;

import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.Field;
import dev.lethe.profile.Cell;
import dev.lethe.profile.CellKinds;
import dev.lethe.profile.Party;
import dev.lethe.scan.ColumnNames;
import dev.lethe.subject.Fact;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.Tally;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a declaration would take from one table or folder, beyond what the contracts before it did.
 * This is what keeps an adoption from a stranger, another role and a product's name.
 */
final class Losses {
  private static final Pattern LABEL = Pattern.compile("(.*_)?(name|title)");

  private final Trial trial;
  private final List<TableScope> scopes;
  private final CellKinds kinds;
  private final Set<Spot> found;
  private final Set<Spot> others = new HashSet<>();
  private long changed;
  private long rows;
  private @Nullable String obstacle;

  /** {@code found} is where the proof has seen the people, and {@code table} null for files. */
  Losses(Trial trial, List<TableScope> scopes, @Nullable Snapshot table, Set<Spot> found) {
    this.trial = trial;
    this.scopes = scopes;
    this.kinds = new CellKinds(null, table);
    this.found = found;
  }

  static Set<Cell> cells(List<List<Cell>> records) {
    return records.stream().flatMap(List::stream).collect(toSet());
  }

  /** One row that the people are in, as it was. */
  void add(List<List<Cell>> row, Collection<Verdict> verdicts, Set<Cell> lost) {
    changed += lost.isEmpty() ? 0 : 1;
    List<String> names =
        verdicts.stream()
            .flatMap(verdict -> verdict.subjects().stream())
            .flatMap(person -> trial.job().profiles().of(person, Fact.Kind.NAME).stream())
            .map(Fact::value)
            .toList();
    // A mention takes only the person's own values.
    List<Field> cut =
        scopes.stream()
            .flatMap(scope -> scope.mentions(trial.type()).stream())
            .filter(field -> verdicts.stream().anyMatch(one -> one.newText().containsKey(field)))
            .toList();
    for (List<Cell> record : row) {
      Set<String> strangers =
          Party.in(record, trial.type().name(), kinds::of).stream()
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
    if (strangers.contains(spot.role(trial.type())) || !spot.isOwn(trial.type())) {
      return false;
    }
    if (found.contains(spot) || kinds.of(cell).isPresent()) {
      return true;
    }
    // A contract's word counts for the other values of a copy, but things have names too.
    return isInCopy(cell)
        ? !LABEL.matcher(ColumnNames.words(cell.name())).matches()
        : spot.isWhole();
  }

  private boolean isInCopy(Cell cell) {
    return scopes.stream()
        .filter(scope -> scope.copyOf().isPresent())
        .anyMatch(scope -> scope.payload().isEmpty() || cell.isIn(scope.textColumns().get(0)));
  }

  void searched(long count) {
    rows += count;
  }

  void blockedBy(String why) {
    obstacle = why;
  }

  /** Why the eraser would leave a request incomplete here, if it would. */
  Optional<String> obstacle() {
    return Optional.ofNullable(obstacle);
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
