package dev.lethe.stream;

import dev.lethe.contract.Field;
import dev.lethe.masking.MaskPlans;
import dev.lethe.masking.RecordShaper;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.debezium.DebeziumRecord;
import dev.lethe.stream.debezium.SourceChange;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds whose keys a table's raw records need. */
final class RowPeople {
  /** A poll's new keys are one write, which costs nearly the same for many as for few. */
  static final Map<String, Object> TUNING =
      Map.of(
          ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
          50_000,
          ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
          4 << 20);

  /**
   * A partition's records in its last poll, and the offset of the last one that has had its turn.
   */
  private record Poll(List<ConsumerRecord<byte[], byte[]>> records, AtomicLong passed) {}

  private final StreamedTable table;
  private final PersonColumns columns;
  private final RecordDecoder decoder;
  private final MaskPlans plans;
  private final RecordShaper ids;
  private final int[] idPlaces;
  private final boolean flat;
  private final Map<Integer, Poll> waiting = new ConcurrentHashMap<>();
  private final AtomicBoolean missed = new AtomicBoolean();

  RowPeople(StreamedTable table, RecordDecoder decoder, MaskPlans plans) {
    List<Field> fields = table.contract().fields();
    this.table = table;
    this.columns = table.personColumns();
    this.decoder = decoder;
    this.plans = plans;
    this.idPlaces = columns.idFields().stream().mapToInt(fields::indexOf).toArray();
    this.flat =
        columns.isEmpty()
            || (Arrays.stream(idPlaces).allMatch(place -> place >= 0)
                && fields.stream().map(Field::path).toList().containsAll(columns.paths()));
    this.ids =
        table
            .masking()
            .only(
                fields.stream()
                    .filter(field -> columns.idFields().stream().anyMatch(field::contains))
                    .toList());
  }

  /** Whether a {@link MaskPlan} can seal: it does so only at a record's top level. */
  boolean areFlat() {
    return flat;
  }

  PersonColumns.@Nullable Owners of(MaskPlans.Found record) {
    return columns.isEmpty()
        ? null
        : columns.owners(id -> record.plan().value(record.cells(), idPlaces[id]));
  }

  /**
   * Takes note of a partition's records in a poll. The store is asked what it has deleted before
   * them.
   */
  void expect(List<ConsumerRecord<byte[], byte[]>> records) {
    if (!columns.isEmpty()) {
      table.deployment().personKeys().prepare(List.of());
      waiting.put(records.get(0).partition(), new Poll(records, new AtomicLong(-1)));
    }
  }

  void forget(TopicPartition partition) {
    waiting.remove(partition.partition());
  }

  /** Whether a key had to be fetched or made since the last call. */
  boolean takeMissed() {
    return missed.getAndSet(false);
  }

  /** Once one record lacks a key, those of all that wait are made in the same write. */
  void prepare(PersonColumns.Owners owners) {
    if (!waiting.isEmpty() && !owners.areInMemory()) {
      missed.set(true);
      columns.prepare(
          waiting.values().stream()
              .flatMap(
                  poll ->
                      poll.records().stream()
                          .filter(record -> record.offset() > poll.passed().get()))
              .flatMap(
                  record -> {
                    try {
                      return of(RawRecord.of(record)).stream();
                    } catch (Rejection whenItIsMasked) {
                      return Stream.empty();
                    }
                  }));
    }
  }

  /** Lets go of a poll's clear records once its last one has had its turn. */
  void passed(RawRecord raw) {
    Poll poll = columns.isEmpty() ? null : waiting.get(raw.partition());
    if (poll != null) {
      poll.passed().lazySet(raw.offset());
      if (poll.records().get(poll.records().size() - 1).offset() == raw.offset()) {
        waiting.remove(raw.partition());
      }
    }
  }

  private Optional<PersonColumns.Owners> of(RawRecord raw) {
    if (raw.value() == null) {
      return Optional.empty();
    }
    MaskPlans.Found found =
        flat && !table.isChangeData() ? plans.find(raw.value(), raw.valueSchema()) : null;
    if (found != null) {
      return Optional.ofNullable(of(found));
    }
    Map<String, @Nullable Object> record = decoder.decode(raw.value(), raw.valueSchema());
    Optional<Map<String, @Nullable Object>> row =
        table.isChangeData()
            ? DebeziumRecord.of(record)
                .flatMap(
                    value -> value.change(table.contract().fields(), table.source().epoch(), true))
                .map(SourceChange::row)
            : Optional.of(record);
    return row.map(ids::shape).map(columns::ownersOf);
  }
}
