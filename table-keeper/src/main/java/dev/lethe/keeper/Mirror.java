package dev.lethe.keeper;

import static java.util.Objects.requireNonNull;

import dev.lethe.change.internal.ChangeColumns;
import dev.lethe.change.internal.SourcePosition;
import dev.lethe.lake.TableScan;
import dev.lethe.personkeys.internal.PersonColumns;
import dev.lethe.rewrite.internal.KeyedRows;
import dev.lethe.rewrite.internal.RowEdits;
import dev.lethe.sink.Change;
import dev.lethe.sink.Suppressor;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one batch of change data does to a keyed table. The source's log says which change is newer.
 */
final class Mirror {
  /** A key as the batch has left it so far. With no row, the position is that of its deletion. */
  private static final class Slot {
    private List<KeyedRows.Found> stored = List.of();
    private @Nullable Map<String, @Nullable Object> row;
    private @Nullable SourcePosition position;
    private boolean changed;
  }

  private final KeyedRows rows;
  private final Snapshot on;
  private final Deletions deletions;
  private final Suppressor suppressor;
  private final PersonColumns personColumns;
  private final Map<List<@Nullable Object>, Slot> slots = new LinkedHashMap<>();
  private final RowEdits edits = new RowEdits();
  private int stale;

  Mirror(
      KeyedRows rows,
      Snapshot on,
      Deletions deletions,
      Suppressor suppressor,
      PersonColumns personColumns) {
    this.personColumns = personColumns;
    this.rows = rows;
    this.on = on;
    this.deletions = deletions;
    this.suppressor = suppressor;
  }

  RowEdits edits(List<Change> changes) {
    load(changes);
    inLogOrder(changes).forEach(this::apply);
    slots.forEach(
        (key, slot) -> {
          if (slot.changed) {
            edits.replace(slot.stored, slot.row);
            if (slot.row == null && slot.position != null) {
              deletions.add(key, slot.position);
            }
          }
        });
    return edits;
  }

  /** How many changes were left out, because the table had newer ones. */
  int stale() {
    return stale;
  }

  /**
   * Each key's changes arrive in order, but a change of key ties together two that may be on
   * different partitions.
   */
  private List<Change> inLogOrder(List<Change> changes) {
    if (changes.stream().noneMatch(change -> movedTo(change).isPresent())) {
      return changes;
    }
    List<Map.Entry<String, Change>> placed = new ArrayList<>();
    Map<List<@Nullable Object>, String> reached = new HashMap<>();
    String floor = "";
    for (Change change : changes) {
      SourcePosition position = positionOf(change.row());
      String own = position == null ? "" : position.epoch() + position.change();
      // Nothing overtakes a snapshot, or an earlier change of its own key.
      String place = reached.merge(rows.keyOf(change.row()), later(floor, own), Mirror::later);
      floor = position != null && position.kind() == SourcePosition.Kind.SNAPSHOT ? place : floor;
      placed.add(Map.entry(place, change));
    }
    return placed.stream().sorted(Map.Entry.comparingByKey()).map(Map.Entry::getValue).toList();
  }

  private static String later(String place, String other) {
    return place.compareTo(other) < 0 ? other : place;
  }

  private void load(List<Change> changes) {
    for (Change change : changes) {
      Stream.concat(Stream.of(change.row()), movedTo(change).stream())
          .map(rows::keyOf)
          .filter(key -> !key.contains(null))
          .forEach(key -> slots.computeIfAbsent(key, same -> new Slot()));
    }
    boolean needsValues =
        changes.stream()
            .anyMatch(
                change ->
                    change.row().get(ChangeColumns.MISSING) != null || movedTo(change).isPresent());
    rows.find(
            on,
            slots.keySet(),
            needsValues ? on.getSchema().fieldNames() : List.of(ChangeColumns.POSITION))
        .forEach(
            (key, stored) -> {
              Slot slot = requireNonNull(slots.get(key));
              slot.stored = stored;
              slot.row = stored.get(0).values();
              slot.position = positionOf(slot.row);
            });
    changes.stream()
        .flatMap(change -> Stream.ofNullable(positionOf(change.row())))
        .map(SourcePosition::lowest)
        .min(Comparator.naturalOrder())
        .ifPresent(
            lowest ->
                deletions
                    .find(
                        slots.keySet().stream()
                            .filter(key -> requireNonNull(slots.get(key)).row == null)
                            .toList(),
                        lowest)
                    .forEach(
                        (key, position) -> requireNonNull(slots.get(key)).position = position));
  }

  private void apply(Change change) {
    SourcePosition position = positionOf(change.row());
    Slot slot = slots.get(rows.keyOf(change.row()));
    if (isBefore(position, deletions.truncation())
        || (slot != null && isBefore(position, slot.position))) {
      stale++;
    } else if (ChangeColumns.TRUNCATE.equals(change.row().get(ChangeColumns.OPERATION))) {
      truncate(position);
    } else if (slot == null) {
      // A record from before the table had a key may lack one. It replaces nothing.
      edits.replace(List.of(), change.deleted() ? null : change.row());
    } else if (change.deleted()) {
      delete(slot, change, position);
    } else {
      Map<String, @Nullable Object> row = new HashMap<>(change.row());
      Map<String, @Nullable Object> old = slot.row;
      put(slot, old != null && fill(row, old) ? permitted(row, old, change) : row, position);
    }
  }

  private void delete(Slot slot, Change change, @Nullable SourcePosition position) {
    // A tombstone follows the deletion that it stands for, and a replayed one may follow a new row.
    if (position == null && slot.position != null && !slot.position.tombstonesDelete()) {
      return;
    }
    Map<String, @Nullable Object> old = slot.row;
    put(slot, null, position);
    if (old != null) {
      movedTo(change).ifPresent(key -> move(old, key, change, position));
    }
  }

  /**
   * The record that creates the row under its new key lacks the large values. It may be on another
   * partition, so the old row hands them over, whichever of the two comes first.
   */
  private void move(
      Map<String, @Nullable Object> old,
      Map<String, @Nullable Object> key,
      Change change,
      @Nullable SourcePosition position) {
    Slot slot = slots.get(rows.keyOf(key));
    // Past its creation, nothing says that the row with the new key is still this one.
    if (slot == null || isBefore(position, slot.position)) {
      return;
    }
    if (slot.row == null || isBefore(slot.position, position)) {
      Map<String, @Nullable Object> row = new HashMap<>(old);
      row.putAll(key);
      put(slot, permitted(row, old, change), position);
    } else {
      Map<String, @Nullable Object> row = new HashMap<>(slot.row);
      if (fill(row, old)) {
        put(slot, permitted(row, old, change), null);
      }
    }
  }

  /** Takes the values that a row lacks from an older one, and answers whether there were any. */
  private static boolean fill(
      Map<String, @Nullable Object> row, Map<String, @Nullable Object> older) {
    List<String> lacking = ChangeColumns.missing(row);
    if (lacking.isEmpty()) {
      return false;
    }
    lacking.forEach(name -> row.put(name, older.get(name)));
    ChangeColumns.setMissing(
        row, lacking.stream().filter(ChangeColumns.missing(older)::contains).toList());
    return true;
  }

  /**
   * A row that was put together here has passed no filter as a whole. If it has changed hands, the
   * values that it took over lie under the keys of its earlier people, whose erasure would destroy
   * them.
   */
  private @Nullable Map<String, @Nullable Object> permitted(
      Map<String, @Nullable Object> row, Map<String, @Nullable Object> older, Change cause) {
    return suppressor
        .filter(new Change(row, cause.producedAt(), false))
        .filter(change -> !change.deleted())
        .map(Change::row)
        .map(
            kept ->
                personColumns.isEmpty()
                        || personColumns.ownersOf(kept).isSameAs(personColumns.ownersOf(older))
                    ? kept
                    : personColumns.sealAgain(kept))
        .orElse(null);
  }

  private static void put(
      Slot slot, @Nullable Map<String, @Nullable Object> row, @Nullable SourcePosition position) {
    slot.position = position == null ? slot.position : position;
    slot.row = row;
    slot.changed = true;
    if (row != null) {
      row.put(ChangeColumns.POSITION, slot.position == null ? null : slot.position.text());
    }
  }

  private void truncate(@Nullable SourcePosition position) {
    if (position != null && position.equals(deletions.truncation())) {
      return;
    }
    TableScan scan = new TableScan(on, List.of(ChangeColumns.POSITION));
    for (TableScan.DataFile file : TableScan.files(on)) {
      scan.readNumbered(
          file,
          (row, number) -> {
            if (!isBefore(position, positionOf(row))) {
              edits.drop(file, number);
            }
          });
    }
    slots.values().stream()
        .filter(slot -> slot.row != null && !isBefore(position, slot.position))
        .forEach(slot -> put(slot, null, null));
    if (position != null) {
      deletions.truncate(position);
    }
  }

  private static boolean isBefore(
      @Nullable SourcePosition change, @Nullable SourcePosition stored) {
    return change != null && stored != null && change.isBefore(stored);
  }

  private static @Nullable SourcePosition positionOf(Map<String, @Nullable Object> row) {
    return SourcePosition.parse(row.get(ChangeColumns.POSITION));
  }

  @SuppressWarnings("unchecked")
  private static Optional<Map<String, @Nullable Object>> movedTo(Change change) {
    return Optional.ofNullable(
        (Map<String, @Nullable Object>) change.row().get(ChangeColumns.MOVED_TO));
  }
}
