package dev.lethe.benchmark;

import static java.util.stream.Collectors.joining;

import dev.lethe.keys.Hmac;
import dev.lethe.settings.Place;
import dev.lethe.subject.Estate;
import dev.lethe.text.internal.Backticks;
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
  private Estate deploy(String name, int tables) throws IOException {
    List<String> names = IntStream.range(0, tables).mapToObj(table -> "t" + table).toList();
    return rig.deploy(
        name,
        "topics: {prefix: "
            + name
            + ".}\nsubjects: {rider: {id: [rider_id]}}\nstreams: {"
            + names.stream().map(table -> table + ": raw").collect(joining(", "))
            + "}\n",
        names.stream().map(Rides::contract).toList());
  }

  /** Every third table has the first rides, and so the riders who are erased. */
  private Estate smallTables(int tables) throws IOException {
    Estate estate = deploy("estate" + tables, tables);
    IntStream.range(0, tables)
        .forEach(
            table ->
                RideTables.write(
                    estate,
                    "t" + table,
                    1,
                    SMALL_ROWS,
                    file -> table % 3 == 0 ? 0 : (long) table * SMALL_ROWS));
    return estate;
  }

  private Estate largeTable(int files) throws IOException {
    Estate estate = deploy("table" + files, 1);
    RideTables.write(estate, "t0", files, FILE_ROWS, file -> (long) file * FILE_ROWS);
    return estate;
  }

  void compareEstate() throws IOException {
    Estate estate = smallTables(TABLES);
    List<Place> twins = twins(estate);
    try (RunningEraser eraser = new RunningEraser(rig, estate)) {
      Figures full = compareOne("erase-estate", eraser, estate, twins, TABLES / 3);
      addGrowth("tables", full, alone(smallTables(TABLES / 10), TABLES / 30));
    }
    Hmac token = estate.keys().token();
    for (int table = 0; table < TABLES; table += 3) {
      long expected =
          LongStream.range(0, SMALL_ROWS)
              .map(number -> Rides.checksum(erased(number, token, number <= Comparison.rounds())))
              .sum();
      check(estate.folder(estate.table("t" + table).contract()), twins.get(table), expected);
    }
  }

  void compareTable() throws IOException {
    Estate estate = largeTable(FILES);
    List<Place> twins = twins(estate);
    int rides = FILES * FILE_ROWS / Rides.RIDERS;
    Set<Integer> gone =
        new HashSet<>(
            IntStream.rangeClosed(0, Comparison.rounds()).mapToObj(Rides::rider).toList());
    try (RunningEraser eraser = new RunningEraser(rig, estate)) {
      addGrowth(
          "rows",
          compareOne("erase-one", eraser, estate, twins, rides),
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
            update(twins.get(0), condition(estate, riders)) == (long) BATCH * rides,
            "the baseline's statement");
        results.add("erase-batch", ours, (System.nanoTime() - began) / 1e9, "s");
      }
    }
    Hmac token = estate.keys().token();
    check(
        estate.folder(estate.table("t0").contract()),
        twins.get(0),
        LongStream.range(0, (long) FILES * FILE_ROWS)
            .parallel()
            .map(
                number -> Rides.checksum(erased(number, token, gone.contains(Rides.rider(number)))))
            .sum());
    FileUtils.deleteDirectory(estate.settings().lake().parent().path().toFile());
  }

  private Figures compareOne(
      String name, RunningEraser eraser, Estate estate, List<Place> twins, int rows) {
    List<Double> times = new ArrayList<>();
    for (int round = 0; round <= Comparison.rounds(); round++) {
      List<Integer> rider = List.of(Rides.rider(round));
      double ours = eraser.erase(rider, rows);
      long began = System.nanoTime();
      // As many tables side by side as there are cores.
      Rig.require(
          twins.parallelStream()
                  .mapToLong(table -> countUpdateCount(table, condition(estate, rider)))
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

  private Figures alone(Estate estate, int rows) throws IOException {
    try (RunningEraser eraser = new RunningEraser(rig, estate)) {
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

  private static List<Place> twins(Estate estate) throws IOException {
    Place twin = RideTables.twin(estate.settings().lake());
    return IntStream.range(0, estate.tables().size())
        .mapToObj(table -> twin.resolve("default/t" + table))
        .toList();
  }

  private static String condition(Estate estate, List<Integer> riders) {
    return riders.stream()
        .map(rider -> "'" + estate.keys().token().hex(Rides.id(rider)) + "'")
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
