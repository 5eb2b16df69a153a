package dev.lethe.benchmark;

import dev.lethe.fault.StopSignal;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A table that delta-rs writes during the soak: one process appends to it, and another compacts it.
 */
final class OutsideWriters {
  static final String TABLE = "outside";

  /** The rider of each row that was committed, by the row's number. */
  final Map<Long, Integer> rows = new HashMap<>();

  long failedAppends;
  long compactions;

  private final String folder;
  private final DeltaRs appender;
  private final DeltaRs compactor;

  /**
   * The table starts with every rider, since nothing keeps another program from writing erased
   * ones.
   */
  OutsideWriters(Rig rig, Deployment deployment) throws IOException {
    this.folder = deployment.folder(deployment.table(TABLE).contract()).toString();
    this.appender = new DeltaRs(rig);
    this.compactor = new DeltaRs(rig);
    Rig.require(append(0, SoakLoad.RIDERS), "the first append");
  }

  private boolean append(int first, int count) {
    List<Map<String, Object>> fresh =
        IntStream.range(first, first + count)
            .mapToObj(
                rider ->
                    Map.<String, Object>of(
                        "n", rider, "rider_id", "r" + rider, "name", "name" + rider))
            .toList();
    boolean committed =
        appender.run("append", Map.of("folder", folder, "rows", fresh)).result() == 1;
    IntStream.range(first, committed ? first + count : first)
        .forEach(rider -> rows.put((long) rider, rider));
    return committed;
  }

  void run(StopSignal stop) {
    try (appender;
        compactor) {
      CompletableFuture<Void> compacting =
          CompletableFuture.runAsync(
              () -> {
                while (stop.pause(Duration.ofSeconds(15))) {
                  compactions +=
                      Long.signum(compactor.run("optimize", Map.of("folder", folder)).result());
                }
              });
      for (int rider = SoakLoad.RIDERS; stop.pause(Duration.ofMillis(500)); rider++) {
        failedAppends += append(rider, 1) ? 0 : 1;
      }
      compacting.join();
    }
  }
}
