package dev.lethe.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.fixture.Setups;
import dev.lethe.folder.FileReading;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopyFolderTest {
  private static final String CSV = "rider_id,name,city\n7,Ann,Hull\n8,Bob,York\n";

  @TempDir Path home;
  private StoredFolder folder;
  private RawRecords raw;
  private SubjectMatcher ann;
  private Path file;

  @BeforeEach
  void nullify() {
    deploy("nullify");
  }

  private void deploy(String strategy) {
    Deployment deployment =
        Setups.deployment(
            home,
            "subjects: {rider: {id: [rider_id]}}\ncopies: [{of: riders, files: landing}]",
            Setups.contract(
                    "riders",
                    "name: rider_id, type: long",
                    "name: name, type: string, pii: true",
                    "name: city, type: string",
                    "name: born, type: date, pii: true",
                    "name: 'cars[].plate', type: string, pii: true",
                    "name: 'cars[].seats', type: long")
                + Setups.strategy(strategy));
    IdentifierForms terms = new IdentifierForms(deployment);
    folder =
        new StoredFolder(
            deployment.folder(deployment.folders().get(0).contract()), deployment.settings());
    raw = new RawRecords(deployment.folders().get(0), terms);
    ann =
        SubjectMatcher.of(
            terms.ofId(deployment.settings().subject("rider"), "7").stream()
                .collect(toMap(term -> term, term -> List.of(new SubjectRef(1)))));
    file = Setups.write(home.resolve("lake/landing/a/f"), "");
  }

  private FileReading erasing() {
    return new FileReading(
        raw,
        record -> {
          Verdict verdict = raw.verdict(raw.key(record, null), ann);
          return verdict == null || !raw.erase(record, verdict)
              ? FileReading.Change.NONE
              : verdict.delete() ? FileReading.Change.DELETED : FileReading.Change.CHANGED;
        });
  }

  private boolean erase(BooleanSupplier beforeTheSwap) throws IOException {
    Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
    FileReading reading = erasing();
    boolean swapped =
        folder.rewrite(folder.files().get(0), reading, Hmac.randomHex(), beforeTheSwap);
    assertThat(reading.blindSpot()).isEmpty();
    return swapped;
  }

  private byte[] erased(byte[] content) throws IOException {
    Files.write(file, content);
    assertThat(erase(() -> true)).isTrue();
    return Files.readAllBytes(file);
  }

  private List<String> records() {
    List<String> records = new ArrayList<>();
    FileReading reading =
        new FileReading(
            raw,
            record -> {
              records.add(record + (raw.holding(record).isEmpty() ? " emptied" : ""));
              return FileReading.Change.NONE;
            });
    folder.read(folder.files().get(0), reading);
    assertThat(reading.blindSpot()).isEmpty();
    return records;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rider_id,name,city\n7,Ann,Hull\n8, \"B\u00f6b\" ,York",
        "\uFEFFRider ID;NAME;City\r\n8;\"a\r\nb\";York\r\n\r\n7;Ann;Hull\r\n",
        "Export of riders\n\nriderId\tname\tcity\t\n7\tAnn\tHull\t\n8\tB\u00f6b\n",
        "sep=|\rname|rider_id\rB\u00f6b|17\rAnn|7.0",
        "rider_id,city,name\n7,Hull,Ann\nTotal,1\n"
      })
  void csvAsPeopleSaveItLosesOnlyTheValue(String text) throws IOException {
    for (String charset :
        text.startsWith("\uFEFF")
            ? List.of("UTF-8", "UTF-16LE", "UTF-16BE")
            : List.of("UTF-8", "windows-1252")) {
      assertThat(new String(erased(text.getBytes(charset)), charset).replace("\"\"", ""))
          .isEqualTo(text.replace("Ann", ""));
    }
  }

  @Test
  void jsonLinesKeepOtherPeoplesBytesAlsoWhenGzipped() throws IOException {
    String others = "{ \"rider_id\" : 8, \"name\":\"B\\u00f6b\", \"n\": 1e3 }\r\n\n";
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(
          (others
                  + "{\"rider_id\":\"7\",\"name\":\"Ann\",\"cars\":[{\"plate\":\"X\",\"seats\":4}]}\r\n"
                  + others)
              .getBytes(UTF_8));
    }
    assertThat(
            new String(
                new GZIPInputStream(new ByteArrayInputStream(erased(packed.toByteArray())))
                    .readAllBytes(),
                UTF_8))
        .isEqualTo(
            others
                + "{\"rider_id\":\"7\",\"name\":null,\"cars\":[{\"plate\":null,\"seats\":4}]}\r\n"
                + others);
  }

  @Test
  void deleteRemovesTheLine() throws IOException {
    deploy("delete");
    assertThat(new String(erased((CSV + "7,Ann,Bath").getBytes(UTF_8)), UTF_8))
        .isEqualTo("rider_id,name,city\n8,Bob,York\n");
  }

  private void writeAvro() throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                """
                {"type":"record","name":"r","fields":[{"name":"rider_id","type":"int"},{"name":"name","type":"string"},{"name":"born","type":{"type":"int","logicalType":"date"}},
                {"name":"cars","type":{"type":"array","items":{"type":"record","name":"c","fields":[{"name":"plate","type":["null","string"]},{"name":"seats","type":"long"}]}}}]}\
                """);
    try (DataFileWriter<Object> out =
        new DataFileWriter<>(new GenericDatumWriter<>())
            .setCodec(CodecFactory.deflateCodec(1))
            .create(schema, file.toFile())) {
      for (int id = 7; id <= 8; id++) {
        out.append(
            new GenericDatumReader<>(schema)
                .read(
                    null,
                    DecoderFactory.get()
                        .jsonDecoder(
                            schema,
                            "{\"rider_id\":"
                                + id
                                + ",\"name\":\"N\",\"born\":5,\"cars\":[{\"plate\":{\"string\":\"X\"},\"seats\":4}]}")));
      }
    }
  }

  private void writeParquet() throws IOException {
    Files.delete(file);
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int32 rider_id; required binary name (STRING); required int32"
                + " born (DATE); optional group cars (LIST) { repeated group list { optional group"
                + " element { optional binary plate (STRING); required int64 seats; } } } }");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (int id = 7; id <= 8; id++) {
        Group row =
            new SimpleGroup(schema).append("rider_id", id).append("name", "N").append("born", 5);
        row.addGroup("cars").addGroup(0).addGroup(0).append("plate", "X").append("seats", 4L);
        out.write(row);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "parquet"})
  void binaryFilesKeepTheirTypesAndACutOneIsNamed(String format) throws IOException {
    if (format.equals("avro")) {
      writeAvro();
    } else {
      writeParquet();
    }
    byte[] whole = erased(Files.readAllBytes(file));
    assertThat(records())
        .containsExactly(
            "{rider_id=7, name=null, born=null, cars=[{plate=null, seats=4}]} emptied",
            "{rider_id=8, name=N, born=1970-01-06, cars=[{plate=X, seats=4}]}");
    Files.write(file, Arrays.copyOf(whole, whole.length - 20));
    assertThat(problem()).contains("cut short");
    assertThatThrownBy(() -> erase(() -> true)).isInstanceOf(Refusal.class);
    assertThat(file).hasSize(whole.length - 20);
  }

  private String problem() {
    FileReading reading = erasing();
    folder.read(folder.files().get(0), reading);
    return reading.blindSpot().or(reading::mismatch).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              7,Secret,Hull|no header
              name,city~Secret,Hull|It has no rider_id
              who,name~7,Secret|It has no rider_id
              rider_id,name,Name~7,a,Secret|a name twice
              name,rider_id~Secret, Jr,7|Line 2 has more cells
              rider_id,name,city~7,Sec~ret,Hull|Line 3 looks like the rest
              rider_id,name~7,"Secret|Line 2: a quote is not closed
              rider_id,full_name~7,Secret|It lacks name
          rider_id,name~7,Secret~rider_id,name,city~8,b,c|Line 1 is another header
          7,Secret,Hull~rider_id,name,city|Line 1 looks like a record
              {"rider_id":8}~{"rider_id":7,"name":"Secret|Line 2 is not one whole JSON value
              {"user":7,"name":"Secret"}|It has no rider_id
          """)
  void aFileThatCouldHideSomeoneIsNamedWithoutItsValues(String text, String words)
      throws IOException {
    Files.writeString(file, text.replace('~', '\n'));
    assertThat(problem()).contains(words).doesNotContain("Secret", home.toString());
  }

  private BooleanSupplier doing(Callable<?> step) {
    return () -> {
      assertThatCode(step::call).doesNotThrowAnyException();
      return true;
    };
  }

  @Test
  void linesAppendedBeforeAndAfterTheSwapAreKept() throws IOException {
    Files.writeString(file, CSV);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    try (OutputStream stillOpen = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      assertThat(
              erase(doing(() -> Files.writeString(file, "9,Cy,Bath\n", StandardOpenOption.APPEND))))
          .isTrue();
      stillOpen.write("10,Di,Ely\n".getBytes(UTF_8));
    }
    assertThatThrownBy(folder.oldFiles()::remove).hasMessageContaining("still appends");
    folder.oldFiles().remove();
    assertThat(Files.readString(file)).isEqualTo(CSV.replace("Ann", "") + "9,Cy,Bath\n10,Di,Ely\n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
    assertThat(file.getParent().toFile().list()).containsExactly("f");
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwritten", "replaced", "settled by a successor"})
  void aFileThatChangesMeanwhileStaysAsItsWriterLeftIt(String how) throws IOException {
    Files.writeString(file, CSV);
    String theirs = how.startsWith("settled") ? CSV : CSV.replace("Bob", "Tom");
    assertThat(
            erase(
                doing(
                    () ->
                        switch (how) {
                          case "overwritten" -> Files.writeString(file, theirs);
                          case "replaced" ->
                              Files.move(
                                  Files.writeString(home.resolve("next"), theirs),
                                  file,
                                  StandardCopyOption.ATOMIC_MOVE);
                          default -> folder.oldFiles();
                        })))
        .isFalse();
    assertThat(Files.readString(file)).isEqualTo(theirs);
    assertThat(file.getParent().toFile().list()).containsExactly("f");
  }

  @Test
  void aDeltaTableIsNeverTakenForFiles() throws IOException {
    Files.createDirectories(file.resolveSibling("_delta_log"));
    assertThatThrownBy(folder::files).hasMessageContaining("Delta table");
  }
}
