package dev.lethe.keeper;

import dev.lethe.change.ChangeStamp;
import dev.lethe.change.ChangeStamp.Tag;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that share a key inside one transaction, as a deferrable key allows. The table shows the
 * newest, and the digest of a change's {@code before} says which one it means.
 */
final class Twins {
  /** A row from before the transaction has no digest, and one from an earlier batch no values. */
  private record Hidden(@Nullable String digest, @Nullable Map<String, @Nullable Object> row) {}

  private final String transaction;
  private final List<Hidden> hidden = new ArrayList<>();
  private @Nullable String shown;

  Twins(String transaction) {
    this.transaction = transaction;
  }

  static @Nullable Twins of(ChangeStamp stored) {
    String transaction = stored.get(Tag.TRANSACTION);
    if (transaction == null) {
      return null;
    }
    Twins twins = new Twins(transaction);
    twins.shown = stored.get(Tag.AFTER);
    for (long i = 0; i < stored.number(Tag.TWINS); i++) {
      twins.hidden.add(new Hidden(null, null));
    }
    return twins;
  }

  boolean areOf(ChangeStamp change) {
    return transaction.equals(change.get(Tag.TRANSACTION));
  }

  /** Whether a change that names its old row has more than one to choose from. */
  boolean areSeveralFor(ChangeStamp change) {
    return areOf(change) && !hidden.isEmpty() && change.get(Tag.BEFORE) != null;
  }

  boolean showsOldRowOf(ChangeStamp change) {
    return Objects.equals(shown, change.get(Tag.BEFORE));
  }

  /** The change's row takes the place of the one that is shown. */
  void hide(Map<String, @Nullable Object> row) {
    hidden.add(new Hidden(shown, row));
  }

  void showNewRowOf(ChangeStamp change) {
    shown = change.get(Tag.AFTER);
  }

  void removeOldRowOf(ChangeStamp change) {
    hidden.remove(
        Stream.concat(
                hidden.stream().filter(row -> Objects.equals(row.digest(), change.get(Tag.BEFORE))),
                hidden.stream().filter(row -> row.digest() == null))
            .findFirst()
            .orElse(hidden.get(0)));
  }

  /** Shows the newest hidden row again. Null if its values are gone. */
  @Nullable Map<String, @Nullable Object> restore() {
    Hidden last = hidden.remove(hidden.size() - 1);
    shown = last.digest();
    return last.row();
  }

  /** Among rows that look the same it does not matter which goes, so they need no digest. */
  ChangeStamp addTo(ChangeStamp stamp, Predicate<Map<String, @Nullable Object>> looksTheSame) {
    boolean alike =
        hidden.stream().allMatch(one -> one.row() != null && looksTheSame.test(one.row()));
    return stamp
        .with(Tag.TRANSACTION, transaction)
        .with(Tag.TWINS, hidden.size())
        .with(Tag.AFTER, alike ? null : shown);
  }
}
