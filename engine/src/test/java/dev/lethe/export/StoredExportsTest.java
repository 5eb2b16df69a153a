package dev.lethe.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.request.LedgerState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredExportsTest {
  @Test
  void aSweepTakesWhatHasExpiredAndWhatCannotBeReadIsKeptAndNamed(@TempDir Path folder)
      throws IOException {
    StoredExports exports =
        new StoredExports(
            Setups.deployment(folder, "", Setups.contract("t", "name: a, type: string"))
                .settings());
    Path home = folder.resolve("lake/_lethe/exports");
    List<String> ids =
        IntStream.range(0, 5).mapToObj(number -> "x000000000000000" + number).toList();
    ids.forEach(
        id ->
            exports.keep(
                new StoredExports.Stored(
                    1,
                    id,
                    "C",
                    "officer",
                    List.of(),
                    Map.of(),
                    List.of(),
                    Instant.EPOCH,
                    Instant.ofEpochSecond(id.endsWith("0") ? 10 : 11)),
                new byte[] {7}));
    Files.writeString(home.resolve(ids.get(2)).resolve("about"), "{");
    Setups.write(home.resolve(ids.get(3)).resolve("about"), "{\"format\":2}");
    Setups.write(home.resolve(ids.get(4)).resolve("about"), "{\"format\":1}");

    exports.sweep(new LedgerState(), Instant.ofEpochSecond(10));

    assertThat(home.toFile().list()).containsExactlyInAnyOrderElementsOf(ids.subList(1, 5));
    assertThat(exports.list()).map(StoredExports.Stored::exportId).containsExactly(ids.get(1));
    assertThat(exports.unreadable()).hasSize(3);
    assertThat(String.join(" ", exports.unreadable())).contains(ids.subList(2, 5));
    assertThat(exports.zip(exports.list().get(0)).orElseThrow()).containsExactly(7);
  }
}
