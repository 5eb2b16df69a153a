package dev.lethe.benchmark;

import dev.lethe.fault.Faults;
import java.util.List;

/**
 * Runs Lethe and each baseline in turn on the same data, checks both results, and prints the
 * ratios.
 */
public final class Comparison {
  static final int ROUNDS = Integer.getInteger("rounds", 3);
  private static final List<String> PARTS = List.of("mask", "ingest", "estate", "table", "ledger");

  private Comparison() {}

  public static void main(String[] args) throws Exception {
    List<String> parts = args.length == 0 ? PARTS : List.of(args);
    if (!PARTS.containsAll(parts)) {
      System.err.println("Name any of: " + String.join(", ", PARTS));
      System.exit(2);
    }
    Results results = new Results();
    // Spark and the broker have threads that would keep a failed run alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println("The benchmark failed: " + Faults.describe(failure));
              System.exit(1);
            });
    try (Rig rig = new Rig("comparison")) {
      for (String part : parts) {
        switch (part) {
          case "mask" -> MaskBenchmark.compare(rig, results);
          case "ingest" -> new Ingest(rig, results).compare();
          case "estate" -> new Erasures(rig, results).compareEstate();
          case "table" -> new Erasures(rig, results).compareTable();
          default -> LedgerGrowth.measure(rig, results);
        }
      }
      results.publish(Rig.ROOT.resolve("benchmarks/target/results.json"));
    }
    System.exit(0);
  }
}
