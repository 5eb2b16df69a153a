package dev.lethe.lake;

import dev.lethe.settings.Place;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Rows of flat columns, encoded as Parquet pages in memory as they are given. Kernel's writer wants
 * an object for each value, and takes several times as long.
 */
public final class FlatRows implements AutoCloseable {
  private static final int PAGE_BYTES = 256 << 10;

  /** Small, so that a column of distinct values soon stops paying for a dictionary. */
  private static final int DICTIONARY_BYTES = 128 << 10;

  private final FlatColumn[] columns;
  private final ColumnWriter[] writers;
  private final MessageType schema;
  private final CompressionCodecFactory codecs;
  private final ColumnChunkPageWriteStore pages;
  private final ColumnWriteStore values;
  private int size;

  /** Parquet's own statistics are kept for the named columns only. */
  public FlatRows(LakeTable table, List<StructField> fields, Collection<String> statistics) {
    this.columns =
        fields.stream().map(field -> FlatColumn.of(field).orElseThrow()).toArray(FlatColumn[]::new);
    this.schema =
        new MessageType("lethe", Arrays.stream(columns).<Type>map(FlatColumn::parquet).toList());
    ParquetProperties.Builder properties =
        ParquetProperties.builder()
            .withPageSize(PAGE_BYTES)
            .withDictionaryPageSize(DICTIONARY_BYTES)
            .withSizeStatisticsEnabled(false);
    fields.forEach(
        field ->
            properties.withStatisticsEnabled(
                field.getName(), statistics.contains(field.getName())));
    this.codecs = new CodecFactory(Kernel.of(table.folder()).hadoop(), PAGE_BYTES);
    this.pages =
        new ColumnChunkPageWriteStore(
            codecs.getCompressor(CompressionCodecName.SNAPPY),
            schema,
            new HeapByteBufferAllocator(),
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH);
    this.values = properties.build().newColumnWriteStore(schema, pages);
    this.writers =
        schema.getColumns().stream().map(values::getColumnWriter).toArray(ColumnWriter[]::new);
  }

  /** Whether rows of these columns can be written this way. */
  public static boolean suit(Snapshot snapshot, List<StructField> fields) {
    return LakeTable.hasBaseProtocol(snapshot)
        && fields.stream().allMatch(field -> FlatColumn.of(field).isPresent());
  }

  public void text(int column, byte[] utf8, int start, int length) {
    writers[column].write(Binary.fromReusedByteArray(utf8, start, length), 0, 1);
  }

  /** A whole number, a day, microseconds, or the bits of a real number. */
  public void number(int column, long number) {
    columns[column].writeNumber(writers[column], number);
  }

  public void value(int column, @Nullable Object value) {
    columns[column].write(writers[column], value);
  }

  void copy(int column, ColumnReader from) {
    columns[column].copy(from, writers[column]);
  }

  public void endRow() {
    values.endRecord();
    size++;
  }

  public int size() {
    return size;
  }

  /** Writes the rows as a new file. */
  public void writeTo(Place file) {
    Uncheck.run(
        () -> {
          try (ParquetFileWriter out = create(file, schema)) {
            out.startBlock(size);
            writeColumns(out);
            out.endBlock();
            out.end(Map.of());
          }
        });
  }

  void writeColumns(ParquetFileWriter out) throws IOException {
    values.flush();
    pages.flushToFileWriter(out);
  }

  static ParquetFileWriter create(Place file, MessageType schema) throws IOException {
    ParquetFileWriter out =
        new ParquetFileWriter(
            HadoopOutputFile.fromPath(new Path(file.toString()), Kernel.of(file).hadoop()),
            schema,
            ParquetFileWriter.Mode.CREATE,
            ParquetWriter.DEFAULT_BLOCK_SIZE,
            0,
            null,
            ParquetProperties.builder().build());
    out.start();
    return out;
  }

  @Override
  public void close() {
    values.close();
    pages.close();
    codecs.release();
  }
}
