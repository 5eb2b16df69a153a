package dev.lethe.stream;

import dev.lethe.change.internal.DebeziumRecord;
import dev.lethe.change.internal.SourceChange;
import dev.lethe.contract.Field;
import dev.lethe.masking.RecordShaper;
import dev.lethe.masking.internal.MaskPlans;
import dev.lethe.personkeys.internal.PersonColumns;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.sink.StreamedTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Finds whose keys a table's raw records need. */
final class RowPeople {
  private final StreamedTable table;
  private final PersonColumns columns;
  private final RecordDecoder decoder;
  private final MaskPlans plans;
  private final RecordShaper ids;
  private final int[] idPlaces;
  private final boolean flat;

  RowPeople(StreamedTable table, RecordDecoder decoder, MaskPlans plans) {
    List<Field> fields = table.scope().contract().fields();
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
   * Has the keys of all these records made in one write, where each record would wait for its own.
   */
  void prepare(List<ConsumerRecord<byte[], byte[]>> records) {
    if (!columns.isEmpty()) {
      columns.prepare(
          records.stream()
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
                    value ->
                        value.change(table.scope().contract().fields(), table.source().epoch()))
                .map(SourceChange::row)
            : Optional.of(record);
    return row.map(ids::shape).map(columns::ownersOf);
  }
}
