package dev.lethe.delta;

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
