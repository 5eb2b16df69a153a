package dev.lethe.delta;

import dev.lethe.fixture.Setups;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RacingProcessesTest {
  @Test
  void tenWritersInSeveralProcessesMakeTenCommits(@TempDir Path folder) throws Exception {
    Race.assertTenCommits(Setups.write(folder.resolve("lethe.yaml"), "lake: lake"));
  }
}
