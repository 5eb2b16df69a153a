package dev.lethe.delta;

import dev.lethe.parquet.ColumnEncoder;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.parquet.ThriftyCompressor;
import dev.lethe.settings.Place;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Rows of flat columns, encoded as Parquet pages in memory as they are given. Kernel's writer wants
 * an object for each value, and takes several times as long.
 */
public final class FlatRows implements AutoCloseable {
  private static final int COMPRESSOR_BYTES = 64 << 10;

  private final FlatColumn[] columns;
  private final ColumnEncoder[] writers;
  private final MessageType schema;
  private final CompressionCodecFactory codecs;
  private final List<ColumnChunkPageWriteStore> pages;

  private int size;

  /** Parquet's own statistics are kept for the named columns only. */
  public FlatRows(LakeTable table, List<StructField> fields, Collection<String> statistics) {
    this.columns =
        fields.stream().map(field -> FlatColumn.of(field).orElseThrow()).toArray(FlatColumn[]::new);
    this.schema =
        new MessageType("lethe", Arrays.stream(columns).<Type>map(FlatColumn::parquet).toList());
    this.codecs = new CodecFactory(Kernel.of(table.folder()).hadoop(), COMPRESSOR_BYTES);
    this.pages =
        schema.getFields().stream()
            .map(
                column ->
                    new ColumnChunkPageWriteStore(
                        new ThriftyCompressor(codecs.getCompressor(CompressionCodecName.SNAPPY)),
                        new MessageType(schema.getName(), column),
                        new HeapByteBufferAllocator(),
                        ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH))
            .toList();
    this.writers =
        IntStream.range(0, columns.length)
            .mapToObj(
                i ->
                    new ColumnEncoder(
                        columns[i].parquet(),
                        columns[i].isText(),
                        pages.get(i).getPageWriter(schema.getColumns().get(i)),
                        statistics.contains(fields.get(i).getName())))
            .toArray(ColumnEncoder[]::new);
  }

  /** Whether rows of these columns can be written this way. */
  public static boolean suit(Snapshot snapshot, List<StructField> fields) {
    return LakeTable.hasBaseProtocol(snapshot)
        && fields.stream().allMatch(field -> FlatColumn.of(field).isPresent());
  }

  public void text(int column, byte[] utf8, int start, int length) {
    writers[column].text(utf8, start, length);
  }

  /** A whole number, a day, microseconds, or the bits of a real number. */
  public void number(int column, long number) {
    writers[column].number(number);
  }

  public void value(int column, @Nullable Object value) {
    columns[column].write(writers[column], value);
  }

  /** Adds some rows of a file that {@link FlatFile#reads} all of these columns. */
  public void copy(FlatFile from, BitSet rows) {
    for (int column = 0; column < columns.length; column++) {
      from.copy(columns[column], rows, writers[column]);
    }
    size += rows.cardinality();
  }

  public void endRow() {
    size++;
  }

  public int size() {
    return size;
  }

  /** Writes the rows as a new file. */
  public void writeTo(Place file) {
    Uncheck.run(
        () -> {
          try (ParquetFileWriter out = ParquetFiles.create(file, schema)) {
            out.startBlock(size);
            writeColumns(out);
            out.endBlock();
            out.end(Map.of());
          }
        });
  }

  void writeColumns(ParquetFileWriter out) throws IOException {
    for (int column = 0; column < writers.length; column++) {
      writers[column].flush();
      pages.get(column).flushToFileWriter(out);
    }
  }

  @Override
  public void close() {
    pages.forEach(ColumnChunkPageWriteStore::close);
    codecs.release();
  }
}
