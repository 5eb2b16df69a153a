package dev.lethe.delta.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.LongMath;
import dev.lethe.fault.Refusal;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.subject.StandIns;
import java.io.IOException;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one column of one row group afresh, so that no dictionary or statistic keeps an old
 * value.
 */
final class ChunkRewrite {
  private final ColumnReader in;
  private final ColumnWriter out;
  private final PrimitiveType.PrimitiveTypeName type;
  private final int valueLevel;

  private final Column column;

  private ChunkRewrite(Column column, ColumnReader in, ColumnWriter out) {
    this.column = column;
    this.in = in;
    this.out = out;
    this.type = in.getDescriptor().getPrimitiveType().getPrimitiveTypeName();
    this.valueLevel = in.getDescriptor().getMaxDefinitionLevel();
  }

  /** One row group, and the rows that stay, by their numbers in the file. */
  record Rows(int group, int first, int end, BitSet staying) {}

  /**
   * One chunk, and what becomes of it.
   *
   * @param schema has this column alone
   * @param edits by a row's number in the file
   * @param int96Micros is told of each INT96 time that is written
   */
  record Column(
      ColumnChunkMetaData chunk,
      MessageType schema,
      boolean keepsStatistics,
      IntFunction<@Nullable LeafEdit> edits,
      LongConsumer int96Micros) {}

  /** Appends the column to the row group that is being written. */
  static void write(
      ParquetFileReader reader,
      Column column,
      Rows rows,
      CompressionCodecFactory codecs,
      ParquetFileWriter file)
      throws IOException {
    ColumnChunkMetaData chunk = column.chunk();
    MessageType schema = column.schema();
    EncodingStats encodings = chunk.getEncodingStats();
    ParquetProperties properties =
        ParquetProperties.builder()
            // Trying a dictionary on values that hardly repeat would cost more than all the rest.
            .withDictionaryEncoding(
                encodings == null
                    ? chunk.hasDictionaryPage()
                    : !encodings.hasNonDictionaryEncodedPages()
                        && chunk.getFirstDataPageOffset() - chunk.getStartingPos()
                            < 2 * chunk.getValueCount())
            .withStatisticsEnabled(column.keepsStatistics())
            .withSizeStatisticsEnabled(false)
            .build();
    reader.setRequestedSchema(schema);
    try (PageReadStore old = reader.readRowGroup(rows.group());
        ColumnChunkPageWriteStore pages =
            new ColumnChunkPageWriteStore(
                codecs.getCompressor(ParquetFiles.codecAfter(chunk)),
                schema,
                new HeapByteBufferAllocator(),
                ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH);
        ColumnWriteStore store = properties.newColumnWriteStore(schema, pages)) {
      ColumnReader in = ParquetFiles.column(reader, old, schema);
      new ChunkRewrite(column, in, store.getColumnWriter(in.getDescriptor())).copy(rows, store);
      store.flush();
      pages.flushToFileWriter(file);
    }
  }

  private void copy(Rows rows, ColumnWriteStore store) {
    long left = column.chunk().getValueCount();
    for (int row = rows.first(); row < rows.end(); row++) {
      boolean dropped = !rows.staying().get(row);
      LeafEdit edit = column.edits().apply(row);
      do {
        if (dropped) {
          skip();
        } else if (edit == null || in.getCurrentDefinitionLevel() < edit.node().present()) {
          keep();
        } else {
          change(edit, row);
        }
        in.consume();
      } while (--left > 0 && in.getCurrentRepetitionLevel() > 0);
      if (!dropped) {
        store.endRecord();
      }
    }
    if (left != 0) {
      throw new Refusal(
          "A data file's column does not have the rows that its footer counts. Repair the table.");
    }
  }

  private void skip() {
    if (in.getCurrentDefinitionLevel() == valueLevel) {
      in.skip();
    }
  }

  private void keep() {
    int repetition = in.getCurrentRepetitionLevel();
    int level = in.getCurrentDefinitionLevel();
    if (level < valueLevel) {
      out.writeNull(repetition, level);
      return;
    }
    switch (type) {
      case BOOLEAN -> out.write(in.getBoolean(), repetition, level);
      case INT32 -> out.write(in.getInteger(), repetition, level);
      case INT64 -> out.write(in.getLong(), repetition, level);
      case FLOAT -> out.write(in.getFloat(), repetition, level);
      case DOUBLE -> out.write(in.getDouble(), repetition, level);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> out.write(in.getBinary(), repetition, level);
      case INT96 -> writeTime(in.getBinary(), repetition);
    }
  }

  private void change(LeafEdit edit, int row) {
    int repetition = in.getCurrentRepetitionLevel();
    if (repetition > edit.node().repeats()) {
      // A further item of a list or a map inside the field, which its first item has replaced.
      skip();
    } else if (edit.sparesStandIns() && StandIns.isErased(in.getBinary().toStringUsingUTF8())) {
      keep();
    } else if (edit.value() == null) {
      skip();
      out.writeNull(repetition, edit.level());
    } else {
      write(edit.value().apply(oldBytes(), row), repetition);
    }
  }

  private byte[] oldBytes() {
    if (in.getCurrentDefinitionLevel() < valueLevel) {
      return new byte[0];
    }
    return switch (type) {
      case INT32 -> Integer.toString(in.getInteger()).getBytes(UTF_8);
      case INT64 -> Long.toString(in.getLong()).getBytes(UTF_8);
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> in.getBinary().getBytes();
      case BOOLEAN, FLOAT, DOUBLE -> {
        // These types have one stand-in each.
        in.skip();
        yield new byte[0];
      }
    };
  }

  private void write(Object value, int repetition) {
    switch (type) {
      case BOOLEAN -> out.write((Boolean) value, repetition, valueLevel);
      case INT32 -> out.write((int) (Integer) value, repetition, valueLevel);
      case INT64 -> out.write((long) (Long) value, repetition, valueLevel);
      case FLOAT -> out.write((float) (Float) value, repetition, valueLevel);
      case DOUBLE -> out.write((double) (Double) value, repetition, valueLevel);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> out.write((Binary) value, repetition, valueLevel);
      case INT96 -> writeTime((Binary) value, repetition);
    }
  }

  private void writeTime(Binary int96, int repetition) {
    NanoTime time = NanoTime.fromBinary(int96);
    column
        .int96Micros()
        .accept(
            LongMath.saturatedAdd(
                TimeUnit.DAYS.toMicros(time.getJulianDay() - LeafEdit.JULIAN_DAY_OF_1970),
                TimeUnit.NANOSECONDS.toMicros(time.getTimeOfDayNanos())));
    out.write(int96, repetition, valueLevel);
  }
}
