package dev.lethe.benchmark;

import dev.lethe.fault.StopSignal;
import dev.lethe.keys.Hmac;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.subject.Estate;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What {@code lethe status}, which reads the whole ledger, costs at two lengths. */
final class LedgerGrowth {
  private static final int COMMITS = 500;
  private static final int ENTRIES_PER_COMMIT = 20;

  private record Figures(double seconds, double megabytes) {}

  private LedgerGrowth() {}

  static void measure(Rig rig, Results results) throws IOException {
    Estate tenth = filled(rig, COMMITS / 10);
    Estate full = filled(rig, COMMITS);
    for (int round = 0; round < Comparison.ROUNDS; round++) {
      Figures small = status(rig, tenth);
      Figures large = status(rig, full);
      results.addGrowth("ledger-time", large.seconds(), small.seconds(), "s");
      results.addGrowth("ledger-memory", large.megabytes(), small.megabytes(), "MB");
    }
  }

  private static Estate filled(Rig rig, int commits) throws IOException {
    Estate estate = rig.deploy("ledger" + commits, "", List.of(Rides.contract("rides")));
    Ledger ledger = new Ledger(estate.settings(), Clock.systemUTC(), entry -> {});
    for (int commit = 0; commit < commits; commit++) {
      ledger.append(
          () ->
              Stream.generate(
                      () ->
                          new Evidence(
                              Hmac.randomHex(),
                              null,
                              null,
                              0,
                              null,
                              null,
                              Outcome.rejected(Reason.NO_CASE, "An apply needs a case reference.")))
                  .limit(ENTRIES_PER_COMMIT)
                  .toList());
    }
    return estate;
  }

  private static Figures status(Rig rig, Estate estate) throws IOException {
    long began = System.nanoTime();
    Process status = rig.start(estate, "status", "status", "");
    double megabytes = 0;
    while (status.isAlive() && new StopSignal().pause(Duration.ofMillis(10))) {
      megabytes = Math.max(megabytes, Rig.peakMegabytes(status));
    }
    Rig.require(status.exitValue() == 0, "lethe status");
    return new Figures((System.nanoTime() - began) / 1e9, megabytes);
  }
}
