package dev.lethe.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lethe.settings.Place;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * A Parquet footer as it is stored. Parquet's Java library writes some things there that it reads
 * back itself, and that other readers refuse or misread.
 */
public final class Footers {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
  private static final int TRAILER_BYTES = Integer.BYTES + MAGIC.length;

  private Footers() {}

  public static FileMetaData read(Place file) throws IOException {
    InputFile input = ParquetFiles.input(file);
    try (SeekableInputStream in = input.newStream()) {
      return read(in, input.getLength());
    }
  }

  public static FileMetaData read(SeekableInputStream in, long fileBytes) throws IOException {
    in.seek(fileBytes - TRAILER_BYTES);
    int length = BytesUtils.readIntLittleEndian(in);
    in.seek(fileBytes - TRAILER_BYTES - length);
    return Util.readFileMetaData(new ByteArrayInputStream(in.readNBytes(length)));
  }

  public static boolean needsMending(FileMetaData footer) {
    FileMetaData mended = footer.deepCopy();
    mend(mended);
    return !mended.equals(footer);
  }

  /** The last bytes of a file, with its footer mended. Those of a write that failed have none. */
  static byte[] mended(byte[] tail) throws IOException {
    int end = tail.length - TRAILER_BYTES;
    if (end < 0 || !Arrays.equals(tail, end + Integer.BYTES, tail.length, MAGIC, 0, MAGIC.length)) {
      return tail;
    }
    int start = end - BytesUtils.readIntLittleEndian(tail, end);
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(tail, start, end - start));
    mend(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream(tail.length);
    out.write(tail, 0, start);
    Util.writeFileMetaData(footer, out);
    BytesUtils.writeIntLittleEndian(out, out.size() - start);
    out.write(MAGIC);
    return out.toByteArray();
  }

  private static void mend(FileMetaData footer) {
    List<ColumnChunk> chunks =
        footer.getRow_groups().stream().flatMap(group -> group.getColumns().stream()).toList();
    // A copied chunk may have no page index, and parquet-rs wants one for all chunks or for none.
    if (!chunks.stream().allMatch(ColumnChunk::isSetOffset_index_offset)) {
      chunks.forEach(Footers::dropPageIndex);
    }
    chunks.stream().map(ColumnChunk::getMeta_data).forEach(Footers::mend);
  }

  public static void dropPageIndex(ColumnChunk chunk) {
    chunk.unsetOffset_index_offset();
    chunk.unsetOffset_index_length();
    chunk.unsetColumn_index_offset();
    chunk.unsetColumn_index_length();
  }

  private static void mend(ColumnMetaData column) {
    // The library's zero and -1 stand for "not known", which the format says by leaving them out.
    if (column.getDictionary_page_offset() == 0) {
      column.unsetDictionary_page_offset();
    }
    Statistics statistics = column.getStatistics();
    if (statistics == null) {
      return;
    }
    if (statistics.getNull_count() < 0) {
      statistics.unsetNull_count();
    }
    // What is left where the bounds were too long to write. parquet-rs reads it as "no nulls".
    if (statistics.equals(new Statistics())) {
      column.unsetStatistics();
    }
    // The format forbids NaN as a bound: a reader that compares with it skips every row.
    if (Stream.of(statistics.getMin_value(), statistics.getMax_value())
        .anyMatch(bound -> bound != null && isNaN(bound, column))) {
      statistics.unsetMin();
      statistics.unsetMax();
      statistics.unsetMin_value();
      statistics.unsetMax_value();
    }
  }

  private static boolean isNaN(byte[] bound, ColumnMetaData column) {
    ByteBuffer number = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
    return switch (column.getType()) {
      case FLOAT -> Float.isNaN(number.getFloat());
      case DOUBLE -> Double.isNaN(number.getDouble());
      case BOOLEAN, INT32, INT64, INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> false;
    };
  }
}
