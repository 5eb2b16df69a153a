package dev.lethe.lake;

import static java.util.Objects.requireNonNull;

import dev.lethe.lake.internal.Kernel;
import dev.lethe.lake.internal.TableFaults;
import dev.lethe.settings.Place;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A data file, read and rewritten one flat column at a time, with no object for each value. Columns
 * are named in lower case. Ask {@link #reads} first: what this cannot read, {@link TableScan} can.
 */
public final class FlatFile implements AutoCloseable {
  /** Gets a column's values as UTF-8, and whole numbers in decimal. */
  public interface Visitor {
    /** The bytes are null for a null, and are only lent. */
    void visit(int row, byte @Nullable [] text, int start, int length);
  }

  private final Snapshot snapshot;
  private final HadoopInputFile input;
  private final ParquetFileReader reader;
  private final MessageType schema;

  private FlatFile(Snapshot snapshot, Place file) throws IOException {
    Configuration hadoop = Kernel.of(file).hadoop();
    this.snapshot = snapshot;
    this.input = HadoopInputFile.fromPath(new Path(file.toString()), hadoop);
    this.reader =
        ParquetFileReader.open(
            input, HadoopReadOptions.builder(hadoop).withUseHadoopVectoredIo(false).build());
    this.schema = reader.getFileMetaData().getSchema();
  }

  /** Whether the file's rows and columns are the table's, with nothing laid over them. */
  public static boolean suits(Snapshot snapshot, TableScan.DataFile file) {
    return !file.hasDeletionVector()
        && snapshot
            .getTableProperties()
            .getOrDefault("delta.columnMapping.mode", "none")
            .equals("none");
  }

  public static FlatFile open(Snapshot snapshot, TableScan.DataFile file) {
    try {
      return Uncheck.get(() -> new FlatFile(snapshot, file.path()));
    } catch (RuntimeException failure) {
      throw TableFaults.ofFile(Kernel.folder(snapshot), file.path(), failure);
    }
  }

  public int rows() {
    return Math.toIntExact(reader.getRecordCount());
  }

  /** Whether each of these columns is flat in the file, or is not in the table at all. */
  public boolean reads(Collection<String> names) {
    return names.stream().allMatch(name -> field(name).isEmpty() || column(name).isPresent());
  }

  private Optional<StructField> field(String name) {
    return DeltaTypes.child(snapshot.getSchema(), name);
  }

  private Optional<FlatColumn> column(String name) {
    return field(name)
        .filter(
            field ->
                schema.containsField(field.getName())
                    && !snapshot.getPartitionColumnNames().contains(field.getName()))
        .flatMap(FlatColumn::of)
        .filter(column -> column.isStoredAs(schema.getType(column.parquet().getName())));
  }

  /** How many rows have no value in a column, if the footer tells. */
  public OptionalLong nulls(String name) {
    if (field(name).isEmpty()) {
      return OptionalLong.of(rows());
    }
    List<ColumnChunkMetaData> chunks =
        reader.getRowGroups().stream()
            .flatMap(group -> group.getColumns().stream())
            .filter(chunk -> chunk.getPath().toDotString().equalsIgnoreCase(name))
            .toList();
    return column(name).isPresent()
            && chunks.stream()
                .allMatch(
                    chunk -> chunk.getStatistics() != null && chunk.getStatistics().isNumNullsSet())
        ? OptionalLong.of(
            chunks.stream().mapToLong(chunk -> chunk.getStatistics().getNumNulls()).sum())
        : OptionalLong.empty();
  }

  public void visit(String name, Visitor visitor) {
    FlatColumn column = column(name).orElseThrow();
    int row = 0;
    for (int group : groups()) {
      ColumnReader in = values(group, column);
      for (int end = row + rows(group); row < end; row++, in.consume()) {
        if (in.getCurrentDefinitionLevel() == 0) {
          visitor.visit(row, null, 0, 0);
        } else {
          ByteBuffer text = column.text(in);
          visitor.visit(row, text.array(), text.arrayOffset() + text.position(), text.remaining());
        }
      }
    }
  }

  /** Passes on some columns of some rows, with each row's number, as {@link TableScan} would. */
  public void read(
      Collection<String> names,
      BitSet wanted,
      ObjIntConsumer<Map<String, @Nullable Object>> action) {
    List<FlatColumn> columns =
        names.stream().flatMap(name -> column(name).stream()).distinct().toList();
    int first = 0;
    for (int group : groups()) {
      int end = Math.min(first + rows(group), wanted.length());
      if (!wanted.get(first, Math.max(first, end)).isEmpty()) {
        List<ColumnReader> readers = columns.stream().map(column -> values(group, column)).toList();
        int at = first;
        for (int row = wanted.nextSetBit(first);
            row >= 0 && row < end;
            row = wanted.nextSetBit(row + 1)) {
          Map<String, @Nullable Object> values = new LinkedHashMap<>();
          for (int i = 0; i < columns.size(); i++) {
            skip(readers.get(i), row - at);
            values.put(
                columns.get(i).parquet().getName().toLowerCase(Locale.ROOT),
                columns.get(i).read(readers.get(i)));
          }
          at = row;
          action.accept(values, row);
        }
      }
      first += rows(group);
    }
  }

  private static void skip(ColumnReader in, int rows) {
    for (int i = 0; i < rows; i++) {
      if (in.getCurrentDefinitionLevel() > 0) {
        in.skip();
      }
      in.consume();
    }
  }

  /**
   * Writes a copy in which some rows have new values in the named columns. Those columns are
   * encoded afresh, so no dictionary or statistic keeps an old value. The others are copied as
   * bytes.
   */
  public void rewrite(
      LakeTable table,
      Set<String> names,
      SortedMap<Integer, Map<String, @Nullable Object>> changed,
      Place target) {
    Uncheck.run(
        () -> {
          try (ParquetFileWriter out = FlatRows.create(target, schema);
              SeekableInputStream bytes = input.newStream()) {
            int first = 0;
            for (int group : groups()) {
              out.startBlock(rows(group));
              BlockMetaData block = reader.getRowGroups().get(group);
              for (ColumnChunkMetaData chunk : block.getColumns()) {
                ColumnDescriptor descriptor =
                    schema.getColumnDescription(chunk.getPath().toArray());
                String name = descriptor.getPath()[0].toLowerCase(Locale.ROOT);
                if (names.contains(name)) {
                  encode(table, name, group, first, changed, out);
                } else {
                  out.appendColumnChunk(
                      descriptor,
                      bytes,
                      chunk,
                      null,
                      reader.readColumnIndex(chunk),
                      reader.readOffsetIndex(chunk));
                }
              }
              out.endBlock();
              first += rows(group);
            }
            out.end(reader.getFileMetaData().getKeyValueMetaData());
          }
        });
  }

  private void encode(
      LakeTable table,
      String name,
      int group,
      int first,
      SortedMap<Integer, Map<String, @Nullable Object>> changed,
      ParquetFileWriter out)
      throws IOException {
    ColumnReader in = values(group, column(name).orElseThrow());
    BitSet changes = new BitSet();
    changed.keySet().forEach(changes::set);
    try (FlatRows fresh = new FlatRows(table, List.of(field(name).orElseThrow()), List.of())) {
      for (int row = first, end = first + rows(group); row < end; row++) {
        if (changes.get(row)) {
          fresh.value(0, requireNonNull(changed.get(row)).get(name));
        } else {
          fresh.copy(0, in);
        }
        fresh.endRow();
        skip(in, 1);
      }
      fresh.writeColumns(out);
    }
  }

  private List<Integer> groups() {
    return IntStream.range(0, reader.getRowGroups().size())
        .filter(group -> rows(group) > 0)
        .boxed()
        .toList();
  }

  private int rows(int group) {
    return Math.toIntExact(reader.getRowGroups().get(group).getRowCount());
  }

  private ColumnReader values(int group, FlatColumn column) {
    MessageType alone =
        new MessageType(schema.getName(), schema.getType(column.parquet().getName()));
    reader.setRequestedSchema(alone);
    return new ColumnReadStoreImpl(
            Uncheck.get(() -> reader.readRowGroup(group)),
            new GroupRecordConverter(alone).getRootConverter(),
            alone,
            reader.getFileMetaData().getCreatedBy())
        .getColumnReader(alone.getColumns().get(0));
  }

  @Override
  public void close() {
    Uncheck.run(reader::close);
  }
}
