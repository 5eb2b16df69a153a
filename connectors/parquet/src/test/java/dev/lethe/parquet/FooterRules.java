package dev.lethe.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** What Parquet's format and its strictest readers ask of a footer, read as it is stored. */
public final class FooterRules {
  private FooterRules() {}

  public static FileMetaData read(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    return Util.readFileMetaData(from(bytes, footerStart(bytes)));
  }

  /** Gives a file the footer that another writer would have given it. */
  public static void edit(Path file, Consumer<FileMetaData> change) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    FileMetaData footer = read(file);
    change.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, footerStart(bytes));
    Util.writeFileMetaData(footer, out);
    int length = out.size() - footerStart(bytes);
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(length).array());
    out.write(bytes, 0, 4);
    Files.write(file, out.toByteArray());
  }

  public static List<ColumnChunk> chunks(FileMetaData footer) {
    return footer.getRow_groups().stream().flatMap(group -> group.getColumns().stream()).toList();
  }

  public static void check(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    FileMetaData footer = read(file);
    assertThat(footer.getColumn_orders()).isNotEmpty();
    assertThat(footer.getRow_groups()).noneMatch(RowGroup::isSetSorting_columns);
    assertThat(chunks(footer).stream().map(ColumnChunk::isSetOffset_index_offset).distinct())
        .as("all chunks have an offset index, or none has")
        .hasSize(1);
    for (ColumnChunk chunk : chunks(footer)) {
      ColumnMetaData column = chunk.getMeta_data();
      assertThat(chunk.isSetColumn_index_offset() && !chunk.isSetOffset_index_offset()).isFalse();
      checkPages(bytes, column);
      if (column.isSetStatistics()) {
        checkStatistics(column);
      }
      if (column.isSetSize_statistics()
          && column.getSize_statistics().getDefinition_level_histogramSize() > 0) {
        assertThat(
                column.getSize_statistics().getDefinition_level_histogram().stream()
                    .mapToLong(count -> count)
                    .sum())
            .isEqualTo(column.getNum_values());
      }
    }
  }

  private static void checkPages(byte[] bytes, ColumnMetaData column) throws IOException {
    long start = column.getData_page_offset();
    if (column.isSetDictionary_page_offset()) {
      assertThat(column.getDictionary_page_offset()).isBetween(4L, start - 1);
      start = column.getDictionary_page_offset();
    }
    ByteArrayInputStream pages =
        new ByteArrayInputStream(bytes, (int) start, (int) column.getTotal_compressed_size());
    long values = 0;
    while (pages.available() > 0) {
      PageHeader page = Util.readPageHeader(pages);
      byte[] body = pages.readNBytes(page.getCompressed_page_size());
      assertThat(body).hasSize(page.getCompressed_page_size());
      values += page.isSetData_page_header() ? page.getData_page_header().getNum_values() : 0;
      values += page.isSetData_page_header_v2() ? page.getData_page_header_v2().getNum_values() : 0;
      if (column.getCodec() == CompressionCodec.LZ4) {
        assertThat(ByteBuffer.wrap(body).getInt(4)).as("one frame").isEqualTo(body.length - 8);
      }
    }
    assertThat(values).isEqualTo(column.getNum_values());
  }

  private static void checkStatistics(ColumnMetaData column) {
    Statistics statistics = column.getStatistics();
    assertThat(statistics).as("which parquet-rs reads as no nulls").isNotEqualTo(new Statistics());
    assertThat(statistics.getNull_count()).isBetween(0L, column.getNum_values());
    if (column.getType() == Type.DOUBLE && statistics.isSetMax_value()) {
      assertThat(
              Stream.of(statistics.getMin_value(), statistics.getMax_value())
                  .map(bound -> ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN).getDouble()))
          .noneMatch(bound -> bound.isNaN());
    }
  }

  private static int footerStart(byte[] file) {
    int end = file.length - 8;
    return end - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
  }

  private static ByteArrayInputStream from(byte[] bytes, int start) {
    return new ByteArrayInputStream(bytes, start, bytes.length - start);
  }
}
