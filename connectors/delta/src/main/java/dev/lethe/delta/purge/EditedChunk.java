package dev.lethe.delta.purge;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import dev.lethe.parquet.ParquetFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.compress.compressors.lz77support.Parameters;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.codec.ZstandardCodec;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** One column of one row group with some cells changed, as pages that have no statistics. */
final class EditedChunk {
  private static final int PAGE_ROWS = 20_000;
  private static final int ZSTD_LEVEL = 12;
  private static final Parameters SNAPPY =
      SnappyCompressorOutputStream.createParameterBuilder(1 << 15)
          .tunedForCompressionRatio()
          .build();

  /** By dictionary, plain, and by differences. */
  private static final List<ParquetProperties> ENCODINGS =
      List.of(
          ParquetProperties.builder().build(),
          ParquetProperties.builder().withDictionaryEncoding(false).build(),
          ParquetProperties.builder()
              .withDictionaryEncoding(false)
              .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
              .build());

  private static final ParquetMetadataConverter FORMAT = new ParquetMetadataConverter();

  /** A whole chunk, which begins with so many bytes of dictionary. */
  static final class Pages {
    private final ByteArrayOutputStream dictionary = new ByteArrayOutputStream();
    private final ByteArrayOutputStream data = new ByteArrayOutputStream();
    private final Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
    private final CompressionCodecName codec;
    private long savedByCompression;

    private Pages(CompressionCodecName codec) {
      this.codec = codec;
    }

    // Harder than writers do: one row less in a million saves less than chance can add.
    private byte[] compress(BytesInput page) throws IOException {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      if (codec == CompressionCodecName.SNAPPY) {
        try (OutputStream snappy = new SnappyCompressorOutputStream(packed, page.size(), SNAPPY)) {
          page.writeAllTo(snappy);
        }
      } else {
        Configuration settings = new Configuration(false);
        settings.setInt(ZstandardCodec.PARQUET_COMPRESS_ZSTD_LEVEL, ZSTD_LEVEL);
        CodecFactory codecs = new CodecFactory(settings, 1 << 10);
        try {
          codecs.getCompressor(codec).compress(page).writeAllTo(packed);
        } finally {
          codecs.release();
        }
      }
      savedByCompression += page.size() - packed.size();
      return packed.toByteArray();
    }

    byte[] bytes() {
      return Bytes.concat(dictionary.toByteArray(), data.toByteArray());
    }

    private int size() {
      return dictionary.size() + data.size();
    }

    ColumnMetaData describe(ColumnMetaData old, long start) {
      ColumnMetaData chunk =
          new ColumnMetaData(
              old.getType(),
              encodings.stream().map(FORMAT::getEncoding).toList(),
              old.getPath_in_schema(),
              codec.getParquetCompressionCodec(),
              old.getNum_values(),
              size() + savedByCompression,
              size(),
              start + dictionary.size());
      return dictionary.size() == 0 ? chunk : chunk.setDictionary_page_offset(start);
    }
  }

  private final ParquetFileReader file;
  private final int group;
  private final BlockMetaData block;
  private final long firstRow;
  private final ColumnDescriptor column;
  private final Map<Long, Optional<String>> cells;

  EditedChunk(
      ParquetFileReader file,
      int group,
      long firstRow,
      ColumnDescriptor column,
      Map<Long, Optional<String>> cells) {
    this.file = file;
    this.group = group;
    this.block = file.getRowGroups().get(group);
    this.firstRow = firstRow;
    this.column = column;
    this.cells = cells;
  }

  boolean isChanged() {
    return cells.keySet().stream()
        .anyMatch(row -> row >= firstRow && row < firstRow + block.getRowCount());
  }

  /** Empty if the chunk cannot be made so small, or its column repeats or cannot be null. */
  Optional<Pages> within(long bytes) throws IOException {
    if (column.getMaxRepetitionLevel() > 0
        || !column.getPrimitiveType().isRepetition(Type.Repetition.OPTIONAL)) {
      return Optional.empty();
    }
    MessageType schema = file.getFileMetaData().getSchema();
    CompressionCodecName own =
        block.getColumns().get(schema.getColumns().indexOf(column)).getCodec();
    MessageType alone = new MessageType(schema.getName(), only(schema, 0));
    // Another codec is the last resort: a reader with the old footer fails on it, and reads again.
    for (CompressionCodecName codec : List.of(own, CompressionCodecName.ZSTD)) {
      for (ParquetProperties writers : ENCODINGS) {
        Pages pages = encode(alone, codec, writers);
        if (pages.size() <= bytes) {
          return Optional.of(pages);
        }
      }
    }
    return Optional.empty();
  }

  private Type only(GroupType parent, int depth) {
    Type member = parent.getType(column.getPath()[depth]);
    return member.isPrimitive()
        ? member
        : member.asGroupType().withNewFields(only(member.asGroupType(), depth + 1));
  }

  private Pages encode(MessageType alone, CompressionCodecName codec, ParquetProperties writers)
      throws IOException {

    Pages pages = new Pages(codec);
    file.setRequestedSchema(alone);
    try (PageReadStore stored = file.readRowGroup(group);
        ValuesWriter levels = writers.newDefinitionLevelWriter(column);
        ValuesWriter values = writers.newValuesWriter(column)) {
      ColumnReader old = ParquetFiles.column(file, stored, alone);
      for (long row = 0; row < block.getRowCount(); row += PAGE_ROWS) {
        int rows = (int) Math.min(PAGE_ROWS, block.getRowCount() - row);
        for (int i = 0; i < rows; i++) {
          copy(old, firstRow + row + i, levels, values);
        }
        BytesInput page = BytesInput.concat(levels.getBytes(), values.getBytes());
        byte[] packed = pages.compress(page);
        pages.encodings.add(values.getEncoding());
        FORMAT.writeDataPageV1Header(
            (int) page.size(),
            packed.length,
            rows,
            Encoding.RLE,
            Encoding.RLE,
            values.getEncoding(),
            pages.data);
        pages.data.write(packed);
        levels.reset();
        values.reset();
      }
      DictionaryPage dictionary = values.toDictPageAndClose();
      if (dictionary != null) {
        byte[] packed = pages.compress(dictionary.getBytes());
        FORMAT.writeDictionaryPageHeader(
            dictionary.getUncompressedSize(),
            packed.length,
            dictionary.getDictionarySize(),
            dictionary.getEncoding(),
            pages.dictionary);
        pages.dictionary.write(packed);
      }
    }
    return pages;
  }

  private void copy(ColumnReader old, long row, ValuesWriter levels, ValuesWriter values) {
    int level = old.getCurrentDefinitionLevel();
    if (cells.containsKey(row)) {
      Optional<String> text = requireNonNull(cells.get(row));
      old.skip();
      levels.writeInteger(text.isPresent() ? level : level - 1);
      text.map(Binary::fromString).ifPresent(values::writeBytes);
    } else {
      levels.writeInteger(level);
      if (level == column.getMaxDefinitionLevel()) {
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN -> values.writeBoolean(old.getBoolean());
          case INT32 -> values.writeInteger(old.getInteger());
          case INT64 -> values.writeLong(old.getLong());
          case FLOAT -> values.writeFloat(old.getFloat());
          case DOUBLE -> values.writeDouble(old.getDouble());
          case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> values.writeBytes(old.getBinary().copy());
        }
      }
    }
    old.consume();
  }
}
