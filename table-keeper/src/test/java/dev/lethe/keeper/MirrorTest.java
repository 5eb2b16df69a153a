package dev.lethe.keeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.change.ChangeColumns;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.UniqueKeys;
import dev.lethe.fixture.Setups;
import dev.lethe.sink.Change;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.StreamedTable;
import dev.lethe.suppression.SuppressionIndex;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change is written as its operation, its place in the log, its key, its value and its tags. */
class MirrorTest {
  @TempDir private Path folder;
  private StreamedTable table;

  @BeforeEach
  void open() {
    open(1);
  }

  private void open(int epoch) {
    table =
        new StreamedTable(
            Setups.deployment(
                folder,
                "streams: {t: {topic: raw, envelope: debezium, epoch: " + epoch + "}}",
                Setups.contract(
                        "t", "name: id, type: string, masking: hash", "name: v, type: string")
                    + "primary_key: [id]\nmaterialization: {strategy: merge}\n"),
            "t");
    table.definition().fit();
  }

  private Snapshot snapshot() {
    return table.definition().table().require();
  }

  private void commit(String... changes) {
    SuppressionIndex nobody =
        new SuppressionIndex(table.deployment().keys().suppression(), Clock.systemUTC());
    new Merger(table, null, Clock.systemUTC(), () -> new ErasedRowFilter(table, nobody, nobody))
        .commit(
            table.definition(),
            snapshot(),
            Stream.of(changes).map(this::change).toList(),
            Map.of());
  }

  private Change change(String text) {
    String[] parts = (text + " ").split(" ", -1);
    Map<String, Object> row = new HashMap<>(Map.of(ChangeColumns.OPERATION, parts[0]));
    row.put(
        ChangeColumns.POSITION,
        "0001-%1$020x-%1$020x-000000-%2$sd%3$s"
            .formatted(Long.valueOf(parts[1]), parts[0].equals("r") ? "s" : "c", parts[4]));
    if (!parts[0].equals("t")) {
      String[] keys = parts[2].split(">", -1);
      row.putAll(Map.of("id", keys[0], "v", parts[3]));
      if (keys.length > 1) {
        row.put(ChangeColumns.MOVED_TO, Map.of("id", keys[1]));
      }
    }
    return new Change(row, Instant.EPOCH, parts[0].equals("d"));
  }

  private List<String> rows() {
    return TableScan.rows(snapshot()).stream()
        .map(row -> row.get("id") + "" + row.get("v"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc", "aaa"})
  void keysThatShiftInOneTransactionKeepEveryRowWhereverABatchEnds(String values) {
    List<String> log = new ArrayList<>();
    List<String> right = new ArrayList<>();
    for (int key = 1; key <= 3; key++) {
      char value = values.charAt(key - 1);
      log.add("d %%d %d>%d - ;x%%d;b%d%c".formatted(key, key + 1, key, value));
      log.add("c %%d %d %c ;x%%d;a%d%2$c".formatted(key + 1, value, key + 1));
      right.add(key + 1 + "" + value);
    }
    for (int end = 1; end <= log.size(); end++) {
      int start = 100 * end;
      commit("t " + start + " - -");
      for (int key = 1; key <= 3; key++) {
        commit("r %d %d %c".formatted(start + 1, key, values.charAt(key - 1)));
      }
      List<String> placed = new ArrayList<>();
      log.forEach(change -> placed.add(change.formatted(start + 2 + placed.size() / 2, start)));
      commit(placed.subList(0, end).toArray(String[]::new));
      commit(placed.subList(end, log.size()).toArray(String[]::new));
      assertThat(rows()).containsExactlyInAnyOrderElementsOf(right);
      commit(placed.subList(end - 1, log.size()).toArray(String[]::new));
      assertThat(rows()).as("after a replay").containsExactlyInAnyOrderElementsOf(right);
    }
  }

  @Test
  void olderOfTwoRowsWithOneKeyComesBackOrTheMirrorStops() {
    commit("r 1 1 old", "r 1 2 old");
    commit("c 2 1 new ;x1;anew", "d 3 1 - ;x1;bnew", "c 4 2 new ;x1;anew");
    assertThat(rows()).containsExactlyInAnyOrder("1old", "2new");
    assertThatThrownBy(() -> commit("d 5 2 - ;x1;bnew")).hasMessageContaining("two rows one key");
  }

  @Test
  void creationOverARowWhoseDeletionWasNeverSentIsDeletedLikeAnyOther() {
    commit("r 1 1 old");
    commit("c 2 1 new ;x1;anew");
    commit("d 3 1 - ;x2;bother");
    assertThat(rows()).isEmpty();
  }

  @Test
  void keysThatShareATokenKeepTheirOwnRowsAlsoBesideOneStoredWithNoSpelling() {
    commit("c 1 k released");
    commit("c 2 k upper ;sA", "c 3 k spaced ;sB");
    commit("u 4 k lower ;s0");
    assertThat(rows()).containsExactlyInAnyOrder("klower", "kupper", "kspaced");
    UniqueKeys.require(table.scope().contract(), snapshot());
    commit("d 5 k - ;sA");
    commit("c 2 k upper ;sA");
    assertThat(rows()).containsExactlyInAnyOrder("klower", "kspaced");
  }

  @Test
  void pruneTellsARowWithNoSpellingFromAConfirmedOneWithItsToken() {
    commit("c 1 k released");
    commit("c 2 k lower ;s0");
    commit("r 9 k lower ;s0;e1");
    try (Prune prune = new Prune(table, Clock.systemUTC())) {
      prune.run(null);
    }
    assertThat(rows()).containsExactly("klower");
  }

  @Test
  void truncationTakesOnlyItsOwnTablesRows() {
    commit("c 1 1 a ;oA", "c 2 2 b ;oB");
    commit("c 3 3 a ;oA", "c 4 4 b ;oB", "t 9 - - ;oA");
    commit("c 5 5 a ;oA", "c 6 6 b ;oB");
    assertThat(rows()).containsExactlyInAnyOrder("2b", "4b", "6b");
  }

  @Test
  void rowsWithNoOriginGoWithTheTopicsOwnTableAndStopAnyOthersTruncation() {
    commit("c 1 1 a");
    assertThatThrownBy(() -> commit("t 2 - - ;oA")).hasMessageContaining("which table");
    commit("t 2 - - ;o0");
    assertThat(rows()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"u 5 1 new", "d 5 1 -", "c 5 2 new", "t 5 - -", "r 5 1 new"})
  void logThatStartsAnewStopsTheMirrorAndAReplayDoesNot(String ofNewLog) {
    // A statement that waited for a lock has an earlier time than the one before it.
    commit("c 10 1 a ;t3000", "u 11 1 b ;t2000", "c 12 2 a ;t3000", "d 13 2 - ;t3000");
    commit("c 10 1 a ;t3000", "c 12 2 a ;t3000");
    assertThatThrownBy(() -> commit(ofNewLog + " ;t9000")).hasMessageContaining("started anew");
    assertThat(rows()).containsExactly("1b");
    assertThatThrownBy(new MirrorStop(table, snapshot())::requireNone)
        .hasMessageContaining("'epoch: 2'");
    open(2);
    commit(ofNewLog + " ;t9000");
    new MirrorStop(table, snapshot()).requireNone();
  }

  @Test
  void deletionsOfTheFirstFormatStillCount() throws IOException {
    commit("t 5 - -", "d 9 1 -");
    try (Stream<Path> files = Files.walk(folder.resolve("lake/_lethe/deletions"))) {
      Path file = files.filter(Files::isRegularFile).findFirst().orElseThrow();
      String released =
          Files.readString(file)
              .replaceFirst(
                  "\\{\"format\":2,.*\"truncations\":\\[(.*?)],.*\"parts\"",
                  "{\"format\":1,\"truncation\":$1,\"parts\"");
      assertThat(released).startsWith("{\"format\":1,");
      Files.writeString(file, released);
    }
    commit("c 8 1 a ;oA;t1", "c 4 2 a ;oA;t1", "c 6 3 a ;oA;t1");
    assertThat(rows()).containsExactly("3a");
  }

  @Test
  void pruneWaitsForTheSnapshotsEndAndForTheFence() {
    commit("c 1 1 a", "c 2 2 a", "c 3 3 a");
    try (Prune prune = new Prune(table, Clock.systemUTC())) {
      commit("r 9 1 b ;e0");
      assertThat(prune.advice()).isEmpty();
      commit("r 9 2 b ;e1", "c 10 4 b");
      assertThat(prune.preview().rows()).isOne();
      fence(Instant.now().plusSeconds(60));
      assertThatThrownBy(() -> prune.run(null)).hasMessageContaining("An erasure is rewriting");
      fence(null);
      assertThat(prune.run(null).rows()).isOne();
    }
    commit("c 3 3 a");
    assertThat(rows()).containsExactlyInAnyOrder("1b", "2b", "4b");
  }

  private void fence(Instant until) {
    table
        .definition()
        .table()
        .setProperties(snapshot(), FenceMark.fresh(1, 0, until).asProperties());
  }
}
