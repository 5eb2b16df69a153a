package dev.lethe.delta.purge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import dev.lethe.parquet.ParquetFiles;
import dev.lethe.settings.Place;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replacing a log's file beside those who read it. */
class InPlaceTest {
  private static final String SECRET = "Aaplanted";
  private static final MessageType CHECKPOINT =
      MessageTypeParser.parseMessageType(
          """
          message checkpoint { optional group add {
            optional binary path (STRING);
            optional binary stats (STRING);
            optional group stats_parsed {
              optional group minValues { optional binary name (STRING); optional int64 phone; }
            }
          } }
          """);

  private static final class DropsBoundsOfGoneFiles implements ActionEditor {
    @Override
    public boolean wants(String path) {
      return path.startsWith("gone");
    }

    @Override
    public boolean editFile(ObjectNode action, boolean isRemoval) {
      new FileAction(action).dropBounds((column, bound) -> true);
      return true;
    }

    @Override
    public boolean editInfo(ObjectNode info) {
      return false;
    }
  }

  @TempDir Path folder;

  private static Group add(int number, boolean isCleaned) {
    boolean isGone = number == 0 || number == 1500;
    String name = isGone ? SECRET : "Name" + new Random(number).nextLong();
    Group row = new SimpleGroup(CHECKPOINT);
    Group add = row.addGroup("add").append("path", (isGone ? "gone" : "live") + number);
    Group bounds = add.addGroup("stats_parsed").addGroup("minValues");
    if (isGone && isCleaned) {
      add.append("stats", "{\"numRecords\":1}");
    } else {
      add.append("stats", "{\"numRecords\":1,\"minValues\":{\"name\":\"" + name + "\"}}");
      bounds
          .append("name", name)
          .append("phone", 4_400_000_000L + new Random(number).nextInt(1 << 28));
    }
    return row;
  }

  private static List<String> rows(Path file) throws IOException {
    List<String> rows = new ArrayList<>();
    try (ParquetFileReader reader = ParquetFiles.open(Place.of(file))) {
      ParquetFiles.forEachRow(reader, row -> rows.add(row.toString()));
    }
    return rows;
  }

  @ParameterizedTest
  @CsvSource({
    "UNCOMPRESSED, 1, 1000",
    "UNCOMPRESSED, 2000, 500",
    "SNAPPY, 3, 1000",
    "SNAPPY, 100, 1000",
    "SNAPPY, 2000, 5000",
    "SNAPPY, 25000, 25000",
    "ZSTD, 2000, 500",
    "GZIP, 30, 1000"
  })
  void cleanedCheckpointReadsTheSameByItsNewFooterAndByItsOld(
      CompressionCodecName codec, int files, int groupRows) throws IOException {
    Path file = folder.resolve("checkpoint.parquet");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(CHECKPOINT)
            .withCompressionCodec(codec)
            .withRowGroupRowCountLimit(groupRows)
            .build()) {
      for (int number = 0; number < files; number++) {
        out.write(add(number, false));
      }
    }
    byte[] old = Files.readAllBytes(file);

    byte[] cleaned =
        EditedFile.of(Place.of(file), new DropsBoundsOfGoneFiles()).bytes().orElseThrow();

    List<String> expected =
        IntStream.range(0, files).mapToObj(number -> add(number, true).toString()).toList();
    assertThat(new String(cleaned, ISO_8859_1)).hasSize(old.length).doesNotContain(SECRET);
    assertThat(rows(Files.write(file, cleaned))).isEqualTo(expected);
    int footer = old.length - 8 - BytesUtils.readIntLittleEndian(old, old.length - 8);
    System.arraycopy(old, footer, cleaned, footer, old.length - footer);
    assertThat(rows(Files.write(file, cleaned))).isEqualTo(expected);
  }

  @Test
  void commitKeepsItsLinesItsTimeAndItsModeAndLosesItsTwin() throws IOException {
    String live =
        "{\"add\":{\"path\":\"live\",\"stats\":\"{\\\"minValues\\\":{\\\"name\\\":\\\"Zoë\\\"}}\"}}";
    String gone = live.replace("live", "gone");
    Path file = Files.writeString(folder.resolve("commit.json"), gone + "\n" + live + "\n");
    Path twin = Files.writeString(folder.resolve(".commit.json.crc"), "crc");
    FileTime time = FileTime.from(Instant.parse("2020-01-02T03:04:05.678Z"));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Files.setLastModifiedTime(file, time);

    new InPlace(Place.of(file))
        .replace(EditedFile.of(Place.of(file), new DropsBoundsOfGoneFiles()).bytes().orElseThrow());

    assertThat(Files.readAllLines(file))
        .containsExactly(
            Strings.padEnd(
                "{\"add\":{\"path\":\"gone\",\"stats\":\"{}\"}}", gone.getBytes(UTF_8).length, ' '),
            live);
    assertThat(Files.getLastModifiedTime(file)).isEqualTo(time);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
    assertThat(twin).doesNotExist();
    assertThat(folder.toFile().list()).containsExactly("commit.json");
  }

  @Test
  void lineThatIsNoJsonIsNotTakenForClean() throws IOException {
    Path file = Files.writeString(folder.resolve("commit.json"), "{\"add\":\"" + SECRET);

    assertThatThrownBy(() -> EditedFile.of(Place.of(file), new DropsBoundsOfGoneFiles()))
        .isInstanceOf(IOException.class)
        .hasMessageNotContaining(SECRET);
  }

  @Test
  void fileThatAnotherProgramHasReplacedOrRemovedMeanwhileIsLeft() throws IOException {
    Path file = Files.writeString(folder.resolve("commit.json"), "old");
    InPlace read = new InPlace(Place.of(file));

    DurableFiles.replace(file, "new");
    read.replace("our".getBytes(UTF_8));
    assertThat(file).hasContent("new");

    Files.delete(file);
    assertThatThrownBy(() -> read.replace(new byte[3])).isInstanceOf(NoSuchFileException.class);
    assertThat(folder).isEmptyDirectory();
  }
}
