package dev.lethe.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.settings.Place;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A seeded property test: copying rows in runs gives the file that adding each value gives. */
class FlatRowsTest {
  private static final List<StructField> FIELDS =
      List.of(
          new StructField("token", StringType.STRING, true),
          new StructField("town", StringType.STRING, true),
          new StructField("sparse", StringType.STRING, true),
          new StructField("whole", LongType.LONG, true),
          new StructField("small", IntegerType.INTEGER, true));
  private static final List<String> NAMES = FIELDS.stream().map(StructField::getName).toList();

  @ParameterizedTest
  @CsvSource({"1,0.999", "2,0.5", "3,0.001"})
  void copiedRowsKeepTheirValuesAndGetTrueStatistics(long seed, double kept, @TempDir Path folder) {
    LakeTable table = new LakeTable(Place.of(folder));
    table.create(new StructType(FIELDS), List.of(), Map.of());
    Random random = new Random(seed);
    List<Map<String, Object>> rows =
        IntStream.range(0, 45_000)
            .mapToObj(
                row -> {
                  Map<String, Object> values =
                      new HashMap<>(
                          Map.of(
                              "token",
                              new UUID(random.nextLong(), random.nextLong()).toString(),
                              "town",
                              "t" + random.nextInt(40),
                              "whole",
                              random.nextLong()));
                  values.put(
                      "sparse", row % 9000 == 1 ? null : "the same words, which shrink " + row);
                  values.put("small", row == 30_000 ? null : random.nextInt());
                  return values;
                })
            .toList();
    write(table, out -> add(out, rows));
    Snapshot whole = table.require();
    BitSet wanted = new BitSet();
    IntStream.range(0, rows.size()).filter(row -> random.nextDouble() < kept).forEach(wanted::set);
    List<Map<String, Object>> expected = new ArrayList<>(rows.subList(0, 3));
    wanted.stream().mapToObj(rows::get).forEach(expected::add);

    write(
        table,
        out -> {
          add(out, rows.subList(0, 3));
          try (FlatFile file = FlatFile.open(whole, TableScan.files(whole).get(0))) {
            out.copy(file, wanted);
          }
        });
    assertThat(TableScan.rows(table.require()).equals(expected)).as("the rows are equal").isTrue();
    JsonNode statistics = TableScan.files(table.require()).get(0).action().get("stats");
    write(table, out -> add(out, expected));
    assertThat(statistics).isEqualTo(TableScan.files(table.require()).get(0).action().get("stats"));
  }

  /** A few hits, whose texts are kept; more than can be kept; and hits in another column too. */
  @ParameterizedTest
  @CsvSource({"token 7,false", "token,false", "token 7,true"})
  void selectedRowsAreReadWithTheirValues(String prefix, boolean alsoNulls, @TempDir Path folder) {
    LakeTable table = new LakeTable(Place.of(folder));
    table.create(new StructType(FIELDS), List.of(), Map.of());
    List<Map<String, Object>> rows = new ArrayList<>();
    for (int number = 0; number < 45_000; number++) {
      Map<String, Object> row = new HashMap<>();
      row.put("token", "token " + number);
      row.put("sparse", number % 9000 == 1 ? null : "words");
      rows.add(row);
    }
    write(table, out -> add(out, rows));
    List<Map<String, Object>> found = new ArrayList<>();

    try (FlatFile file = FlatFile.open(table.require(), TableScan.files(table.require()).get(0))) {
      BitSet hits = new BitSet();
      file.select(
          "token",
          (text, start, length) -> new String(text, start, length, UTF_8).startsWith(prefix),
          false,
          hits);
      file.select("sparse", (text, start, length) -> false, alsoNulls, hits);
      file.read(List.of("token", "sparse"), hits, (row, number) -> found.add(row));
    }

    rows.removeIf(
        row ->
            !row.get("token").toString().startsWith(prefix)
                && !(alsoNulls && row.get("sparse") == null));
    assertThat(found.equals(rows)).as("the rows are equal").isTrue();
  }

  private static void add(FlatRows out, List<Map<String, Object>> rows) {
    for (Map<String, Object> row : rows) {
      IntStream.range(0, NAMES.size())
          .forEach(column -> out.value(column, row.get(NAMES.get(column))));
      out.endRow();
    }
  }

  /** Replaces the table's one file. */
  private static void write(LakeTable table, Consumer<FlatRows> filling) {
    Append append = new Append(table, table.require(), List.of(), NAMES);
    List<ObjectNode> removals =
        TableScan.files(table.require()).stream()
            .map(file -> LogWriter.removal(file.action()))
            .toList();
    try (FlatRows out = new FlatRows(table, FIELDS, NAMES)) {
      filling.accept(out);
      append.addFile(Map.of(), out::writeTo);
    }
    append.commit(Map.of(), removals);
  }
}
