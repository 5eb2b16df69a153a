package dev.lethe.stream;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.contract.Field;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.settings.SubjectType;
import dev.lethe.sink.Change;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.debezium.DebeziumRecord;
import dev.lethe.stream.debezium.SourceChange;
import dev.lethe.subject.KeyColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns Debezium's records into masked changes. Of the row before a change, it keeps at most the
 * key.
 */
final class ChangeMasking {
  private static final SourceChange TOMBSTONE =
      new SourceChange(ChangeColumns.DELETE, null, Map.of(), List.of());

  private final StreamedTable table;
  private final RecordDecoder decoder;
  private final List<Field> fields;
  private final ChangeStamps stamps;

  /** As the last record had it. After a start the sink tells by the stored row. */
  private volatile boolean tombstonesDelete = true;

  ChangeMasking(StreamedTable table, RecordDecoder decoder) {
    this.table = table;
    this.decoder = decoder;
    this.fields = table.contract().fields();
    this.stamps = new ChangeStamps(table);
  }

  /** Empty for a record that changes nothing. Throws {@link Rejection} for a bad one. */
  Optional<Change> mask(RawRecord raw, Instant producedAt, @Nullable RejectedRecord redriven) {
    Optional<DebeziumRecord> value =
        raw.value() == null
            ? Optional.empty()
            : DebeziumRecord.of(decoder.decode(raw.value(), raw.valueSchema()));
    if (value.isEmpty()) {
      return tombstonesDelete
          ? Optional.of(deletion(raw, value, TOMBSTONE, ChangeStamp.NONE, producedAt))
          : Optional.empty();
    }
    DebeziumRecord record = value.get();
    tombstonesDelete = !record.showsDeletions();
    int epoch = redriven == null ? table.source().epoch() : requireNonNullElse(redriven.epoch(), 1);
    return record
        .change(fields, epoch, raw.header(DebeziumRecord.OLD_KEY_HEADER) != null)
        .map(change -> redriven == null ? change : change.late())
        .map(
            change -> {
              ChangeStamp stamp = stamps.of(record, change, epoch);
              return switch (change.operation()) {
                case ChangeColumns.DELETE -> deletion(raw, value, change, stamp, producedAt);
                case ChangeColumns.TRUNCATE ->
                    new Change(described(new HashMap<>(), change, stamp), producedAt, false);
                default -> new Change(described(row(change), change, stamp), producedAt, false);
              };
            });
  }

  private Map<String, @Nullable Object> row(SourceChange change) {
    if (change.unchanged().isEmpty()) {
      return shape(table.masking(), change.row());
    }
    // Without these, nobody could tell which row it is, or whose.
    List<Field> needed = new ArrayList<>(table.key().fields());
    for (KeyColumn key : table.scope().keyColumns()) {
      if (key.isId() || !hasId(change, key.type())) {
        needed.add(key.field());
      }
    }
    for (Field field : needed) {
      if (change.unchanged().contains(field.steps().first())) {
        throw new Rejection(Rejection.Code.UNSENT_KEY, field.path());
      }
    }
    List<Field> sent =
        fields.stream().filter(field -> !change.unchanged().contains(field.name())).toList();
    return shape(table.masking().only(sent), change.row());
  }

  /** The masked values, with the spelling of their key. */
  private Map<String, @Nullable Object> shape(
      RecordShaper masking, Map<String, @Nullable Object> clear) {
    Map<String, @Nullable Object> row = masking.shape(clear);
    row.put(ChangeColumns.POSITION, stamps.ofKey(clear).text());
    return row;
  }

  private boolean hasId(SourceChange change, SubjectType type) {
    return table.scope().keyColumns(type).stream()
        .anyMatch(
            key ->
                key.isId()
                    && key.parts().stream()
                        .allMatch(part -> part.steps().valueIn(change.row()) != null));
  }

  private static Map<String, @Nullable Object> described(
      Map<String, @Nullable Object> row, SourceChange change, ChangeStamp stamp) {
    String spelling = ChangeStamp.of(row).get(ChangeStamp.Tag.SPELLING);
    row.put(ChangeColumns.OPERATION, change.operation());
    row.put(ChangeColumns.POSITION, stamp.with(ChangeStamp.Tag.SPELLING, spelling).text());
    ChangeColumns.setMissing(row, change.unchanged());
    return row;
  }

  private Change deletion(
      RawRecord raw,
      Optional<DebeziumRecord> value,
      SourceChange change,
      ChangeStamp stamp,
      Instant producedAt) {
    Optional<DebeziumRecord> key = kafkaKey(raw);
    List<Field> named = table.isKeyed() ? table.key().fields() : historyKey(key);
    Map<String, @Nullable Object> row =
        Stream.of(key, value.flatMap(DebeziumRecord::before))
            .flatMap(Optional::stream)
            .flatMap(holder -> masked(holder, named).stream())
            .findFirst()
            .orElseGet(() -> bareKey(raw, named));
    if (table.isKeyed()) {
      key.flatMap(old -> newKey(raw, old))
          .ifPresent(moved -> row.put(ChangeColumns.MOVED_TO, moved));
    }
    return new Change(described(row, change, stamp), producedAt, table.isKeyed());
  }

  private Optional<DebeziumRecord> kafkaKey(RawRecord raw) {
    try {
      return raw.key() == null
          ? Optional.empty()
          : DebeziumRecord.of(decoder.readKey(raw.key(), raw.keySchema()));
    } catch (Rejection unreadable) {
      // The row before the deletion has the key too.
      return Optional.empty();
    }
  }

  /** A history needs no primary_key of its own: the source's is in the Kafka key. */
  private List<Field> historyKey(Optional<DebeziumRecord> key) {
    return fields.stream()
        .filter(key.isPresent() ? key.get()::has : table.contract()::isPrimaryKey)
        .toList();
  }

  private Optional<Map<String, @Nullable Object>> masked(DebeziumRecord holder, List<Field> named) {
    return named.stream().allMatch(holder::has)
        ? Optional.of(shape(table.masking().only(named), holder.only(named)))
        : Optional.empty();
  }

  private Map<String, @Nullable Object> bareKey(RawRecord raw, List<Field> named) {
    if (named.isEmpty()) {
      return new HashMap<>();
    }
    if (raw.key() == null) {
      throw new Rejection(Rejection.Code.BAD_KEY);
    }
    return shape(table.masking().only(named), decoder.decodeKey(raw.key(), raw.keySchema(), named));
  }

  private Optional<Map<String, @Nullable Object>> newKey(RawRecord raw, DebeziumRecord old) {
    byte[] header = raw.header(DebeziumRecord.NEW_KEY_HEADER);
    try {
      return header == null
          ? Optional.empty()
          : DebeziumRecord.of(decoder.readKey(header, null))
              .flatMap(key -> masked(key.withTypesOf(old), table.key().fields()));
    } catch (Rejection unreadable) {
      // The row still goes. Its successor then names the large values that it lacks.
      return Optional.empty();
    }
  }
}
