package dev.lethe.stream;

import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.sink.Change;
import dev.lethe.sink.StreamedTable;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The late records of a plain keyed table. The table remembers neither when a row's record came nor
 * what was deleted, so the raw topic has to say.
 */
final class LateUpserts implements LateRecords {
  private static final int FROM_A_FILE = -1;

  private final StreamedTable table;
  private final RecordMasking masking;

  /** By key, those that nothing has overtaken. */
  private final Map<List<@Nullable Object>, List<Arrival>> standing = new HashMap<>();

  LateUpserts(StreamedTable table, RecordMasking masking) {
    this.table = table;
    this.masking = masking;
  }

  @Override
  public void add(RawRecord late) {
    masking.keyAndOrder(late).ifPresent(change -> add(change, Arrival.of(table, late, change)));
  }

  private void add(Change change, Arrival arrival) {
    List<Arrival> others =
        standing.computeIfAbsent(table.key().of(change.row()), key -> new ArrayList<>(1));
    if (others.stream()
        .noneMatch(other -> other.partition() != arrival.partition() && other.overtakes(arrival))) {
      // Those of one partition are sent in their order.
      others.removeIf(
          other -> other.partition() != arrival.partition() && arrival.overtakes(other));
      others.add(arrival);
    }
  }

  @Override
  public void meet(RawRecord other) {
    masking
        .keyAndOrder(other)
        .ifPresent(change -> meet(table.key().of(change.row()), Arrival.of(table, other, change)));
  }

  private void meet(List<@Nullable Object> key, Arrival arrival) {
    List<Arrival> late = standing.get(key);
    if (late != null) {
      late.removeIf(arrival::overtakes);
    }
  }

  /** Takes note of the rows that {@code lethe table upsert} has written. */
  void meetRowsFromFiles() {
    List<String> columns = new ArrayList<>(table.order().column().stream().toList());
    columns.addAll(List.of(Schema.OFFSET, Schema.INGESTED_AT));
    Snapshot snapshot = table.definition().table().require();
    new KeyedRows(table.key().names())
        .find(snapshot, standing.keySet(), columns)
        .forEach((key, stored) -> meetStored(key, stored.get(0).values()));
  }

  private void meetStored(List<@Nullable Object> key, Map<String, @Nullable Object> row) {
    if (row.get(Schema.OFFSET) == null && row.get(Schema.INGESTED_AT) instanceof Instant time) {
      meet(key, new Arrival(FROM_A_FILE, 0, time.toEpochMilli(), table.order().of(row), false));
    }
  }

  /** A record whose key cannot be read is never overtaken, and is rejected in any case. */
  @Override
  public Optional<Object> basis(RawRecord late) {
    return masking.keyAndOrder(late).filter(change -> remainder(late, change).isEmpty()).isPresent()
        ? Optional.empty()
        : Optional.of(late.offset());
  }

  @Override
  public Optional<Change> remainder(RawRecord late, Change change) {
    return standing.getOrDefault(table.key().of(change.row()), List.of()).stream()
            .anyMatch(arrival -> arrival.is(late))
        ? Optional.of(change)
        : Optional.empty();
  }
}
