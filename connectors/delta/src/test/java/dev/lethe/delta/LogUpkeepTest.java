package dev.lethe.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogUpkeepTest {
  @Test
  void logOfFortyDaysKeepsThirtyWithOneCheckpointADayAndEveryRow(@TempDir Path folder)
      throws IOException {
    LakeTable table = new LakeTable(Place.of(folder));
    table.create(
        new StructType().add("x", StringType.STRING),
        List.of(),
        Map.of("delta.checkpointInterval", "1"));
    for (int i = 0; i < 20; i++) {
      new Append(table, table.require(), List.of(Map.of("x", "1")), List.of())
          .commit(Map.of("offset", (long) i));
    }
    Instant now = Instant.parse("2030-03-01T12:00:00Z");
    // Two checkpoints on every fourth day, of which versions 5 and 6 are the last that have
    // expired.
    for (Store.Item checkpoint : new LogFolder(table.folder()).checkpoints()) {
      Files.setLastModifiedTime(
          checkpoint.place().path(),
          FileTime.from(
              now.minus(Duration.ofDays(40 - (LogFolder.version(checkpoint) - 1) / 2 * 4))));
    }

    LogUpkeep.run(table, now);

    LogFolder log = new LogFolder(table.folder());
    assertThat(log.checkpoints())
        .extracting(LogFolder::version)
        .containsExactly(6L, 7L, 9L, 11L, 13L, 15L, 17L, 19L, 20L);
    assertThat(LogFolder.version(log.commits().get(0))).isEqualTo(6);
    assertThat(TableScan.rows(table.at(8))).hasSize(8);
    assertThat(TableScan.rows(table.require())).hasSize(20);
    assertThat(Append.progress(table.require(), "offset")).contains(19L);
  }
}
