package dev.lethe.benchmark;

import static java.util.stream.Collectors.joining;

import dev.lethe.digest.Hmac;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Backticks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** Lethe's eraser beside a script of Spark statements. The first round of each warms both up. */
final class Erasures {
  private static final int TABLES = 60;
  private static final int SMALL_ROWS = 100;
  private static final int FILES = 200;
  private static final int FILE_ROWS = 50_000;
  private static final int BATCH = 1000;

  /** The name was redacted on its way in, so neither side has anything to erase there. */
  private static final List<String> ERASED = List.of("rider_id", "email", "phone");

  private record Figures(double seconds, double megabytes) {}

  private final Rig rig;
  private final Results results;
  private final SparkSession spark;

  Erasures(Rig rig, Results results) {
    this.rig = rig;
    this.results = results;
    this.spark = PlainSpark.session(rig.home.resolve("spark"));
  }

  /** Under {@code streams}, so that every table is fenced, also where nothing matches. */
  private Deployment deploy(String name, int tables) throws IOException {
    List<String> names = IntStream.range(0, tables).mapToObj(table -> "t" + table).toList();
    return rig.deploy(
        name,
        "topics: {prefix: "
            + name
            + ".}\n"
            + Comparison.DEEP_SEARCH
            + "subjects: {rider: {id: [rider_id]}}\nstreams: {"
            + names.stream().map(table -> table + ": raw").collect(joining(", "))
            + "}\n",
        names.stream().map(Rides::contract).toList());
  }

  /** Every third table has the first rides, and so the riders who are erased. */
  private Deployment smallTables(int tables) throws IOException {
    Deployment deployment = deploy("estate" + tables, tables);
    IntStream.range(0, tables)
        .forEach(
            table ->
                RideTables.write(
                    deployment,
                    "t" + table,
                    1,
                    SMALL_ROWS,
                    file -> table % 3 == 0 ? 0 : (long) table * SMALL_ROWS));
    return deployment;
  }

  private Deployment largeTable(int files) throws IOException {
    Deployment deployment = deploy("table" + files, 1);
    RideTables.write(deployment, "t0", files, FILE_ROWS, file -> (long) file * FILE_ROWS);
    return deployment;
  }

  void compareDeployment() throws IOException {
    Deployment deployment = smallTables(TABLES);
    List<Place> twins = twins(deployment);
    try (RunningEraser eraser = new RunningEraser(rig, deployment)) {
      Figures full = compareOne("erase-estate", eraser, deployment, twins, TABLES / 3);
      addGrowth("tables", full, alone(smallTables(TABLES / 10), TABLES / 30));
    }
    Hmac token = deployment.keys().token();
    for (int table = 0; table < TABLES; table += 3) {
      long expected =
          LongStream.range(0, SMALL_ROWS)
              .map(number -> Rides.checksum(erased(number, token, number <= Comparison.rounds())))
              .sum();
      check(
          deployment.folder(deployment.table("t" + table).contract()), twins.get(table), expected);
    }
  }

  void compareTable() throws IOException {
    Deployment deployment = largeTable(FILES);
    List<Place> twins = twins(deployment);
    int rides = FILES * FILE_ROWS / Rides.RIDERS;
    Set<Integer> gone =
        new HashSet<>(
            IntStream.rangeClosed(0, Comparison.rounds()).mapToObj(Rides::rider).toList());
    try (RunningEraser eraser = new RunningEraser(rig, deployment)) {
      addGrowth(
          "rows",
          compareOne("erase-one", eraser, deployment, twins, rides),
          alone(largeTable(FILES / 10), rides / 10));
      for (int round = 0; round < Comparison.rounds(); round++) {
        long offset = 100L + round;
        List<Integer> riders =
            LongStream.range(0, BATCH)
                .mapToObj(i -> Rides.rider(offset + i * (Rides.RIDERS / BATCH)))
                .toList();
        gone.addAll(riders);
        double ours = eraser.erase(riders, (long) BATCH * rides);
        long began = System.nanoTime();
        Rig.require(
            update(twins.get(0), condition(deployment, riders)) == (long) BATCH * rides,
            "the baseline's statement");
        results.add("erase-batch", ours, (System.nanoTime() - began) / 1e9, "s");
      }
    }
    Hmac token = deployment.keys().token();
    check(
        deployment.folder(deployment.table("t0").contract()),
        twins.get(0),
        LongStream.range(0, (long) FILES * FILE_ROWS)
            .parallel()
            .map(
                number -> Rides.checksum(erased(number, token, gone.contains(Rides.rider(number)))))
            .sum());
    FileUtils.deleteDirectory(deployment.settings().lake().parent().path().toFile());
  }

  private Figures compareOne(
      String name, RunningEraser eraser, Deployment deployment, List<Place> twins, int rows) {
    List<Double> times = new ArrayList<>();
    for (int round = 0; round <= Comparison.rounds(); round++) {
      List<Integer> rider = List.of(Rides.rider(round));
      double ours = eraser.erase(rider, rows);
      long began = System.nanoTime();
      // As many tables side by side as there are cores.
      Rig.require(
          twins.parallelStream()
                  .mapToLong(table -> countUpdateCount(table, condition(deployment, rider)))
                  .sum()
              == rows,
          "the baseline's script");
      if (round > 0) {
        results.add(name, ours, (System.nanoTime() - began) / 1e9, "s");
        times.add(ours);
      }
    }
    return new Figures(Results.median(times, time -> time), eraser.peakMegabytes());
  }

  private Figures alone(Deployment deployment, int rows) throws IOException {
    try (RunningEraser eraser = new RunningEraser(rig, deployment)) {
      List<Double> times =
          IntStream.rangeClosed(0, Comparison.rounds())
              .mapToObj(round -> eraser.erase(List.of(Rides.rider(round)), rows))
              .toList();
      return new Figures(
          Results.median(times.subList(1, times.size()), time -> time), eraser.peakMegabytes());
    }
  }

  private void addGrowth(String name, Figures full, Figures tenth) {
    results.addGrowth(name + "-time", full.seconds(), tenth.seconds(), "s");
    results.addGrowth(name + "-memory", full.megabytes(), tenth.megabytes(), "MB");
  }

  private static List<Place> twins(Deployment deployment) throws IOException {
    Place twin = RideTables.twin(deployment.settings().lake());
    return IntStream.range(0, deployment.tables().size())
        .mapToObj(table -> twin.resolve("default/t" + table))
        .toList();
  }

  private static String condition(Deployment deployment, List<Integer> riders) {
    return riders.stream()
        .map(rider -> "'" + deployment.keys().token().hex(Rides.id(rider)) + "'")
        .collect(joining(",", "rider_id IN (", ")"));
  }

  private long countUpdateCount(Place table, String condition) {
    LongSupplier count =
        () -> spark.read().format("delta").load(table.toString()).where(condition).count();
    long found = count.getAsLong();
    Rig.require(
        found == 0 || (update(table, condition) == found && count.getAsLong() == 0),
        "the baseline's counts");
    return found;
  }

  private long update(Place table, String condition) {
    String nulls = ERASED.stream().map(column -> column + " = NULL").collect(joining(", "));
    return spark
        .sql(
            "UPDATE delta."
                + Backticks.around(table.toString())
                + " SET "
                + nulls
                + " WHERE "
                + condition)
        .first()
        .getLong(0);
  }

  private static Object[] erased(long number, Hmac token, boolean gone) {
    Object[] values = Rides.masked(number, token);
    return IntStream.range(0, values.length)
        .filter(i -> !gone || !ERASED.contains(Rides.FIELDS.get(i)))
        .mapToObj(i -> values[i])
        .toArray();
  }

  private void check(Place ours, Place baseline, long expected) {
    Stream.of(ours, baseline)
        .parallel()
        .forEach(
            table ->
                Rig.require(PlainSpark.checksum(spark, table) == expected, "the rows of " + table));
  }
}
