package dev.lethe.parquet;

import dev.lethe.settings.Place;
import dev.lethe.storage.HadoopSettings;
import java.io.IOException;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.schema.MessageType;

/** Opens Parquet files for reading and writing a column at a time. */
public final class ParquetFiles {
  private ParquetFiles() {}

  public static InputFile input(Place file) throws IOException {
    return HadoopInputFile.fromPath(
        new org.apache.hadoop.fs.Path(file.toString()), HadoopSettings.shared(file));
  }

  public static ParquetFileReader open(Place file) throws IOException {
    return ParquetFileReader.open(
        input(file),
        HadoopReadOptions.builder(HadoopSettings.shared(file))
            .withUseHadoopVectoredIo(false)
            .build());
  }

  /** Reads a file's rows whole, which is simple and slow. */
  public static void forEachRow(ParquetFileReader file, IOConsumer<Group> action)
      throws IOException {
    MessageType schema = file.getFileMetaData().getSchema();
    MessageColumnIO columns =
        new ColumnIOFactory(file.getFileMetaData().getCreatedBy()).getColumnIO(schema);
    for (PageReadStore pages = file.readNextRowGroup();
        pages != null;
        pages = file.readNextRowGroup()) {
      RecordReader<Group> rows = columns.getRecordReader(pages, new GroupRecordConverter(schema));
      for (long left = pages.getRowCount(); left > 0; left--) {
        action.accept(rows.read());
      }
    }
  }

  /** The values of a row group that was read with a schema of one column. */
  public static ColumnReader column(
      ParquetFileReader file, PageReadStore group, MessageType alone) {
    GroupConverter unused = new GroupRecordConverter(alone).getRootConverter();
    return new ColumnReadStoreImpl(group, unused, alone, file.getFileMetaData().getCreatedBy())
        .getColumnReader(alone.getColumns().get(0));
  }

  public static ParquetFileWriter create(Place file, MessageType schema) throws IOException {
    ParquetOutput output =
        new ParquetOutput(
            HadoopOutputFile.fromPath(
                new org.apache.hadoop.fs.Path(file.toString()), HadoopSettings.shared(file)));
    ParquetFileWriter out =
        new ParquetFileWriter(
            output,
            schema,
            ParquetFileWriter.Mode.CREATE,
            ParquetWriter.DEFAULT_BLOCK_SIZE,
            0,
            null,
            ParquetProperties.builder().build()) {
          @Override
          public void end(Map<String, String> entries) throws IOException {
            output.expectFooter();
            super.end(entries);
          }
        };
    out.start();
    return out;
  }

  /**
   * The codec for the rewrite of a chunk. Hadoop's LZ4 splits a large page in a way that only
   * Hadoop reads.
   */
  public static CompressionCodecName codecAfter(ColumnChunkMetaData chunk) {
    return chunk.getCodec() == CompressionCodecName.LZ4
        ? CompressionCodecName.SNAPPY
        : chunk.getCodec();
  }
}
