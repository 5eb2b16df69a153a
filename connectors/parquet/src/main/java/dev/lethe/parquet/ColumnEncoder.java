package dev.lethe.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Turns one optional column's values into version 1 pages: plain, or by dictionary for text with
 * few distinct values. Parquet's own column writer took a quarter of the stream's time.
 */
public final class ColumnEncoder {
  private static final int PAGE_BYTES = 256 << 10;
  private static final int PAGE_ROWS = 20_000;
  private static final short NULL = -1;

  private final PrimitiveType type;
  private final PageWriter pages;
  private final boolean keepsStatistics;
  private final PlainValues plain = new PlainValues();
  private Statistics<?> statistics;

  /** While there is one, no page has been written, and the codes hold every row. */
  private @Nullable TextDictionary dictionary;

  /** For each row of the page: {@link #NULL}, its place in the dictionary, or else zero. */
  private short[] codes = new short[64];

  private int rows;
  private boolean hasNull;
  private byte[] lowest = {};
  private byte[] highest = {};

  public ColumnEncoder(
      PrimitiveType type, boolean isText, PageWriter pages, boolean keepsStatistics) {
    this.type = type;
    this.pages = pages;
    this.keepsStatistics = keepsStatistics;
    this.statistics = newStatistics();
    this.dictionary = isText ? new TextDictionary() : null;
  }

  public void none() {
    statistics.incrementNumNulls();
    hasNull = true;
    endRow(NULL);
  }

  /** A whole number, a day, microseconds, unscaled digits, or the bits of a real number. */
  public void number(long number) {
    switch (type.getPrimitiveTypeName()) {
      case INT32, FLOAT -> plain.number(number, Integer.BYTES);
      case BOOLEAN -> plain.bit(number);
      default -> plain.number(number, Long.BYTES);
    }
    observe(number);
    endRow(0);
  }

  public void text(byte[] text, int start, int length) {
    if (dictionary != null) {
      int code = dictionary.code(text, start, length);
      if (code != TextDictionary.FULL) {
        endRow(code);
        return;
      }
      giveUp(dictionary);
    }
    plain.text(text, start, length);
    observe(text, start, length);
    endRow(0);
  }

  /** A value as {@link TextPages} visits it. */
  void plain(byte @Nullable [] bytes, int start, int length) {
    if (bytes == null) {
      none();
    } else if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY) {
      text(bytes, start, length);
    } else {
      number(TextPages.number(bytes, start, length));
    }
  }

  /**
   * A text of another file's dictionary. {@code known} remembers the code that each has got here,
   * plus one.
   */
  void entry(byte[] texts, int start, int length, int[] known, int entry) {
    if (dictionary != null && known[entry] > 0) {
      endRow(known[entry] - 1);
    } else {
      text(texts, start, length);
      known[entry] = dictionary == null ? 0 : codes[rows - 1] + 1;
    }
  }

  /**
   * Takes so many values as they lie in a plain page, and answers where they end. Zero is text's
   * width.
   */
  int run(byte[] page, int start, int count, int width) {
    if (dictionary != null) {
      giveUp(dictionary);
    }
    int end = start;
    for (int left = count; left > 0; ) {
      int from = end;
      int taken = 0;
      for (int room = PAGE_BYTES - plain.size();
          taken < left && rows + taken < PAGE_ROWS && end - from < room;
          taken++) {
        end = width == 0 ? observeText(page, end) : observeNumber(page, end, width);
      }
      plain.encoded(page, from, end - from);
      codes = codes.length > rows + taken ? codes : Arrays.copyOf(codes, PAGE_ROWS + 1);
      Arrays.fill(codes, rows, rows + taken, (short) 0);
      rows += taken;
      left -= taken;
      if (rows == PAGE_ROWS || plain.size() >= PAGE_BYTES) {
        Uncheck.run(this::flush);
      }
    }
    return end;
  }

  private int observeText(byte[] page, int at) {
    int length = TextPages.length(page, at);
    observe(page, at + Integer.BYTES, length);
    return at + Integer.BYTES + length;
  }

  private int observeNumber(byte[] page, int at, int width) {
    if (keepsStatistics) {
      observe(TextPages.number(page, at, width));
    }
    return at + width;
  }

  private void observe(long number) {
    switch (type.getPrimitiveTypeName()) {
      case INT32 -> statistics.updateStats((int) number);
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) number));
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(number));
      case BOOLEAN -> statistics.updateStats(number == 1);
      default -> statistics.updateStats(number);
    }
  }

  private void observe(byte[] text, int start, int length) {
    // Parquet compares byte by byte, and few values are a new bound.
    if (keepsStatistics
        && (!statistics.hasNonNullValue()
            || Arrays.compareUnsigned(text, start, start + length, lowest, 0, lowest.length) < 0
            || Arrays.compareUnsigned(text, start, start + length, highest, 0, highest.length)
                > 0)) {
      statistics.updateStats(Binary.fromReusedByteArray(text, start, length));
      lowest = statistics.getMinBytes();
      highest = statistics.getMaxBytes();
    }
  }

  private void giveUp(TextDictionary full) {
    short[] earlier = Arrays.copyOf(codes, rows);
    dictionary = null;
    rows = 0;
    statistics = newStatistics();
    for (short code : earlier) {
      if (code == NULL) {
        none();
      } else {
        text(full.texts.bytes(), full.start(code), full.length(code));
      }
    }
  }

  private void endRow(int code) {
    if (rows == codes.length) {
      codes = Arrays.copyOf(codes, 2 * rows);
    }
    codes[rows++] = (short) code;
    if (dictionary == null && (rows == PAGE_ROWS || plain.size() >= PAGE_BYTES)) {
      Uncheck.run(this::flush);
    }
  }

  /** Writes the rows that are in no page yet. After a dictionary's page, no row may follow. */
  @SuppressWarnings("deprecation")
  public // Version 1 pages name their dictionary encoding so.
  void flush() throws IOException {
    TextDictionary used = dictionary;
    if (used != null && used.size() > 0) {
      IntStream.range(0, used.size())
          .forEach(code -> observe(used.texts.bytes(), used.start(code), used.length(code)));
      int width = BytesUtils.getWidthFromMaxInt(used.size() - 1);
      pages.writeDictionaryPage(
          new DictionaryPage(used.texts.take(), used.size(), Encoding.PLAIN_DICTIONARY));
      writePage(
          BytesInput.concat(BytesInput.from(new byte[] {(byte) width}), runs(width, false)),
          Encoding.PLAIN_DICTIONARY);
    } else if (rows > 0) {
      writePage(plain.take(), Encoding.PLAIN);
    }
  }

  private void writePage(BytesInput values, Encoding encoding) throws IOException {
    BytesInput levels = hasNull ? runs(1, true) : noNulls(rows);
    hasNull = false;
    pages.writePage(
        BytesInput.concat(BytesInput.fromInt((int) levels.size()), levels, values),
        rows,
        rows,
        statistics,
        Encoding.RLE,
        Encoding.RLE,
        encoding);
    statistics = newStatistics();
    rows = 0;
  }

  /** With no null, the levels are one run of ones. */
  static BytesInput noNulls(int rows) {
    return BytesInput.concat(
        BytesInput.fromUnsignedVarInt(rows << 1), BytesInput.from(new byte[] {1}));
  }

  /** Whether each row has a value, or else the codes of those that have. */
  private BytesInput runs(int width, boolean levels) throws IOException {
    RunLengthBitPackingHybridEncoder runs =
        new RunLengthBitPackingHybridEncoder(width, 64, PAGE_BYTES, new HeapByteBufferAllocator());
    for (int row = 0; row < rows; row++) {
      if (levels) {
        runs.writeInt(codes[row] == NULL ? 0 : 1);
      } else if (codes[row] != NULL) {
        runs.writeInt(codes[row]);
      }
    }
    return runs.toBytes();
  }

  private Statistics<?> newStatistics() {
    return keepsStatistics ? Statistics.createStats(type) : Statistics.noopStats(type);
  }
}
