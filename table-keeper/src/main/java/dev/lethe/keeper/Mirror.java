package dev.lethe.keeper;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.change.ChangeStamp.Tag;
import dev.lethe.change.SourcePosition;
import dev.lethe.contract.Masking;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.delta.rewrite.RowEdits;
import dev.lethe.keeper.MirrorSlots.Slot;
import dev.lethe.keeper.MirrorStop.Cause;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.sink.Change;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.StreamedTable;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one batch of change data does to a keyed table. The source's log says which change is newer.
 */
final class Mirror {
  /** Some connectors give a snapshot's time in whole seconds. */
  private static final long SNAPSHOT_SLACK_MILLIS = 1000;

  private final StreamedTable table;
  private final KeyedRows rows;
  private final Snapshot on;
  private final Deletions deletions;
  private final ErasedRowFilter filter;
  private final MirrorStop stop;
  private final MirrorSlots slots;
  private final RowEdits edits = new RowEdits();
  private int stale;

  Mirror(
      StreamedTable table,
      KeyedRows rows,
      Snapshot on,
      Deletions deletions,
      ErasedRowFilter filter) {
    this.table = table;
    this.rows = rows;
    this.on = on;
    this.deletions = deletions;
    this.filter = filter;
    this.stop = new MirrorStop(table, on);
    this.slots = new MirrorSlots(rows);
  }

  RowEdits edits(List<Change> batch) {
    List<MirrorChange> changes = batch.stream().map(MirrorChange::new).toList();
    slots.load(on, deletions, changes);
    inLogOrder(changes).forEach(this::apply);
    slots.all().stream().filter(slot -> slot.changed).forEach(this::store);
    return edits;
  }

  /** How many changes were left out, because the table had newer ones. */
  int stale() {
    return stale;
  }

  boolean sharesKeys() {
    return slots.shareKeys();
  }

  private void store(Slot slot) {
    Map<String, @Nullable Object> row = slot.row;
    edits.replace(slot.stored, row);
    if (row != null) {
      ChangeStamp stamp =
          slot.twins == null
              ? slot.stamp
              : slot.twins.addTo(slot.stamp, twin -> lookTheSame(row, twin));
      row.put(ChangeColumns.POSITION, stamp.text());
    } else if (slot.stamp.position() != null) {
      deletions.add(slot.id, slot.stamp);
    }
  }

  private boolean lookTheSame(
      Map<String, @Nullable Object> row, Map<String, @Nullable Object> other) {
    // No two ciphertexts are equal.
    return table.contract().fields().stream()
        .filter(
            field -> field.withNested().noneMatch(one -> one.isMaskedBy(Masking.Strategy.ENCRYPT)))
        .allMatch(field -> Objects.deepEquals(row.get(field.name()), other.get(field.name())));
  }

  /**
   * Each key's changes arrive in order, but a change of key ties together two that may be on
   * different partitions.
   */
  private List<MirrorChange> inLogOrder(List<MirrorChange> changes) {
    if (changes.stream().noneMatch(change -> change.movedTo().isPresent())) {
      return changes;
    }
    List<Map.Entry<String, MirrorChange>> placed = new ArrayList<>();
    Map<List<@Nullable Object>, String> reached = new HashMap<>();
    String floor = "";
    for (MirrorChange change : changes) {
      SourcePosition position = change.stamp().position();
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

  private void apply(MirrorChange change) {
    if (change.stamp().get(Tag.UNORDERED) != null) {
      stop.unlessAccepted(Cause.UNKNOWN_POSITION, change.stamp().epoch());
    }
    ChangeStamp stamp = deletions.snapshots().pass(change.stamp());
    Slot slot = slots.of(change.row(), stamp);
    if (deletions.truncationsOf(stamp).anyMatch(truncation -> isStale(stamp, truncation))
        || (slot != null && (isStale(stamp, timed(slot)) || repeats(stamp, slot)))) {
      stale++;
    } else if (change.truncates()) {
      truncate(stamp);
    } else if (slot == null) {
      // A record from before the table had a key may lack one. It replaces nothing.
      edits.replace(List.of(), change.change().deleted() ? null : change.row());
    } else if (change.change().deleted()) {
      delete(slot, change, stamp);
    } else {
      write(slot, change, stamp);
    }
  }

  /** A replay repeats the time of a change that the row has had. A later time is a new log's. */
  private boolean isStale(ChangeStamp change, ChangeStamp stored) {
    if (!change.isBefore(stored)) {
      return false;
    }
    long known = stored.number(Tag.TIME);
    SourcePosition position = stored.position();
    long slack =
        position != null && position.kind() == SourcePosition.Kind.SNAPSHOT
            ? SNAPSHOT_SLACK_MILLIS
            : 0;
    if (known == 0 || change.number(Tag.TIME) <= known + slack || change.epoch() < stored.epoch()) {
      return true;
    }
    stop.unlessAccepted(Cause.NEW_LOG, change.epoch());
    return false;
  }

  /** A row that has no time of its source's was changed there before it landed. */
  private static ChangeStamp timed(Slot slot) {
    return slot.stamp.get(Tag.TIME) == null
            && slot.row != null
            && slot.row.get(Schema.INGESTED_AT) instanceof Instant landed
        ? slot.stamp.with(Tag.TIME, landed.toEpochMilli())
        : slot.stamp;
  }

  /** Applied twice, the deletion of one twin would take the other. */
  private static boolean repeats(ChangeStamp change, Slot slot) {
    return slot.twins != null && slot.twins.areOf(change) && isAt(change, slot);
  }

  private static boolean isAt(ChangeStamp change, Slot slot) {
    return change.position() != null && change.position().isSamePlaceAs(slot.stamp.position());
  }

  private void write(Slot slot, MirrorChange change, ChangeStamp stamp) {
    Map<String, @Nullable Object> row = new HashMap<>(change.row());
    Map<String, @Nullable Object> old = slot.row;
    Twins twins = slot.twins != null && slot.twins.areOf(stamp) ? slot.twins : null;
    String transaction = stamp.get(Tag.TRANSACTION);
    if (old != null && change.creates() && slot.stamp.position() != null && !isAt(stamp, slot)) {
      // The stored row is another, so it has none of this one's values.
      if (transaction != null && stamp.epoch() == slot.stamp.epoch()) {
        twins = twins == null ? new Twins(transaction) : twins;
        twins.hide(old);
      }
      old = null;
    } else if (old != null
        && twins != null
        && twins.areSeveralFor(stamp)
        && !twins.showsOldRowOf(stamp)) {
      twins.removeOldRowOf(stamp);
      twins.hide(old);
    }
    if (twins != null) {
      twins.showNewRowOf(stamp);
    }
    slot.twins = twins;
    slot.put(
        old != null && ChangeColumns.fill(row, old) ? permitted(row, old, change) : row, stamp);
  }

  private void delete(Slot slot, MirrorChange change, ChangeStamp stamp) {
    // A tombstone follows the deletion that it stands for, and a replayed one may follow a new row.
    if (stamp.position() == null
        && stamp.get(Tag.UNORDERED) == null
        && slot.stamp.position() != null
        && !slot.stamp.position().tombstonesDelete()) {
      return;
    }
    Map<String, @Nullable Object> old = slot.row;
    if (slot.twins != null && slot.twins.areSeveralFor(stamp)) {
      deleteTwin(slot, slot.twins, stamp);
    } else {
      slot.put(null, stamp);
      if (old != null) {
        change.movedTo().ifPresent(key -> move(old, key, change, stamp));
      }
    }
  }

  private void deleteTwin(Slot slot, Twins twins, ChangeStamp stamp) {
    Map<String, @Nullable Object> left = slot.row;
    if (twins.showsOldRowOf(stamp)) {
      left = twins.restore();
      if (left == null) {
        stop.unlessAccepted(Cause.LOST_TWIN, stamp.epoch());
      }
    } else {
      twins.removeOldRowOf(stamp);
    }
    slot.put(left, stamp);
  }

  /**
   * The record that creates the row under its new key lacks the large values. It may be on another
   * partition, so the old row hands them over, whichever of the two comes first.
   */
  private void move(
      Map<String, @Nullable Object> old,
      Map<String, @Nullable Object> key,
      MirrorChange change,
      ChangeStamp deletion) {
    ChangeStamp stamp = deletion.with(Tag.SPELLING, ChangeStamp.of(key).get(Tag.SPELLING));
    Slot slot = slots.of(key, stamp);
    // Past its creation, nothing says that the row with the new key is still this one.
    if (slot == null || stamp.isBefore(slot.stamp)) {
      return;
    }
    if (slot.row == null && !isAt(stamp, slot)) {
      Map<String, @Nullable Object> row = new HashMap<>(old);
      row.putAll(key);
      slot.put(permitted(row, old, change), stamp);
    } else if (slot.row != null && !slot.stamp.isBefore(stamp)) {
      Map<String, @Nullable Object> row = new HashMap<>(slot.row);
      if (ChangeColumns.fill(row, old)) {
        slot.put(permitted(row, old, change), ChangeStamp.NONE);
      }
    }
  }

  /**
   * A row that was put together here has passed no filter as a whole. If it has changed hands, the
   * values that it took over lie under the keys of its earlier people, whose erasure would destroy
   * them.
   */
  private @Nullable Map<String, @Nullable Object> permitted(
      Map<String, @Nullable Object> row, Map<String, @Nullable Object> older, MirrorChange cause) {
    Change kept = filter.filter(new Change(row, cause.change().producedAt(), false)).orElse(null);
    if (kept == null || kept.deleted()) {
      return null;
    }
    PersonColumns columns = table.personColumns();
    return columns.isEmpty() || columns.ownersOf(kept.row()).isSameAs(columns.ownersOf(older))
        ? kept.row()
        : columns.sealAgain(kept.row());
  }

  private void truncate(ChangeStamp truncation) {
    if (deletions.hasTruncation(truncation)) {
      return;
    }
    TableScan scan = new TableScan(on, List.of(ChangeColumns.POSITION));
    for (TableScan.DataFile file : TableScan.files(on)) {
      scan.readNumbered(
          file,
          (row, number) -> {
            if (removes(truncation, ChangeStamp.of(row))) {
              edits.drop(file, number);
            }
          });
    }
    slots.all().stream()
        .filter(slot -> slot.row != null && removes(truncation, slot.stamp))
        .forEach(slot -> slot.put(null, ChangeStamp.NONE));
    if (truncation.position() != null) {
      deletions.truncate(truncation);
    }
  }

  /** Several tables, such as the partitions of one, may have been routed to the topic. */
  private boolean removes(ChangeStamp truncation, ChangeStamp row) {
    String truncated = truncation.get(Tag.ORIGIN);
    String origin = Objects.requireNonNullElse(row.get(Tag.ORIGIN), ChangeStamp.OWN_TABLE);
    if (truncated == null || truncated.equals(origin)) {
      return !isStale(truncation, row);
    }
    // The topic's own table may be the parent of the others, through which a snapshot reads them.
    if (origin.equals(ChangeStamp.OWN_TABLE) && !truncation.isBefore(row)) {
      stop.unlessAccepted(
          Cause.UNKNOWN_ORIGIN, row.epoch() == 0 ? truncation.epoch() : row.epoch());
    }
    return false;
  }
}
