package dev.lethe.stack;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.parquet.FooterRules;
import dev.lethe.request.RequestState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever could read a file finds the same rows in its rewrite, also when it skips by bounds. */
@Tag("interop")
class ParquetWritersIT extends Scenario {
  private static final Path SCRIPT =
      Setups.root().resolve("testing/e2e/src/test/python/writers.py");

  /** An erasure that deletes a row encodes every column again. Any other copies most of them. */
  private static final List<String> TABLES =
      List.of(
          "parquet_rs_52",
          "parquet_cpp_1_5",
          "parquet_mr_1_8",
          "plain",
          "plain_deleting",
          "indexed",
          "indexed_deleting",
          "bare",
          "duckdb",
          "delta_rs",
          "delta_rs_deleting");

  private static final List<String> FILTERS =
      List.of(
          "name = 'Bob'",
          "name IS NOT NULL",
          "n < 0",
          "x > 1",
          "x = 2.5",
          "city = 'Åre'",
          "city IS NULL",
          "price < 1",
          "price > 99",
          "seen > '2026-01-04T00:00:00.123400+00:00'",
          "nothing IS NULL");

  // delta-rs decodes the %20 in the usual folder's name.
  @BeforeEach
  void usePlainFolder() throws IOException {
    lake = new TestDeployment(Files.createDirectory(lake.folder.resolveSibling("plain")));
  }

  @Test
  void everyReaderFindsTheSameRowsInEveryWritersRewrite() throws Exception {
    lake.configure(
        RIDER,
        TABLES.stream()
            .map(
                table ->
                    Setups.contract(table, ID, NAME)
                        + Setups.strategy(table.endsWith("deleting") ? "delete" : "nullify"))
            .toArray(String[]::new));
    python(TABLES, "write", SECRET);
    List<String> before = python(TABLES, "read", String.join(";", FILTERS));
    assertThat(before).contains("parquet_rs_52 delta-rs n < 0 -> B");
    // DuckDB lacks Hadoop's LZ4, and pyarrow reads INT96 as a time without a zone.
    assertThat(before)
        .filteredOn(line -> line.contains("failed"))
        .allMatch(line -> line.matches("delta_rs\\w* duckdb .*|bare pyarrow seen .*"));
    lake.eraser();
    RequestState request = lake.await(lake.apply("A"), state -> state.status() != Status.ACCEPTED);
    assertThat(request.tables())
        .hasSameSizeAs(TABLES)
        .extracting(Outcome::rewriter)
        .as(request.tables().toString())
        .containsOnly("direct");
    List<String> after = python(TABLES, "read", String.join(";", FILTERS));
    // By this writer's bounds, which have the wrong order, two readers had skipped Åre.
    assertThat(after)
        .containsAll(
            before.stream()
                .filter(line -> !line.contains("failed"))
                .map(line -> line.matches("parquet_mr_1_8 d.* 'Åre' ->") ? line + " B" : line)
                .toList());
    String everyTable =
        TABLES.stream()
            .flatMap(
                table ->
                    Stream.of("n < 0", "city = 'Åre'")
                        .map(where -> "SELECT name FROM @" + table + " WHERE " + where))
            .collect(joining(" UNION ALL "));
    assertThat(lake.sql(everyTable)).hasSize(2 * TABLES.size()).containsOnly("Bob");
    for (String table : TABLES) {
      for (TableScan.DataFile file : TableScan.files(lake.table(table).require())) {
        FooterRules.check(file.path().path());
      }
    }
  }

  @Test
  void mendingRepairsWhatTheFirstReleasesWrote() throws Exception {
    List<String> tables = List.of("parquet_rs_52", "plain");
    lake.configure(
        RIDER,
        tables.stream().map(table -> Setups.contract(table, ID, NAME)).toArray(String[]::new));
    python(tables, "write", SECRET);
    List<String> before = python(tables, "read", "name = 'Bob';n < 0");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);
    lake.stopApps();
    FooterRules.edit(
        TableScan.files(lake.table("parquet_rs_52").require()).get(0).path().path(),
        footer ->
            FooterRules.chunks(footer).get(2).getMeta_data().getStatistics().setNull_count(-1));
    for (String table : tables) {
      Path commit = lake.table(table).commitFile(lake.version(table)).path();
      long bytes = Files.size(TableScan.files(lake.table(table).require()).get(0).path().path());
      Files.writeString(
          commit,
          Files.readString(commit)
              .replaceAll("\"size\":\\d+", "\"size\":" + bytes)
              .replaceAll(
                  table.equals("plain") ? "\\\\\"name\\\\\":(\\d|\\\\\"(Bob|Di)\\\\\")," : "^$",
                  ""));
    }
    assertThat(python(tables, "read", "name = 'Bob'"))
        .contains("plain pyarrow name = 'Bob' ->")
        .anyMatch(line -> line.startsWith("parquet_rs_52 delta-rs name = 'Bob' -> failed"));

    assertThat(lake.lethe("table", "mend").exits(0).out())
        .contains("Mended 1 file of parquet_rs_52.", "Mended 1 file of plain.");

    assertThat(python(tables, "read", "name = 'Bob';n < 0")).isEqualTo(before);
    assertThat(lake.table("plain").actions(lake.version("plain")).orElseThrow().toString())
        .doesNotContain("\"dataChange\":true");
    assertThat(lake.lethe("table", "mend").exits(0).out()).doesNotContain("1 file");
  }

  private List<String> python(List<String> tables, String action, String argument)
      throws IOException, InterruptedException {
    Stream<String> folders = tables.stream().map(table -> lake.table(table).folder().toString());
    return Python.run(
            SCRIPT, Stream.concat(Stream.of(action, argument), folders).toArray(String[]::new))
        .lines()
        .toList();
  }
}
