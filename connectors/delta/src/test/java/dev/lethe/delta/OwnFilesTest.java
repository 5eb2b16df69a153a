package dev.lethe.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.parquet.FooterEntries;
import dev.lethe.parquet.FooterRules;
import dev.lethe.settings.Place;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.KeyValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The footers and statistics of the files that the sink and the upserts write. */
class OwnFilesTest {
  private static final StructType SCHEMA =
      new StructType()
          .add("x", DoubleType.DOUBLE)
          .add("note", StringType.STRING)
          .add("seen", TimestampType.TIMESTAMP);

  @TempDir Path folder;
  private LakeTable table;

  private TableScan.DataFile write(double x, String note) {
    table = new LakeTable(Place.of(folder));
    table.create(SCHEMA, List.of(), Map.of());
    Append append = new Append(table, table.require(), List.of(), SCHEMA.fieldNames());
    try (FlatRows rows = new FlatRows(table, SCHEMA.fields(), SCHEMA.fieldNames())) {
      rows.value(0, x);
      rows.value(1, note);
      rows.value(2, Instant.parse("2026-01-04T00:00:00.123456Z"));
      rows.endRow();
      append.addFile(Map.of(), rows::writeTo);
    }
    append.commit(Map.of());
    return TableScan.files(table.require()).get(0);
  }

  @Test
  void theHighestTimeIsRoundedUp() {
    assertThat(write(1, null).action().get("stats").asText()).contains("00.123Z", "00.124Z");
  }

  @ParameterizedTest
  @CsvSource({"NaN,1", "1,5000"})
  void aValueThatCanBeNoBoundLeavesTheFileWithoutBounds(double x, int letters) throws IOException {
    TableScan.DataFile file = write(x, "n".repeat(letters));
    FooterRules.check(file.path().path());
    assertThat(file.action().get("stats").asText()).contains("numRecords").doesNotContain("Values");
  }

  @ParameterizedTest
  @CsvSource({"legacyDateTime,'',true", "version,2.4.8,true", "version,3.5.1,false"})
  void sparksOldCalendarIsKnownByTheFooter(String key, String value, boolean old)
      throws IOException {
    TableScan.DataFile file = write(1, "n");
    FooterRules.edit(
        file.path().path(),
        footer ->
            footer.addToKey_value_metadata(
                new KeyValue("org.apache.spark." + key).setValue(value)));
    try (FlatFile flat = FlatFile.open(table.require(), file)) {
      assertThat(flat.hasOldCalendar()).isEqualTo(old);
    }
  }

  @Test
  void aRewriteKeepsTheEntriesThatSayHowToReadAndNoValue() {
    Map<String, String> old =
        Map.of(
            "writer.date.proleptic", "false",
            "geo", "{\"columns\":{\"home\":{\"encoding\":\"WKB\",\"bbox\":[53.7,0.3,53.9,1.1]}}}",
            "first_customer", "Ann");
    assertThat(FooterEntries.forSameColumns(old))
        .isEqualTo(
            Map.of(
                "writer.date.proleptic",
                "false",
                "geo",
                "{\"columns\":{\"home\":{\"encoding\":\"WKB\"}}}"));
    assertThat(FooterEntries.forFewerColumns(old)).containsOnlyKeys("writer.date.proleptic");
  }
}
