package dev.lethe.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.settings.Place;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointTest {
  private LakeTable table;

  @BeforeEach
  void create(@TempDir Path folder) {
    table = new LakeTable(Place.of(folder));
    table.create(
        new StructType().add("x", StringType.STRING),
        List.of(),
        Map.of("delta.checkpointInterval", "2"));
    append();
  }

  private void append() {
    new Append(table, table.require(), List.of(Map.of("x", "1")), List.of())
        .commit(Map.of("app", 1L));
  }

  private Place replaceTheFile() {
    TableScan.DataFile old = TableScan.files(table.require()).get(0);
    Append commit = new Append(table, table.require(), List.of(Map.of("x", "2")), List.of());
    commit.commit(
        Map.of(),
        List.of(
            LogWriter.info(table.require(), "WRITE", "a test"), LogWriter.removal(old.action())));
    return old.path();
  }

  private void byAnother(String action) {
    table
        .store()
        .create(
            table.commitFile(table.require().getVersion() + 1), action.replace('\'', '"') + "\n");
  }

  private List<Place> tombstonesAt(long checkpoint) {
    new TableLog(table).cutBelow(checkpoint);
    List<Place> removed = new ArrayList<>();
    new LogFolder(table.folder())
        .readOldestCheckpoint(
            action -> {
              if (action.kind() == LogActions.Kind.REMOVE) {
                removed.add(action.file());
              }
            });
    return removed;
  }

  @Test
  void tombstonesOfTheCheckpointBeforeAreKept() {
    List<Place> removed = List.of(replaceTheFile(), replaceTheFile(), replaceTheFile());
    assertThat(tombstonesAt(4)).containsExactlyInAnyOrderElementsOf(removed);
  }

  @Test
  void fileThatWasAddedAgainHasNoTombstone() {
    append();
    TableScan.DataFile file = TableScan.files(table.require()).get(0);
    byAnother(
        "{'remove':{'path':'%s','deletionTimestamp':%d,'dataChange':true}}"
            .formatted(file.path().name(), System.currentTimeMillis()));
    byAnother(
        "{'add':{'path':'%s','partitionValues':{},'size':%d,'modificationTime':1,'dataChange':true}}"
            .formatted(file.path().name(), file.bytes()));
    byAnother("{'remove':{'path':'expired.parquet','deletionTimestamp':1,'dataChange':true}}");
    append();
    assertThat(tombstonesAt(6)).isEmpty();
    assertThat(TableScan.rows(new LakeTable(table.folder()).require())).hasSize(3);
  }

  @Test
  void offsetsCarryTheTimeByWhichTheyExpireAndAFenceWritesNoCheckpointForOthers() {
    assertThat(table.actions(1).orElseThrow())
        .anyMatch(action -> action.at("/txn/lastUpdated").isNumber());
    table.setProperties(table.require(), FenceMark.fresh(1, 0, null).asProperties());
    assertThat(new TableLog(table).lastCheckpoint()).isEmpty();
  }
}
