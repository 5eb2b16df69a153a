package dev.lethe.parquet;

import dev.lethe.table.KeyFilter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Reads one row group of a flat column, of text or of numbers' bytes, where it lies in the pages.
 * Parquet's own reader makes three objects for each value, which was most of the time of a search.
 */
public final class TextPages {
  /** Gets a column's values as UTF-8, and whole numbers in decimal. */
  public interface Visitor {
    /** The bytes are null for a null, and are only lent. */
    void visit(int row, byte @Nullable [] text, int start, int length);
  }

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  @SuppressWarnings("deprecation") // Version 1 pages name their dictionary encoding so.
  private static final Set<Encoding> KNOWN =
      Set.of(
          Encoding.PLAIN,
          Encoding.RLE,
          Encoding.PLAIN_DICTIONARY,
          Encoding.RLE_DICTIONARY,
          Encoding.BIT_PACKED);

  private final PageReader pages;
  private final boolean takesNulls;
  private final int width;
  private final int prefix;
  private byte[] dictionary = new byte[0];

  /** Where each entry's length stands in the dictionary. Its text follows that. */
  private int[] entries = new int[0];

  /** {@code width} is that of a number, or zero for text, which has its length in front. */
  public TextPages(PageReader pages, boolean takesNulls, int width) throws IOException {
    this.width = width;
    this.prefix = width == 0 ? Integer.BYTES : 0;
    this.pages = pages;
    this.takesNulls = takesNulls;
    DictionaryPage page = pages.readDictionaryPage();
    if (page != null) {
      dictionary = bytes(page.getBytes());
      entries = new int[page.getDictionarySize()];
      for (int i = 0, at = 0; i < entries.length; at += prefix + size(dictionary, at)) {
        entries[i++] = at;
      }
    }
  }

  public static boolean reads(ColumnChunkMetaData chunk) {
    // Writers name BIT_PACKED for the levels that a flat column does not have. Alone, it is for
    // real ones.
    return KNOWN.containsAll(chunk.getEncodings()) && chunk.getEncodings().contains(Encoding.RLE);
  }

  /** Whether any entry of the dictionary passes a test. Each one is tested. */
  public boolean anyEntry(KeyFilter.TextTest test) {
    boolean any = false;
    for (int at : entries) {
      any |= test.passes(dictionary, at + Integer.BYTES, length(dictionary, at));
    }
    return any;
  }

  /**
   * Visits the rows, numbered from {@code first}. It skips the pages that have none of the wanted
   * ones.
   */
  public void visit(int first, @Nullable BitSet wanted, Visitor visitor) throws IOException {
    pages(first, wanted, (page, from, end) -> visit(new Opened(page), from, end, visitor));
  }

  /** Adds the wanted rows to another column. Where a page has no nulls, they go in whole runs. */
  public void copy(int first, BitSet wanted, ColumnEncoder out) throws IOException {
    int[] known = new int[entries.length];
    pages(
        first,
        wanted,
        (stored, from, end) -> {
          Opened page = new Opened(stored);
          if (!page.isFull(end - from) || (page.codes != null && width > 0)) {
            visit(
                page,
                from,
                end,
                (row, bytes, start, length) -> {
                  if (wanted.get(row)) {
                    out.plain(bytes, start, length);
                  }
                });
          } else if (page.codes != null) {
            for (int row = from; row < end; row++) {
              int code = page.codes.readInt();
              if (wanted.get(row)) {
                out.entry(
                    dictionary,
                    entries[code] + prefix,
                    size(dictionary, entries[code]),
                    known,
                    code);
              }
            }
          } else {
            copyRuns(page, from, end, wanted, out);
          }
        });
  }

  private void copyRuns(Opened page, int first, int end, BitSet wanted, ColumnEncoder out) {
    int at = page.values;
    for (int row = first; row < end; row++) {
      int runEnd = Math.min(end, wanted.nextClearBit(row));
      at = out.run(page.data, at, runEnd - row, width);
      row = runEnd;
      at += row < end ? prefix + size(page.data, at) : 0;
    }
  }

  private interface PageAction {
    void on(DataPage page, int first, int end) throws IOException;
  }

  private void pages(int first, @Nullable BitSet wanted, PageAction action) throws IOException {
    int row = first;
    while (wanted == null || wanted.nextSetBit(row) >= 0) {
      DataPage page = pages.readPage();
      if (page == null) {
        return;
      }
      int end = row + page.getValueCount();
      if (wanted == null || wanted.nextSetBit(row) < end) {
        action.on(page, row, end);
      }
      row = end;
    }
  }

  /** One page's bytes, and where its parts begin. */
  private final class Opened {
    final byte[] data;
    final int values;
    final byte[] levels;
    final @Nullable RunLengthBitPackingHybridDecoder codes;

    Opened(DataPage page) throws IOException {
      data =
          bytes(
              page instanceof DataPageV2 second
                  ? second.getData()
                  : ((DataPageV1) page).getBytes());
      Encoding encoding =
          page instanceof DataPageV2 second
              ? second.getDataEncoding()
              : ((DataPageV1) page).getValueEncoding();
      values = takesNulls && page instanceof DataPageV1 ? Integer.BYTES + length(data, 0) : 0;
      levels =
          page instanceof DataPageV2 second
              ? bytes(second.getDefinitionLevels())
              : Arrays.copyOfRange(data, Math.min(values, Integer.BYTES), values);
      // A page of nulls alone may end before the width of its codes.
      codes =
          encoding.usesDictionary() && values < data.length
              ? new RunLengthBitPackingHybridDecoder(
                  data[values], new ByteArrayInputStream(data, values + 1, data.length))
              : null;
    }

    /** True only if no row is null: the levels are then one run of ones. */
    boolean isFull(int rows) throws IOException {
      return !takesNulls || Arrays.equals(levels, bytes(ColumnEncoder.noNulls(rows)));
    }
  }

  private void visit(Opened page, int first, int end, Visitor visitor) throws IOException {
    byte[] data = page.data;
    int at = page.values;
    RunLengthBitPackingHybridDecoder codes = page.codes;
    RunLengthBitPackingHybridDecoder levels =
        page.isFull(end - first)
            ? null
            : new RunLengthBitPackingHybridDecoder(1, new ByteArrayInputStream(page.levels));
    for (int row = first; row < end; row++) {
      if (levels != null && levels.readInt() == 0) {
        visitor.visit(row, null, 0, 0);
      } else if (codes != null) {
        int entry = entries[codes.readInt()];
        visitor.visit(row, dictionary, entry + prefix, size(dictionary, entry));
      } else {
        int length = size(data, at);
        visitor.visit(row, data, at + prefix, length);
        at += prefix + length;
      }
    }
  }

  private int size(byte[] bytes, int at) {
    return width == 0 ? length(bytes, at) : width;
  }

  /** A number that was visited, as {@link ColumnEncoder#number} takes it. */
  static long number(byte[] bytes, int at, int width) {
    return width == Integer.BYTES
        ? length(bytes, at)
        : Integer.toUnsignedLong(length(bytes, at))
            | (long) length(bytes, at + Integer.BYTES) << Integer.SIZE;
  }

  static int length(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  static byte[] bytes(BytesInput input) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(input.size())];
    IOUtils.readFully(input.toInputStream(), bytes);
    return bytes;
  }
}
