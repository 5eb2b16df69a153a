package dev.lethe.stream;

import dev.lethe.sink.Change;
import dev.lethe.sink.RowOrder;
import dev.lethe.sink.StreamedTable;
import org.jspecify.annotations.Nullable;

/**
 * When a keyed table's record came, and as much of it as decides whether it wins. It never prints.
 *
 * @param order its value in the {@code order_column}
 */
record Arrival(
    int partition, long offset, long timestamp, @Nullable Object order, boolean deleted) {
  static Arrival of(StreamedTable table, RawRecord raw, Change change) {
    Object order = table.order().of(change.row());
    return new Arrival(raw.partition(), raw.offset(), raw.timestamp(), order, change.deleted());
  }

  boolean is(RawRecord raw) {
    return partition == raw.partition() && offset == raw.offset();
  }

  /** Only their times say in which order the records of two partitions came. */
  boolean follows(Arrival other) {
    if (partition == other.partition) {
      return offset > other.offset;
    }
    return timestamp == other.timestamp ? partition > other.partition : timestamp > other.timestamp;
  }

  /** Whether the other, of the same key, must not land after this one. */
  boolean overtakes(Arrival other) {
    return follows(other) && (deleted || other.deleted || !RowOrder.isBefore(order, other.order));
  }

  @Override
  public String toString() {
    return "Arrival[" + partition + "/" + offset + "]";
  }
}
