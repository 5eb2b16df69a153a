package dev.lethe.stream;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.record.Rejection;
import dev.lethe.sink.Change;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.StreamedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The late records of a mirror. One that has been overtaken may still have a large value that the
 * later changes left out, and then the newest of those is sent again with it.
 */
final class LateChanges implements LateRecords {
  /** A late record's row, as far as it has been followed. */
  private static final class Row {
    private Arrival arrival;
    private ChangeStamp stamp;
    private boolean overtaken;

    /** The later changes as one, while they leave a value out. */
    private @Nullable Change since;

    private Row(Arrival arrival, ChangeStamp stamp) {
      this.arrival = arrival;
      this.stamp = stamp;
    }
  }

  private final StreamedTable table;
  private final RecordMasking masking;
  private final ErasedRowFilter filter;
  private final Map<List<Long>, Row> byPlace = new HashMap<>();
  private final Map<List<@Nullable Object>, List<Row>> byKey = new HashMap<>();
  private boolean moved;

  LateChanges(StreamedTable table, RecordMasking masking, ErasedRowFilter filter) {
    this.table = table;
    this.masking = masking;
    this.filter = filter;
  }

  @Override
  public void add(RawRecord late) {
    read(late)
        .ifPresent(
            change -> {
              Row row = new Row(Arrival.of(table, late, change), ChangeStamp.of(change.row()));
              byPlace.put(place(late), row);
              rowsOf(change.row()).add(row);
            });
  }

  @Override
  public void meet(RawRecord other) {
    read(other)
        .filter(change -> byKey.containsKey(id(change.row())))
        .ifPresent(
            change ->
                List.copyOf(rowsOf(change.row()))
                    .forEach(row -> follow(row, Arrival.of(table, other, change), change)));
  }

  @SuppressWarnings("unchecked")
  private void follow(Row row, Arrival arrival, Change change) {
    ChangeStamp stamp = ChangeStamp.of(change.row());
    boolean byPosition =
        arrival.partition() != row.arrival.partition()
            && stamp.position() != null
            && row.stamp.position() != null;
    if (stamp.isBefore(row.stamp) || !(byPosition || arrival.follows(row.arrival))) {
      return;
    }
    boolean wasDeleted = row.arrival.deleted() && !row.overtaken;
    boolean advances = row.stamp.isBefore(stamp);
    row.overtaken = true;
    row.arrival = arrival;
    row.stamp = stamp;
    if (advances
        && !wasDeleted
        && change.row().get(ChangeColumns.MOVED_TO) instanceof Map<?, ?> newKey) {
      rowsOf(change.row()).remove(row);
      rowsOf((Map<String, @Nullable Object>) newKey).add(row);
      // The new key's records may be on a partition that has been read already.
      moved = true;
      return;
    }
    Map<String, @Nullable Object> values = new HashMap<>(change.row());
    if (row.since != null) {
      ChangeColumns.fill(values, row.since.row());
    }
    if (wasDeleted || ChangeColumns.missing(values).isEmpty()) {
      row.since = null;
      rowsOf(change.row()).remove(row);
    } else {
      row.since = new Change(values, change.producedAt(), false);
    }
  }

  @Override
  public boolean takeRestart() {
    boolean restart = moved;
    moved = false;
    return restart;
  }

  @Override
  public Optional<Change> remainder(RawRecord late, Change change) {
    Row row = byPlace.get(place(late));
    if (row == null || !row.overtaken) {
      return Optional.of(change);
    }
    Change since = row.since;
    if (since == null || row.arrival.deleted()) {
      return Optional.empty();
    }
    // Under its own time, so that a lift does not bring an erased value back.
    return filter
        .filter(change)
        .filter(older -> !older.deleted())
        .map(
            older -> {
              Map<String, @Nullable Object> values = new HashMap<>(since.row());
              ChangeColumns.fill(values, older.row());
              return new Change(values, since.producedAt(), false);
            });
  }

  @Override
  public Optional<Object> basis(RawRecord late) {
    Row row = byPlace.get(place(late));
    if (row == null || !row.overtaken) {
      return Optional.of(late.offset());
    }
    return row.since == null || row.arrival.deleted() ? Optional.empty() : Optional.of(row.arrival);
  }

  private Optional<Change> read(RawRecord raw) {
    try {
      return masking
          .change(raw, null)
          .filter(change -> !table.key().of(change.row()).contains(null));
    } catch (Rejection unreadable) {
      // The keeper still has the positions to go by.
      return Optional.empty();
    }
  }

  private List<Row> rowsOf(Map<String, @Nullable Object> values) {
    return byKey.computeIfAbsent(id(values), id -> new ArrayList<>(1));
  }

  private List<@Nullable Object> id(Map<String, @Nullable Object> values) {
    List<@Nullable Object> id = table.key().of(values);
    id.add(ChangeStamp.of(values).get(ChangeStamp.Tag.SPELLING));
    return id;
  }

  private static List<Long> place(RawRecord raw) {
    return List.of((long) raw.partition(), raw.offset());
  }
}
