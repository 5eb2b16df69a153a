package dev.lethe.sink;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.delta.Append;
import dev.lethe.delta.FlatRows;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Limits;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.AvroCells;
import dev.lethe.record.AvroLayout;
import dev.lethe.record.MaskedFormat;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.table.Schema;
import dev.lethe.wire.Framing;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a flat table's masked records from Avro straight to Parquet. It gives the rows that {@link
 * Unpacker} gives, and leaves to that every record of which it is not sure.
 */
final class Packer {
  /**
   * Each has encoders of its own. Records of further partitions are decoded, and written in turn.
   */
  private static final int MOST_PARTITIONS = 64;

  private final LakeTable table;
  private final SchemaRegistry registry;
  private final ErasedRowFilter filter;
  private final RecordShaper shaper;
  private final org.apache.avro.Schema masked;
  private final AvroLayout layout;
  private final List<Field> fields;
  private final List<String> statistics;
  private final List<StructField> columns;

  /** The places of the fields that go into files, and of those that name their folders. */
  private final int[] stored;

  private final int[] partitioning;
  private final Map<String, Integer> places = new LinkedHashMap<>();

  /** A row's values are asked for one after another, so its fields are found only once. */
  private static final ThreadLocal<AvroCells> LAST_READ = new ThreadLocal<>();

  private int schemaId = -1;

  private Packer(
      StreamedTable streamed, Snapshot snapshot, SchemaRegistry registry, ErasedRowFilter filter) {
    Contract contract = streamed.maskedContract();
    List<String> partitionBy = snapshot.getPartitionColumnNames();
    this.table = streamed.definition().table();
    this.registry = registry.forSubject(streamed.maskedTopic() + "-value");
    this.filter = filter;
    this.shaper = RecordShaper.storing(contract, streamed.deployment().keys());
    this.masked = new MaskedFormat(contract).schema();
    this.layout = new AvroLayout(masked);
    this.fields = contract.storedFields();
    fields.forEach(field -> places.put(field.name(), places.size()));
    this.statistics = streamed.definition().statistics(partitionBy);
    this.stored =
        IntStream.range(0, fields.size())
            .filter(i -> !partitionBy.contains(fields.get(i).name()))
            .toArray();
    this.partitioning =
        IntStream.range(0, fields.size())
            .filter(i -> partitionBy.contains(fields.get(i).name()))
            .toArray();
    this.columns =
        Stream.concat(
                Arrays.stream(stored).mapToObj(i -> fields.get(i).name()),
                Stream.of(Schema.INGESTED_AT, Schema.PARTITION, Schema.OFFSET))
            .map(snapshot.getSchema()::get)
            .toList();
  }

  static Optional<Packer> of(
      StreamedTable streamed, Snapshot snapshot, SchemaRegistry registry, ErasedRowFilter filter) {
    Packer packer = new Packer(streamed, snapshot, registry, filter);
    boolean suits =
        (!streamed.isKeyed() || streamed.lastOneCounts())
            && FlatRows.suit(snapshot, packer.columns)
            && packer.partitioning.length == snapshot.getPartitionColumnNames().size();
    return suits ? Optional.of(packer) : Optional.empty();
  }

  /** Whether a record was masked under the very contract that we have. */
  boolean takes(byte[] value) {
    if (value.length < Framing.HEADER_BYTES
        || value.length > Limits.RECORD_BYTES
        || value[0] != 0) {
      return false;
    }
    int id = Framing.schemaId(value);
    if (id >= 0 && id != schemaId && registry.schema(id).filter(masked::equals).isPresent()) {
      schemaId = id;
    }
    return id >= 0 && id == schemaId;
  }

  /** One batch's rows, by partition. Close it to free the encoders. */
  final class Pages implements AutoCloseable {
    private final Map<Map<String, @Nullable Object>, FlatRows> byPartition = new HashMap<>();
    private final long ingestedAt;

    private Pages(Instant ingestedAt) {
      this.ingestedAt = Values.micros(ingestedAt);
    }

    /** False, with nothing added, for a record that is damaged or may be an erased person's. */
    boolean add(Packed record) {
      AvroCells cells = clearCells(record);
      if (cells == null) {
        return false;
      }
      Map<String, @Nullable Object> partition = partition(cells);
      if (byPartition.size() == MOST_PARTITIONS && !byPartition.containsKey(partition)) {
        return false;
      }
      FlatRows rows =
          byPartition.computeIfAbsent(partition, key -> new FlatRows(table, columns, statistics));
      for (int column = 0; column < stored.length; column++) {
        write(cells, stored[column], rows, column);
      }
      rows.number(stored.length, ingestedAt);
      rows.number(stored.length + 1, record.partition());
      rows.number(stored.length + 2, record.offset());
      rows.endRow();
      return true;
    }

    int rows() {
      return byPartition.values().stream().mapToInt(FlatRows::size).sum();
    }

    void addTo(Append append) {
      byPartition.forEach((partition, rows) -> append.addFile(partition, rows::writeTo));
    }

    @Override
    public void close() {
      byPartition.values().forEach(FlatRows::close);
    }
  }

  Pages pages(Instant ingestedAt) {
    return new Pages(ingestedAt);
  }

  /**
   * For a keyed table: the record's row, still as bytes. Empty where {@link Pages#add} would refuse
   * it.
   */
  Optional<Change> row(Packed record) {
    AvroCells cells = record.deleted() || !takes(record.value()) ? null : clearCells(record);
    if (cells == null) {
      return Optional.empty();
    }
    LAST_READ.set(cells);
    return Optional.of(new Change(new PackedRow(record, places, this::value), null, false));
  }

  private @Nullable AvroCells clearCells(Packed record) {
    try {
      AvroCells cells = layout.read(record.value());
      requireFit(cells);
      return filter.isClear(cells) ? cells : null;
    } catch (Rejection damaged) {
      return null;
    }
  }

  private @Nullable Object value(Packed record, int field) {
    AvroCells cells = LAST_READ.get();
    if (cells == null || cells.bytes() != record.value()) {
      cells = layout.read(record.value());
      LAST_READ.set(cells);
    }
    return layout.kind(field) == AvroLayout.Kind.TEXT ? cells.value(field) : value(cells, field);
  }

  private void requireFit(AvroCells cells) {
    for (int field = 0; field < fields.size(); field++) {
      if (layout.kind(field) == AvroLayout.Kind.OTHER || !cells.isInRange(field)) {
        value(cells, field);
      }
    }
  }

  private Map<String, @Nullable Object> partition(AvroCells cells) {
    if (partitioning.length == 0) {
      return Map.of();
    }
    Map<String, @Nullable Object> values = new HashMap<>();
    for (int field : partitioning) {
      values.put(fields.get(field).name(), value(cells, field));
    }
    return values;
  }

  private void write(AvroCells cells, int field, FlatRows rows, int column) {
    AvroLayout.Kind kind = layout.kind(field);
    if (cells.isNull(field) || kind == AvroLayout.Kind.OTHER) {
      rows.value(column, value(cells, field));
    } else if (kind == AvroLayout.Kind.TEXT) {
      rows.text(column, cells.bytes(), cells.start(field), cells.length(field));
    } else {
      rows.number(column, cells.number(field));
    }
  }

  private @Nullable Object value(AvroCells cells, int field) {
    return shaper.value(fields.get(field), cells.value(field));
  }
}
