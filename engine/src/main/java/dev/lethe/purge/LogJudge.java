package dev.lethe.purge;

import dev.lethe.contract.ErasureStrategy;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.table.LogRepair;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Tells a connector which texts of one table's log are erased people's, and which are held. */
final class LogJudge implements LogRepair.Judge {
  private final PurgedPeople people;
  private final BiPredicate<@Nullable String, String> values;
  private final KeyedPredicates erased;
  private final KeyedPredicates held;
  private final boolean hasHolds;

  /** In a table that {@code had} the people, an id that stays in the rows may stay in the log. */
  LogJudge(Deployment deployment, Holds holds, TableScope scope, PurgedPeople people, boolean had) {
    List<Event.HoldPlaced> onPeople = HeldPeople.onSubjects(holds.active());
    this.people = people;
    List<KeyColumn> keys =
        scope.keyColumns().stream().filter(key -> !had || isErased(scope, key)).toList();
    this.values = people.values(keys);
    this.erased = new KeyedPredicates(deployment, keys, people.matcher());
    this.hasHolds = !onPeople.isEmpty();
    this.held =
        new KeyedPredicates(
            deployment, scope.keyColumns(), new HeldPeople(deployment.keys(), onPeople));
  }

  private static boolean isErased(TableScope scope, KeyColumn key) {
    return (key.isId() && key.type().unlink())
        || scope.contract().erasure() == ErasureStrategy.DELETE
        || scope.erasableBy(key.type()).stream().anyMatch(field -> field.contains(key.field()));
  }

  boolean hasHolds() {
    return hasHolds;
  }

  @Override
  public boolean isValue(@Nullable String column, String value) {
    return values.test(column, value);
  }

  @Override
  public boolean isNamedIn(String text) {
    return erased.namesSomeone(text) || people.occurIn(text);
  }

  @Override
  public boolean isHeld(String predicate) {
    return hasHolds && held.namesSomeone(predicate);
  }
}
