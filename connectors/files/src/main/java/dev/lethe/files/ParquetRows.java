package dev.lethe.files;

import dev.lethe.folder.RecordEditor;
import dev.lethe.folder.RecordEditor.Edit;
import dev.lethe.parquet.FooterEntries;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.parquet.ParquetOutput;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file that no table's log describes. The new one has the same schema and codec. */
final class ParquetRows implements FileFormat {
  private static final long ROW_GROUP_BYTES = 32L << 20;

  @Override
  public void pass(Path in, @Nullable Path out, RecordEditor editor) throws IOException {
    try (ParquetFileReader old =
        ParquetFileReader.open(new org.apache.parquet.io.LocalInputFile(in))) {
      if (out == null) {
        copy(old, null, editor);
        return;
      }
      ParquetOutput output = new ParquetOutput(new LocalOutputFile(out));
      try (ParquetWriter<Group> fresh = writer(old, output)) {
        copy(old, fresh, editor);
        output.expectFooter();
      }
    }
  }

  private static void copy(
      ParquetFileReader old, @Nullable ParquetWriter<Group> fresh, RecordEditor editor)
      throws IOException {
    MessageType schema = old.getFileMetaData().getSchema();
    ParquetFiles.forEachRow(
        old,
        row -> {
          Object record = ParquetGroups.plain(row);
          Edit edit = editor.edit(record);
          if (fresh != null && edit != Edit.DELETE) {
            fresh.write(
                edit == Edit.KEEP
                    ? row
                    : ParquetGroups.edited(row, record, new SimpleGroup(schema)));
          }
        });
  }

  private static ParquetWriter<Group> writer(ParquetFileReader old, ParquetOutput out)
      throws IOException {
    return ExampleParquetWriter.builder(out)
        .withType(old.getFileMetaData().getSchema())
        .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
        .withRowGroupSize(ROW_GROUP_BYTES)
        .withExtraMetaData(
            FooterEntries.forSameColumns(old.getFileMetaData().getKeyValueMetaData()))
        .withCompressionCodec(
            old.getRowGroups().stream()
                .flatMap(group -> group.getColumns().stream())
                .map(ParquetFiles::codecAfter)
                .findFirst()
                .orElse(CompressionCodecName.SNAPPY))
        .build();
  }
}
