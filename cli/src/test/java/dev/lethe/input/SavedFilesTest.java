package dev.lethe.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Limits;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.Deployment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavedFilesTest {
  private static final String CLEAN = "rider_id,name,fare,day\n007,Zoë,1234.5,2026-04-13\n";
  private static final String ROW =
      "{\"rider_id\":\"007\",\"name\":\"Zoë\",\"fare\":1234.50,\"day\":\"2026-04-13\"}";

  @TempDir static Path folder;
  private static Deployment deployment;

  @BeforeAll
  static void deployment() {
    deployment =
        Setups.deployment(
            folder,
            "subjects: {rider: {id: [rider_id]}}",
            Setups.contract(
                "t",
                "name: rider_id, type: string",
                "name: name, type: string",
                "name: fare, type: 'decimal(9,2)'",
                "name: day, type: date"));
  }

  private static List<String> read(byte[] bytes, Spellings spellings) throws IOException {
    Contract contract = deployment.table("t").contract();
    RecordShaper shaper = RecordShaper.validating(contract, deployment.keys());
    List<String> results = new ArrayList<>();
    new Validation(
            RecordFile.open(Files.write(folder.resolve("file"), bytes), contract, spellings),
            shaper::shape,
            item -> results.add(Json.write(shaper.shape(item.fields()))))
        .problems()
        .forEach(problem -> results.add(problem.line() + ": " + problem.message()));
    return results;
  }

  private static List<String> read(String text) throws IOException {
    return read(text.getBytes(UTF_8), new Spellings(null, null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "\uFEFF" + CLEAN,
        "Riders, April\n\n" + CLEAN + ",,,\n\n",
        " Rider ID ;NAME;Fare;Day\r\n007;Zoë;1.234,50;13.04.2026\r\n",
        "rider_id\tname\tfare\tday\n=\"007\"\tZoë\t1 234,5\t13 Apr 2026\n",
        "day,fare,name,rider_id,other\n4/13/2026 12:00 AM,\"1,234.50\",Zoë,007,x\n",
        "\n" + ROW + "\r\n\r\n",
        "{\"Rider_Id\":\"007\",\"name\":\"Zoë\",\"fare\":\"1'234.5\",\"day\":\"April 13, 2026\"}"
      })
  void spellingChangesNothing(String text) throws IOException {
    assertThat(read(text)).containsExactly(ROW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "windows-1252"})
  void encodingChangesNothing(String charset) throws IOException {
    assertThat(read(CLEAN.getBytes(charset), new Spellings(null, null))).containsExactly(ROW);
  }

  @Test
  void ambiguousValueNamesTheFlagThatSettlesIt() throws IOException {
    String text = "fare;day\n1,234;\n;03/04/2026\n";
    assertThat(read(text))
        .satisfiesExactly(
            first ->
                assertThat(first)
                    .startsWith("2: 'fare' is ambiguous")
                    .contains("--decimal-mark")
                    .doesNotContain("234"),
            second ->
                assertThat(second).startsWith("3: 'day' is ambiguous").contains("--date-order"));
    assertThat(
            String.join(
                "",
                read(
                    text.getBytes(UTF_8),
                    new Spellings(NumberSpelling.Mark.POINT, DateSpelling.Order.DMY))))
        .contains("1234.00", "2026-04-03");
  }

  @Test
  void brokenRowsAreErrorsAndNeverShifted() throws IOException {
    assertThat(read("rider_id,name\n1,Smith, Ann\n"))
        .singleElement()
        .asString()
        .startsWith("2: the row has 3 cells");
    assertThatThrownBy(() -> read("rider_id,name\n1,\"Ann\n"))
        .hasMessageContaining(":2: a quote is not closed");
    assertThatThrownBy(() -> read("fare\tname\n1.234\ta\n2.345,50\tb\n"))
        .hasMessageContaining("--decimal-mark");
    assertThat(read("rider_id,name,fare\nTotal,,12\n"))
        .singleElement()
        .asString()
        .contains("row of totals");
    assertThatThrownBy(() -> read("1,Ann\n")).hasMessageContaining("has no header row");
    assertThat(read("{\"name\":\"" + "x".repeat(Limits.RECORD_BYTES) + "\"}\n" + ROW))
        .satisfiesExactly(
            good -> assertThat(good).isEqualTo(ROW), bad -> assertThat(bad).contains("too_large"));
  }

  @Test
  void avroFileIsReadWholeOrRefused() throws IOException {
    Schema schema = SchemaBuilder.record("R").fields().requiredString("rider_id").endRecord();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> writer =
        new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())
            .setCodec(CodecFactory.deflateCodec(1))
            .setSyncInterval(64)
            .create(schema, bytes)) {
      for (int i = 0; i < 100; i++) {
        writer.append(new GenericRecordBuilder(schema).set("rider_id", "r" + i).build());
      }
    }
    assertThat(read(bytes.toByteArray(), new Spellings(null, null)))
        .hasSize(100)
        .doesNotHaveDuplicates();
    assertThatThrownBy(
            () ->
                read(
                    Arrays.copyOf(bytes.toByteArray(), bytes.size() - 20),
                    new Spellings(null, null)))
        .hasMessageContaining("cut short");
  }

  private static List<String> ids(String text, boolean wholeLines) {
    return IdsFile.read(
        Setups.write(folder.resolve("ids"), text),
        deployment.settings().subject("rider"),
        null,
        null,
        wholeLines);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "007\nA-2",
        "\uFEFF007 \r\n\r\n\"A-2\"\u00A0\r\n",
        "id\n007\nA-2\n",
        "Leavers\n\nName;Rider ID\nAnn;007\n;\nBo;A-2\n"
      })
  void idsKeepTheirText(String text) {
    assertThat(ids(text, false)).containsExactly("007", "A-2");
  }

  @Test
  void doubtfulIdsAreRefused() {
    assertThatThrownBy(() -> ids("a\nb,c\n", false))
        .hasMessageContaining(":2: ")
        .hasMessageContaining("--whole-lines");
    assertThatThrownBy(() -> ids("r1\nrider_id\nr2\n", false))
        .hasMessageContaining(":1: this line is above the header");
    assertThatThrownBy(() -> ids("1.23457E+11\n", false)).hasMessageContaining("rounded");
    assertThat(ids("id\nb,c\n", true)).containsExactly("id", "b,c");
  }
}
