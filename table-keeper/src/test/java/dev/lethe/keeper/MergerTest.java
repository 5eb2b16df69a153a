package dev.lethe.keeper;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.SourcePosition;
import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.sink.Change;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.Deployment;
import dev.lethe.suppression.SuppressionIndex;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upserts with no Spark, on real tables, against a plain map. */
class MergerTest {
  private static final String KEYED = "primary_key: [id]\nmaterialization: {strategy: merge%s}\n";

  @TempDir private Path folder;
  private StreamedTable table;
  private TableDefinition definition;
  private Merger merger;
  private long commits;

  private void open(String stream, String contract) {
    Deployment deployment = Setups.deployment(folder, "streams: {t: " + stream + "}", contract);
    table = new StreamedTable(deployment, "t");
    definition = table.definition();
    definition.fit();
    restart();
  }

  private void restart() {
    SuppressionIndex nobody =
        new SuppressionIndex(table.deployment().keys().suppression(), Clock.systemUTC());
    merger =
        new Merger(
            table, null, Clock.systemUTC(), () -> new ErasedRowFilter(table, nobody, nobody));
  }

  private void commit(List<Change> changes) {
    merger.commit(definition, definition.table().require(), changes, Map.of("offset", ++commits));
    assertThat(Append.progress(definition.table().require(), "offset")).contains(commits);
  }

  private List<String> rows(String... columns) {
    return TableScan.rows(definition.table().require()).stream()
        .map(
            row ->
                Arrays.stream(columns)
                    .map(name -> String.valueOf(row.get(name)))
                    .collect(joining(" ")))
        .toList();
  }

  private static Change change(long id, String operation, long place, Object... namesAndValues) {
    Map<String, Object> row = new HashMap<>(Map.of("id", id, ChangeColumns.OPERATION, operation));
    String hex = "%020x".formatted(place);
    row.put(
        ChangeColumns.POSITION,
        new SourcePosition("0001", hex, hex, "000000", SourcePosition.Kind.COMMITTED, false)
            .text());
    for (int i = 0; i < namesAndValues.length; i += 2) {
      row.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    if (operation.equals("t")) {
      row.remove("id");
    }
    return new Change(row, Instant.EPOCH, operation.equals("d"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void largeAndSmallFilesKeepEveryOtherRowAndOnlyThoseWithAKeyAreTouched(boolean nested) {
    open(
        "raw",
        Setups.contract(
                "t",
                "name: id, type: long",
                "name: Zone, type: string",
                "name: text, type: string",
                nested ? "name: More.Inner, type: long" : "name: More, type: double")
            + KEYED.formatted(", partition_by: [Zone]"));
    Random random = new Random(1);
    Map<Long, String> model = new HashMap<>();
    for (int round = 0; round < 14; round++) {
      List<Change> batch = new ArrayList<>();
      for (int i = 0; i < (round == 0 ? 12_000 : 6); i++) {
        long id =
            round == 0 ? i : round % 2 == 0 ? random.nextInt(12_010) : 20_000 + commits * 10 + i;
        byte[] noise = new byte[600];
        random.nextBytes(noise);
        String text = random.nextInt(9) == 0 ? null : Base64.getEncoder().encodeToString(noise);
        String zone = random.nextInt(50) == 0 ? null : "a b";
        boolean delete = round > 0 && i == 0;
        Map<String, Object> row =
            new HashMap<>(
                Map.of("id", id, "More", nested ? Map.of("Inner", id) : (Object) (id / 2d)));
        row.put("Zone", zone);
        row.put("text", text);
        batch.add(new Change(row, Instant.EPOCH, delete));
        model.put(
            id,
            delete
                ? null
                : id + " " + zone + " " + text + " " + (nested ? "{inner=" + id + "}" : id / 2d));
      }
      Set<TableScan.DataFile> before = new HashSet<>(TableScan.files(definition.table().require()));
      commit(batch);
      before.removeAll(TableScan.files(definition.table().require()));
      if (round % 2 == 1) {
        assertThat(before).allMatch(file -> file.bytes() < 2 << 20);
      }
      if (round == 7) {
        restart();
      }
    }
    assertThat(
            rows("id", "zone", "text", "more").stream()
                .sorted()
                .toList()
                .equals(model.values().stream().filter(Objects::nonNull).sorted().toList()))
        .isTrue();
    assertThat(TableScan.files(definition.table().require()))
        .hasSizeBetween(3, 20)
        .allMatch(file -> file.bytes() < 6 << 20);
  }

  @Test
  void rowsThatStayKeepEveryFlatTypeAndTheirStatistics() {
    List<String> types =
        List.of(
            "int32",
            "float32",
            "double",
            "boolean",
            "date",
            "timestamp",
            "decimal(5,2)",
            "decimal(18,3)",
            "string");
    open(
        "raw",
        Setups.contract(
                "t",
                Stream.concat(
                        Stream.of("name: id, type: long"),
                        types.stream()
                            .map(
                                type -> "name: c" + types.indexOf(type) + ", type: '" + type + "'"))
                    .toArray(String[]::new))
            + KEYED.formatted(""));
    List<Change> all = new ArrayList<>();
    for (int id = -3; id < 3; id++) {
      List<Object> values =
          List.of(
              id,
              id / 4f,
              id / 8d,
              id < 0,
              LocalDate.ofEpochDay(id),
              Instant.ofEpochSecond(id * 3_000_000_000L),
              BigDecimal.valueOf(id, 2),
              BigDecimal.valueOf(id * 9_000_000_000L, 3),
              id < 0 ? "é" + -id : "z" + id);
      Map<String, Object> row = new HashMap<>(Map.of("id", (long) id));
      IntStream.range(0, id == 0 ? 0 : values.size()).forEach(i -> row.put("c" + i, values.get(i)));
      all.add(new Change(row, Instant.EPOCH, false));
    }
    commit(all);
    List<Map<String, Object>> before = TableScan.rows(definition.table().require());
    commit(List.of(new Change(Map.of("id", -3L), Instant.EPOCH, true)));
    assertThat(TableScan.rows(definition.table().require())).isEqualTo(before.subList(1, 6));
    assertThat(TableScan.files(definition.table().require()).get(0).action().get("stats").asText())
        .contains("\"c8\":\"z1\"", "\"c8\":\"é2\"", "\"c0\":-2");
  }

  private void openMirror() {
    open(
        "{topic: raw, envelope: debezium}",
        Setups.contract(
                "t", "name: id, type: long", "name: n, type: long", "name: big, type: string")
            + KEYED.formatted(""));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void mirrorEqualsItsSourceAfterEveryCommitWhateverIsReplayed(long seed) {
    openMirror();
    Random random = new Random(seed);
    Map<Long, List<Object>> source = new HashMap<>();
    List<Supplier<Change>> log = new ArrayList<>();
    for (int round = 0; round < 25; round++) {
      int first = random.nextInt(3) == 0 ? random.nextInt(log.size() + 1) : log.size();
      boolean replaysOnly = first < log.size() && random.nextBoolean();
      for (int i = 0; i < (replaysOnly ? 0 : 6); i++) {
        act(random, source, log);
      }
      int end = replaysOnly ? first + 1 + random.nextInt(log.size() - first) : log.size();
      commit(log.subList(first, end).stream().map(Supplier::get).toList());
      assertThat(rows("id", "n", "big", ChangeColumns.MISSING))
          .containsExactlyInAnyOrderElementsOf(
              source.entrySet().stream()
                  .map(
                      row ->
                          row.getKey()
                              + " "
                              + row.getValue().get(0)
                              + " "
                              + row.getValue().get(1)
                              + " null")
                  .toList());
      restart();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void partitionsThatAreFarApartCostAtMostALargeValueAndTheRowSaysSo(long seed) {
    openMirror();
    Random random = new Random(seed);
    Map<Long, List<Object>> source = new HashMap<>();
    List<Supplier<Change>> log = new ArrayList<>();
    IntStream.range(0, 150).forEach(i -> act(random, source, log));
    Collection<List<Change>> partitions =
        log.stream()
            .map(Supplier::get)
            .collect(groupingBy(change -> (Long) change.row().getOrDefault("id", 0L) % 3))
            .values();
    boolean oneBatch = seed % 2 == 0;
    (oneBatch ? List.of(partitions.stream().flatMap(List::stream).toList()) : partitions)
        .forEach(this::commit);
    assertThat(rows("id", "n", "big", ChangeColumns.MISSING))
        .hasSize(source.size())
        .allSatisfy(
            row -> {
              String id = row.split(" ")[0];
              List<Object> right = source.get(Long.valueOf(id));
              String whole = id + " " + right.get(0) + " " + right.get(1) + " null";
              assertThat(row).isIn(whole, oneBatch ? whole : id + " " + right.get(0) + " null big");
            });
  }

  @Test
  void changeWithNoPositionKeepsItsTurnAmongThoseOfItsKey() {
    openMirror();
    commit(
        List.of(
            change(1, "d", 500, ChangeColumns.MOVED_TO, Map.of("id", 2L)),
            change(3, "r", 0, ChangeColumns.POSITION, null, "n", 1L),
            change(3, "u", 400, "n", 2L)));
    assertThat(rows("id", "n")).containsExactly("3 2");
  }

  private static void act(
      Random random, Map<Long, List<Object>> source, List<Supplier<Change>> log) {
    long place = log.size() + 1;
    long id = random.nextInt(8);
    long other = random.nextInt(8);
    int what = random.nextInt(40);
    List<Object> old = source.get(id);
    if (what == 0) {
      source.clear();
      log.add(() -> change(0, "t", place));
    } else if (old == null || what < 10) {
      source.put(id, List.of(place, "big" + place));
      log.add(() -> change(id, "c", place, "n", place, "big", "big" + place));
    } else if (what < 20) {
      source.remove(id);
      log.add(() -> change(id, "d", place));
    } else if (what < 30 && !source.containsKey(other)) {
      source.remove(id);
      source.put(other, List.of(place, old.get(1)));
      // The two are on different partitions, and either may come first.
      log.add(() -> change(id, "d", place, ChangeColumns.MOVED_TO, Map.of("id", other)));
      log.add(
          log.size() - random.nextInt(2),
          () -> change(other, "c", place, "n", place, ChangeColumns.MISSING, "big"));
    } else {
      source.put(id, List.of(place, old.get(1)));
      log.add(() -> change(id, "u", place, "n", place, ChangeColumns.MISSING, "big"));
    }
  }

  @Test
  void deletionThatWasNotCommittedIsNotRememberedAndNoFileHasAKey() throws IOException {
    openMirror();
    Snapshot stale = definition.table().require();
    commit(List.of(change(1, "c", 1)));
    assertThatThrownBy(
            () ->
                merger.commit(
                    definition, stale, List.of(change(987654321, "d", 9)), Map.of("offset", 9L)))
        .isInstanceOf(CommitConflict.class);
    commit(List.of(change(987654321, "c", 5), change(1, "d", 6)));
    assertThat(rows("id")).containsExactly("987654321");
    commit(List.of(change(987654321, "d", 9)));
    try (Stream<Path> files = Files.walk(folder.resolve("lake/_lethe/deletions"))) {
      List<Path> kept = files.filter(Files::isRegularFile).toList();
      assertThat(kept).hasSize(1);
      assertThat(Files.readString(kept.get(0))).hasLineCount(3).doesNotContain("987654321");
    }
  }
}
