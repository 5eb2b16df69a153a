package dev.lethe.benchmark;

import dev.lethe.fault.Faults;
import dev.lethe.text.Words;
import java.util.List;
import java.util.function.Predicate;

/**
 * Runs Lethe and each baseline in turn on the same data, checks both results, and prints the
 * ratios.
 */
public final class Comparison {
  private static int rounds = 3;

  /** The names of the rows, and the older names of some of the parts that give them. */
  private static final List<String> PARTS =
      List.of(
          "mask",
          "ingest",
          "ingest-memory",
          "freshness",
          "ingest-json",
          "ingest-protobuf",
          "ingest-person-keys",
          "upsert",
          "upsert-freshness",
          "erase-estate",
          "estate",
          "erase-one",
          "erase-batch",
          "table",
          "adopted-estate",
          "adopted-one",
          "adopted-batch",
          "erase-memory",
          "deep-search",
          "many-tables",
          "ledger",
          "desk");

  /** With these, a run with no names would take over 25 minutes. */
  private static final List<String> ONLY_BY_NAME =
      List.of(
          "ingest-json",
          "ingest-protobuf",
          "ingest-person-keys",
          "adopted-batch",
          "deep-search",
          "desk");

  /** Off unless it is asked for, since the baselines of the erasures have none. */
  static final String DEEP_SEARCH =
      "erasure: {deep_search: " + Boolean.getBoolean("deepSearch") + "}\n";

  private Comparison() {}

  static int rounds() {
    return rounds;
  }

  public static void main(String[] args) throws Exception {
    List<String> parts =
        args.length == 0
            ? PARTS.stream().filter(part -> !ONLY_BY_NAME.contains(part)).toList()
            : List.of(args);
    if (!PARTS.containsAll(parts)) {
      System.err.println("Name any of: " + String.join(", ", PARTS));
      System.exit(2);
    }
    // Three rounds of everything would take over an hour.
    rounds = Integer.getInteger("rounds", args.length == 0 ? 1 : 3);
    Results results = new Results();
    // Spark and the broker have threads that would keep a failed run alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println("The benchmark failed: " + Faults.describe(failure));
              System.exit(1);
            });
    try (Rig rig = new Rig("comparison")) {
      run(rig, results, parts);
      results.publish(Rig.ROOT.resolve("benchmarks/target/results.json"));
      if (args.length == 0) {
        System.out.println(
            "These run only when they are named: " + String.join(", ", ONLY_BY_NAME) + ".");
      }
    }
    System.exit(0);
  }

  private static void run(Rig rig, Results results, List<String> parts) throws Exception {
    Predicate<String> wants = names -> parts.stream().anyMatch(part -> part.matches(names));
    if (wants.test("mask")) {
      MaskBenchmark.compare(rig, results);
    }
    for (RideFormat format : RideFormat.values()) {
      if (wants.test(
          format == RideFormat.AVRO
              ? "ingest|ingest-memory|freshness"
              : "ingest-" + Words.of(format))) {
        new Ingest(rig, results, format).compare();
      }
    }
    if (wants.test("ingest-person-keys")) {
      new PersonKeyIngest(rig, results).compare();
    }
    if (wants.test("upsert.*")) {
      new Upserts(rig, results).compare();
    }
    if (wants.test("erase-estate|estate")) {
      new Erasures(rig, results).compareDeployment();
    }
    if (wants.test("erase-one|erase-batch|table")) {
      new Erasures(rig, results).compareTable();
    }
    if (wants.test("adopted-.*|erase-memory") && !DeltaRs.isInstalled()) {
      System.out.println("The adopted rows and erase-memory are skipped: " + DeltaRs.MISSING + ".");
    } else if (wants.test("adopted-.*|erase-memory")) {
      try (AdoptedErasures adopted = new AdoptedErasures(rig, results)) {
        if (wants.test("adopted-estate")) {
          adopted.compareDeployment();
        }
        if (wants.test("adopted-one|adopted-batch|erase-memory")) {
          adopted.compareTable(wants.test("adopted-batch"));
        }
      }
    }
    if (wants.test("deep-search")) {
      new DeepSearches(rig, results).compare();
    }
    if (wants.test("many-tables")) {
      ManyTables.measure(rig, results);
    }
    if (wants.test("desk")) {
      new DeskLoad().measure(rig, results);
    }
    if (wants.test("ledger")) {
      LedgerGrowth.measure(rig, results);
    }
  }
}
