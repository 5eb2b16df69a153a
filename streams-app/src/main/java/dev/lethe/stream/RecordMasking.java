package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.lethe.broker.Clients;
import dev.lethe.change.ChangeColumns;
import dev.lethe.contract.Field;
import dev.lethe.fault.Limits;
import dev.lethe.keys.KeyErased;
import dev.lethe.masking.MaskPlans;
import dev.lethe.masking.RecordShaper;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.record.AvroCells;
import dev.lethe.record.AvroLayout;
import dev.lethe.record.AvroRecords;
import dev.lethe.record.MaskedFormat;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.registry.SchemaId;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.sink.Change;
import dev.lethe.sink.Connections;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.PersonKeySealing;
import dev.lethe.sink.RowFilterFactory;
import dev.lethe.sink.RowKey;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.debezium.DebeziumRecord;
import dev.lethe.subject.StandIns;
import dev.lethe.wire.Framing;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Turns one raw record into what goes on the masked topic. The topology and redrive share it. */
final class RecordMasking {
  /** Kafka's own bytes for a record and its batch, and the key's token. */
  private static final int OVERHEAD = 512;

  /** A record for the masked topic; a null value is a tombstone. */
  @SuppressWarnings("ArrayRecordComponent")
  record Masked(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
    ProducerRecord<byte[], byte[]> on(String topic) {
      return new ProducerRecord<>(topic, null, key, value, headers);
    }
  }

  private final StreamedTable table;
  private final RecordDecoder decoder;
  private final ErasedRowFilter filter;
  private final MaskedFormat format;

  private final MaskPlans plans;
  private final RowPeople people;
  private final Runnable catchUp;
  private final @Nullable ChangeMasking changes;
  private final AvroLayout maskedLayout;
  private final RecordShaper stored;
  private final int[] keyPlaces;
  private final Set<String> copiedHeaders;
  private final int schemaId;
  private final int sizeLimit;

  RecordMasking(
      StreamedTable table,
      SchemaRegistry registry,
      ErasedRowFilter filter,
      Runnable catchUp,
      int topicLimit) {
    this.catchUp = catchUp;
    this.table = table;
    this.decoder = table.rawDecoder(registry);
    this.filter = filter;

    this.format = new MaskedFormat(table.maskedContract());
    this.schemaId = registry.register(table.maskedTopic(), format.schema());
    this.sizeLimit = Math.min(Limits.RECORD_BYTES, topicLimit - OVERHEAD);
    this.plans =
        new MaskPlans(
            decoder,
            table.contract(),
            table.masking(),
            table.deployment().keys().token(),
            schemaId);
    this.people = new RowPeople(table, decoder, plans);
    this.changes = table.isChangeData() ? new ChangeMasking(table, decoder) : null;
    this.maskedLayout = new AvroLayout(format.schema());
    this.stored = RecordShaper.storing(table.contract(), table.deployment().keys());
    this.keyPlaces =
        table.key().fields().stream()
            .mapToInt(table.contract().fields()::indexOf)
            .sorted()
            .toArray();
    // These hold keys in clear, or would misname the masked record's schema.
    this.copiedHeaders =
        table.settings().headers().stream()
            .filter(
                name ->
                    !name.startsWith(DebeziumRecord.HEADERS)
                        && !Set.of(SchemaId.KEY_HEADER, SchemaId.VALUE_HEADER, RowKey.MOVED_HEADER)
                            .contains(name))
            .collect(toSet());
  }

  static RecordMasking connect(StreamedTable table, Connections connections) {
    RowFilterFactory filters = connections.filters();
    String topicLimit =
        connections.topics().config(table.maskedTopic()).get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
    String clientLimit = table.settings().kafka().get(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
    int limit =
        Stream.of(topicLimit, clientLimit)
            .filter(Objects::nonNull)
            .mapToInt(Integer::parseInt)
            .min()
            .orElse(Clients.MESSAGE_BYTES);
    filters.feed().readToEnd();
    PersonKeySealing.claim(table);
    return new RecordMasking(
        table, connections.registry(), filters.forTable(table), filters.feed()::readToEnd, limit);
  }

  RowPeople people() {
    return people;
  }

  /** Empty for a record that an erasure deletes. Throws {@link Rejection} for a bad one. */
  Optional<Masked> mask(RawRecord raw) {
    try {
      return mask(raw, null, null);
    } finally {
      people.passed(raw);
    }
  }

  /** The same for a record that may have been rejected before, of which less may then be left. */
  Optional<Masked> mask(
      RawRecord raw, @Nullable RejectedRecord redriven, @Nullable LateRecords late) {
    if (raw.key() != null && raw.key().length > Limits.RECORD_BYTES) {
      throw new Rejection(Rejection.Code.TOO_LARGE);
    }

    Headers headers = new RecordHeaders();
    long headerBytes = 0;
    for (Header header : raw.headers()) {
      if (copiedHeaders.contains(header.key())) {
        headers.add(header);
        headerBytes +=
            16 + 3L * header.key().length() + (header.value() == null ? 0 : header.value().length);
      }
    }
    if (raw.value() == null && !table.isKeyed() && changes == null) {
      requireFit(null, headerBytes);
      return Optional.of(new Masked(key(raw, Map.of()), null, headers));
    }
    byte[] value = late == null ? planned(raw, producedMillis(raw)) : null;
    Map<String, @Nullable Object> primaryKey = value == null ? null : primaryKey(value);
    if (primaryKey != null) {
      requireFit(value, headerBytes);
      return Optional.of(new Masked(key(raw, primaryKey), value, headers));
    }
    Optional<Change> change = change(raw, redriven);
    return encoded(
        raw,
        late == null ? change : change.flatMap(whole -> late.remainder(raw, whole)),
        headers,
        headerBytes);
  }

  /** The masked row, neither suppressed nor sealed. Throws {@link Rejection} for a bad record. */
  Optional<Change> change(RawRecord raw, @Nullable RejectedRecord redriven) {
    Instant producedAt = Instant.ofEpochMilli(producedMillis(raw));
    if (changes != null) {
      return changes.mask(raw, producedAt, redriven);
    }
    Map<String, @Nullable Object> row =
        (raw.value() == null ? table.masking().only(table.key().fields()) : table.masking())
            .shape(decode(raw));
    return Optional.of(new Change(row, producedAt, raw.value() == null));
  }

  /** For a plain keyed table. A record may have landed under a contract that it no longer fits. */
  Optional<Change> keyAndOrder(RawRecord raw) {
    List<Field> fields =
        Stream.concat(
                table.key().fields().stream(),
                table.contract().orderField().filter(order -> raw.value() != null).stream())
            .toList();
    try {
      return Optional.of(
          new Change(table.masking().only(fields).shape(decode(raw)), null, raw.value() == null));
    } catch (Rejection unreadable) {
      return Optional.empty();
    }
  }

  // A time that no column can hold is as good as none.
  private static long producedMillis(RawRecord raw) {
    return raw.timestamp() < StandIns.FIRST_DAY * 86_400_000 ? raw.timestamp() : 0;
  }

  private Optional<Masked> encoded(
      RawRecord raw, Optional<Change> given, Headers headers, long headerBytes) {
    Change change = given.flatMap(filter::filter).flatMap(this::seal).orElse(null);
    if (change == null) {
      return Optional.empty();
    }
    byte[] key = key(raw, given.orElseThrow().row());
    change.row().put(MaskedFormat.PRODUCED_AT, change.producedAt());
    byte[] value = format.encode(schemaId, change.row());
    if (change.row().get(ChangeColumns.MOVED_TO) instanceof Map<?, ?> moved) {
      Map<String, @Nullable Object> newKey = new HashMap<>();
      moved.forEach((name, part) -> newKey.put((String) name, part));
      byte[] encoded = format.encode(schemaId, newKey);
      requireFit(value, headerBytes + encoded.length);
      headers.add(RowKey.MOVED_HEADER, encoded);
    }
    requireFit(value, headerBytes);
    return Optional.of(
        change.deleted()
            ? new Masked(key, null, headers.add(RowKey.HEADER, value))
            : new Masked(key, value, headers));
  }

  private Optional<Change> seal(Change kept) {
    if (!table.personColumns().isEmpty()) {
      people.prepare(table.personColumns().ownersOf(kept.row()));
    }
    return PersonKeySealing.seal(table, kept, filter, catchUp);
  }

  /** By the primary key, so that all changes to one row stay in order in one partition. */
  private byte @Nullable [] key(RawRecord raw, Map<String, @Nullable Object> row) {
    if (table.isKeyed() && !ChangeColumns.TRUNCATE.equals(row.get(ChangeColumns.OPERATION))) {
      return table.masking().keyToken(RowKey.text(table.key().of(row)).getBytes(UTF_8));
    }
    return raw.key() == null ? null : table.masking().keyToken(raw.key());
  }

  /** Null for a record that has to be decoded, such as change data or a suppressed person's. */
  private byte @Nullable [] planned(RawRecord raw, long producedMillis) {
    MaskPlans.Found found =
        raw.value() == null || changes != null || !people.areFlat()
            ? null
            : plans.find(raw.value(), raw.valueSchema());
    if (found == null) {
      return null;
    }
    PersonColumns.Owners owners = people.of(found);
    if (owners != null) {
      people.prepare(owners);
    }
    byte[] masked;
    try {
      masked = found.plan().mask(found.cells(), producedMillis, owners);
    } catch (KeyErased erased) {
      return null;
    }
    // A huge one may be more than can be read back, which the long way round reports.
    return masked.length <= Limits.VALUES_PER_RECORD && filter.isClear(masked) ? masked : null;
  }

  /**
   * The key's fields in a masked record. Null if one is missing, which the long way round reports.
   */
  private @Nullable Map<String, @Nullable Object> primaryKey(byte[] masked) {
    if (!table.isKeyed()) {
      return Map.of();
    }
    List<Field> fields = table.contract().fields();
    AvroCells cells = maskedLayout.readFirst(masked, keyPlaces[keyPlaces.length - 1] + 1);
    Map<String, @Nullable Object> key = new HashMap<>();
    for (int place : keyPlaces) {
      if (cells.isNull(place)) {
        return null;
      }
      key.put(
          fields.get(place).name(), stored.value(fields.get(place).stored(), cells.value(place)));
    }
    return key;
  }

  private Map<String, @Nullable Object> decode(RawRecord raw) {
    if (raw.value() != null) {
      return decoder.decode(raw.value(), raw.valueSchema());
    }
    if (raw.key() == null) {
      throw new Rejection(Rejection.Code.BAD_KEY);
    }
    return decoder.decodeKey(raw.key(), raw.keySchema(), table.key().fields());
  }

  // What the broker or the sink would refuse must be rejected here, or it would block the table.
  private void requireFit(byte @Nullable [] value, long headerBytes) {
    if (headerBytes + (value == null ? 0 : value.length) > sizeLimit) {
      throw new Rejection(Rejection.Code.TOO_LARGE);
    }
    if (value != null && value.length > Limits.VALUES_PER_RECORD) {
      AvroRecords.read(format.schema(), value, Framing.HEADER_BYTES);
    }
  }
}
