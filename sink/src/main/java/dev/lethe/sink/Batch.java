package dev.lethe.sink;

import dev.lethe.change.ChangeColumns;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** The masked records that a sink has read for its next commit. */
final class Batch {
  /** Decoded rows take many times the room of their bytes. */
  private static final int DECODED_WEIGHT = 4;

  private static final int BYTES_PER_RECORD = 64;

  private final StreamedTable table;
  private final ErasedRowFilter filter;
  private final Unpacker unpacker;
  private final @Nullable Packer packer;
  private PackedRecords packed = new PackedRecords();
  private List<Change> decoded = new ArrayList<>();
  private long bytes;
  private int size;
  private int replaced;

  Batch(StreamedTable table, Snapshot snapshot, SchemaRegistry registry, ErasedRowFilter filter) {
    this.table = table;
    this.filter = filter;
    this.unpacker = new Unpacker(table, registry);
    this.packer = Packer.of(table, snapshot, registry, filter).orElse(null);
  }

  int size() {
    return size;
  }

  long bytes() {
    return bytes;
  }

  void add(ConsumerRecord<byte[], byte[]> record) {
    boolean deleted = record.value() == null;
    byte[] value = deleted && table.isKeyed() ? header(record, RowKey.HEADER) : record.value();
    if (value == null) {
      return;
    }
    Packed masked = new Packed(value, record.partition(), record.offset(), deleted);
    boolean packs = packer != null && packer.takes(value);
    if (packs || table.lastOneCounts()) {
      packed.add(masked);
      count(value.length, packs ? 1 : DECODED_WEIGHT);
      return;
    }
    Change change = unpacker.unpack(masked);
    byte[] newKey = deleted && table.isChangeData() ? header(record, RowKey.MOVED_HEADER) : null;
    if (newKey != null) {
      Change successor =
          unpacker.unpack(new Packed(newKey, record.partition(), record.offset(), true));
      change.row().put(ChangeColumns.MOVED_TO, table.key().alone(successor.row()));
    }
    add(change, value.length);
  }

  void add(Change change, int length) {
    decoded.add(change);
    count(length, DECODED_WEIGHT);
  }

  private static byte @Nullable [] header(ConsumerRecord<byte[], byte[]> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null ? null : header.value();
  }

  private void count(int length, long weight) {
    size++;
    bytes += weight * (length + BYTES_PER_RECORD);
  }

  /** Null for a table whose records cannot go straight into Parquet. */
  Packer.@Nullable Pages pages(Instant now) {
    return packer == null || table.isKeyed() ? null : packer.pages(now);
  }

  /** Puts into the pages what can go there, and answers the rest as it may be written. */
  List<Change> filter(Packer.@Nullable Pages pages, Instant now, LongAdder suppressed) {
    List<Change> changes = new ArrayList<>();
    decoded.forEach(change -> filter.filter(change, suppressed).ifPresent(changes::add));
    if (pages == null) {
      changes.addAll(lastOfEachKey(suppressed));
    } else {
      packed.forEach(
          record -> {
            if (!pages.add(record)) {
              filter.filter(unpacker.unpack(record), suppressed).ifPresent(changes::add);
            }
          });
    }
    changes.forEach(change -> change.row().put(Schema.INGESTED_AT, now));
    return changes;
  }

  /** How many records the last filtering left out, because a later one has their key. */
  int replaced() {
    return replaced;
  }

  private Collection<Change> lastOfEachKey(LongAdder suppressed) {
    Map<Object, Change> last = new LinkedHashMap<>();
    replaced = 0;
    packed.forEach(
        record -> {
          Optional<Change> clear = packer == null ? Optional.empty() : packer.row(record);
          clear
              .or(() -> filter.filter(unpacker.unpack(record), suppressed))
              .ifPresent(change -> replace(last, change));
        });
    return last.values();
  }

  private void replace(Map<Object, Change> last, Change change) {
    List<@Nullable Object> key = table.key().of(change.row());
    // A record from before the table had a key may lack one. It replaces nothing.
    if (last.put(key.contains(null) ? new Object() : key, change) != null) {
      replaced++;
    }
  }

  /** Frees the memory that a cleared batch keeps for its next records. */
  void releaseBuffers() {
    packed = new PackedRecords();
  }

  void clear() {
    packed.clear();
    decoded = new ArrayList<>();
    bytes = 0;
    size = 0;
  }
}
