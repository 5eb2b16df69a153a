package dev.lethe.delta.purge;

import static java.util.Objects.requireNonNull;

import dev.lethe.parquet.Footers;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * Changes cells of a Parquet file so that the file, its footer and each column chunk stay where
 * they are. A reader that opens the file once for the footer and again for the rows may meet the
 * old one first and the new one then, and still reads right.
 */
final class ParquetPatch {
  private static final String PADDING = "padding";
  private static final int TRAILER_BYTES = 8;
  private static final int LONGEST_HEADER = 16;

  private final byte[] bytes;
  private final FileMetaData footer;
  private final int footerStart;

  /** Where each chunk, index and filter begins. */
  private final NavigableSet<Long> starts = new TreeSet<>();

  private ParquetPatch(Place file) throws IOException {
    this.bytes = Files.readAllBytes(file.path());
    this.footer = Footers.read(file);
    int end = bytes.length - TRAILER_BYTES;
    this.footerStart = end - BytesUtils.readIntLittleEndian(bytes, end);
    starts.add((long) footerStart);
    chunks().flatMap(ParquetPatch::parts).forEach(starts::add);
  }

  /**
   * Empty if a column no longer fits its place.
   *
   * @param cells for some columns that do not repeat, the new text or null in some rows
   */
  static Optional<byte[]> apply(
      Place file, Map<ColumnDescriptor, Map<Long, Optional<String>>> cells) throws IOException {
    ParquetPatch patch = new ParquetPatch(file);
    try (ParquetFileReader reader = ParquetFiles.open(file)) {
      List<ColumnDescriptor> columns = reader.getFileMetaData().getSchema().getColumns();
      long firstRow = 0;
      for (int group = 0; group < patch.footer.getRow_groupsSize(); group++) {
        RowGroup rows = patch.footer.getRow_groups().get(group);
        for (Map.Entry<ColumnDescriptor, Map<Long, Optional<String>>> column : cells.entrySet()) {
          EditedChunk chunk =
              new EditedChunk(reader, group, firstRow, column.getKey(), column.getValue());
          if (chunk.isChanged()
              && !patch.put(rows.getColumns().get(columns.indexOf(column.getKey())), chunk)) {
            return Optional.empty();
          }
        }
        firstRow += rows.getNum_rows();
      }
    }
    return patch.putFooter() ? Optional.of(patch.bytes) : Optional.empty();
  }

  private Stream<ColumnChunk> chunks() {
    return footer.getRow_groups().stream().flatMap(group -> group.getColumns().stream());
  }

  private static Stream<Long> parts(ColumnChunk chunk) {
    return Stream.of(
            start(chunk.getMeta_data()),
            chunk.getColumn_index_offset(),
            chunk.getOffset_index_offset(),
            chunk.getMeta_data().getBloom_filter_offset())
        .filter(offset -> offset > 0);
  }

  private static long start(ColumnMetaData chunk) {
    long dictionary = chunk.getDictionary_page_offset();
    return dictionary > 0
        ? Math.min(dictionary, chunk.getData_page_offset())
        : chunk.getData_page_offset();
  }

  private boolean put(ColumnChunk chunk, EditedChunk edited) throws IOException {
    ColumnMetaData old = chunk.getMeta_data();
    int start = Math.toIntExact(start(old));
    Optional<EditedChunk.Pages> pages = edited.within(old.getTotal_compressed_size());
    if (pages.isEmpty()) {
      return false;
    }
    // Up to whatever comes next: older writers repeat a chunk's bounds behind it.
    parts(chunk)
        .forEach(
            from ->
                Arrays.fill(
                    bytes,
                    from.intValue(),
                    requireNonNull(starts.higher(from)).intValue(),
                    (byte) 0));
    byte[] fresh = pages.get().bytes();
    System.arraycopy(fresh, 0, bytes, start, fresh.length);
    putFiller(start + fresh.length, (int) old.getTotal_compressed_size() - fresh.length);
    chunk.setFile_offset(start).setMeta_data(pages.get().describe(old, start));
    return true;
  }

  /** For a reader with the old footer, the rest of the chunk is a page of a kind that all skip. */
  private void putFiller(int at, int room) throws IOException {
    for (int body = room; body >= Math.max(0, room - LONGEST_HEADER); body--) {
      // A header has a number's length too, so one of two numbers gives the exact size.
      for (int unused : List.of(0, 64)) {
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        Util.writePageHeader(new PageHeader(PageType.INDEX_PAGE, unused, body), header);
        if (header.size() + body == room) {
          System.arraycopy(header.toByteArray(), 0, bytes, at, header.size());
          return;
        }
      }
    }
  }

  private boolean putFooter() throws IOException {
    // These only speed a read up. parquet-rs wants a page index for all chunks or for none.
    chunks().forEach(chunk -> chunk.getMeta_data().unsetEncoding_stats());
    chunks().forEach(Footers::dropPageIndex);
    if (footer.isSetKey_value_metadata()) {
      footer.getKey_value_metadata().removeIf(entry -> entry.getKey().strip().equals(PADDING));
    }
    KeyValue padding = new KeyValue(PADDING).setValue("");
    footer.addToKey_value_metadata(padding);
    int room = bytes.length - TRAILER_BYTES - footerStart;
    padding.setValue(" ".repeat(Math.max(0, room - stored().length - LONGEST_HEADER)));
    // The key is so short that each space in it adds exactly one byte.
    padding.setKey(PADDING + " ".repeat(Math.max(0, room - stored().length)));
    byte[] stored = stored();
    if (stored.length == room) {
      System.arraycopy(stored, 0, bytes, footerStart, room);
    }
    return stored.length == room;
  }

  private byte[] stored() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, out);
    return out.toByteArray();
  }
}
