package dev.lethe.benchmark;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.StopSignal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserLedger;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What {@code lethe status} of one request costs with a million entries in the ledger, beside a
 * thousand.
 */
final class LedgerGrowth {
  private static final int ENTRIES = Integer.getInteger("entries", 1_000_000);
  private static final int FEW = 1000;
  private static final int TABLES = 6;

  /** Accepted, suppressed, its tables' outcomes, and two outcomes as a whole. */
  static final int ENTRIES_PER_REQUEST = TABLES + 4;

  private static final int REQUESTS_PER_COMMIT = 20;

  private record Figures(double seconds, double megabytes) {}

  private LedgerGrowth() {}

  static void measure(Rig rig, Results results) throws IOException {
    Deployment few = filled(rig, FEW, "few", "");
    Deployment many = filled(rig, ENTRIES, "many", "");
    for (int round = 0; round < Comparison.rounds(); round++) {
      Figures small = status(rig, few);
      Figures large = status(rig, many);
      results.add("ledger", large.seconds(), small.seconds(), "s");
      results.add("ledger-memory", large.megabytes(), small.megabytes(), "MB");
    }
  }

  /** The last thousand entries come after the last snapshot, which is half of the longest tail. */
  static Deployment filled(Rig rig, int entries, String name, String settings) throws IOException {
    Deployment deployment =
        rig.deploy("ledger-" + name, settings, List.of(Rides.contract("rides")));
    EraserLedger ledger = new EraserLedger(deployment.settings(), Clock.systemUTC());
    int requests = entries / ENTRIES_PER_REQUEST;
    for (int first = 0; first < requests; first += REQUESTS_PER_COMMIT) {
      if (first == requests - FEW / ENTRIES_PER_REQUEST) {
        ledger.snapshotIfDue();
      }
      ledger.record(
          IntStream.range(first, first + REQUESTS_PER_COMMIT)
              .boxed()
              .flatMap(LedgerGrowth::request)
              .toList());
    }
    return deployment;
  }

  private static Stream<Event> request(int number) {
    Instant now = Instant.now();
    Event.Accepted request =
        new Event.Accepted(
            "q" + number,
            "case",
            "rider",
            List.of(new SubjectRef(number)),
            Hmac.randomHex(),
            "",
            false,
            false,
            false,
            null,
            now,
            now.plus(Duration.ofDays(30)),
            null);
    List<Outcome> tables =
        IntStream.range(0, TABLES)
            .mapToObj(
                table ->
                    new Outcome(
                        "t" + table,
                        Status.PURGED,
                        "nullify",
                        1,
                        1,
                        0,
                        1L,
                        2L,
                        "1.0.0",
                        null,
                        List.of(),
                        List.of()))
            .toList();
    Stream<Outcome> wholes =
        Stream.of(Status.APPLIED, Status.COMPLETE)
            .map(status -> Outcome.ofRequest(status, tables, null, List.of(), List.of()));
    return Stream.concat(
        Stream.of(
            request,
            new Event.Suppressed(request.requestId(), 1, Hmac.randomHex(), "", number + 1L, null)),
        Stream.concat(tables.stream(), wholes).map(outcome -> Evidence.of(request, outcome)));
  }

  // The oldest request, which is the last that a search of the snapshot's indexes comes to.
  private static Figures status(Rig rig, Deployment deployment) throws IOException {
    long began = System.nanoTime();
    Process status = rig.start(deployment, "status", "status", "", "q0");
    double megabytes = 0;
    while (status.isAlive() && new StopSignal().pause(Duration.ofMillis(10))) {
      megabytes = Math.max(megabytes, Rig.peakMegabytes(status));
    }
    Rig.require(status.exitValue() == 0, "lethe status");
    return new Figures((System.nanoTime() - began) / 1e9, megabytes);
  }
}
