package dev.lethe.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.folder.RecordEditor;
import dev.lethe.folder.RecordEditor.Edit;
import dev.lethe.parquet.FooterRules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetRowsTest implements RecordEditor {
  @Override
  public Edit edit(Object record) {
    return Edit.KEEP;
  }

  @Override
  public void problem(String why) {
    throw new AssertionError(why);
  }

  @Override
  public boolean isKnownName(String name) {
    return true;
  }

  @Test
  void aLandingFilesRewriteHasAFooterThatEveryReaderTakes(@TempDir Path folder) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required double x; optional binary note (STRING); }");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(folder.resolve("old")))
            .withType(schema)
            .withCompressionCodec(CompressionCodecName.LZ4)
            .withExtraMetaData(Map.of("parquet.proto.class", "Ride"))
            .build()) {
      out.write(
          new SimpleGroup(schema).append("x", Double.NaN).append("note", "n".repeat(600_000)));
    }

    new ParquetRows().pass(folder.resolve("old"), folder.resolve("new"), this);

    FooterRules.check(folder.resolve("new"));
    assertThat(FooterRules.read(folder.resolve("new")).getKey_value_metadata())
        .contains(new KeyValue("parquet.proto.class").setValue("Ride"));
  }
}
