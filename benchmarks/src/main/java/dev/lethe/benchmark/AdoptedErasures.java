package dev.lethe.benchmark;

import dev.lethe.delta.FlatRows;
import dev.lethe.delta.LakeTable;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Lethe's eraser beside a delta-rs script, on tables that delta-rs wrote. A first round warms both
 * up.
 */
final class AdoptedErasures implements AutoCloseable {
  private static final int TABLES = 60;
  private static final int SMALL_ROWS = 100;
  private static final int FILES = 200;
  private static final int FILE_ROWS = 50_000;
  private static final int BATCH = 1000;
  private static final double MEMORY_TARGET_MB = 1000;
  private static final List<String> ERASED = List.copyOf(Rides.MASKS.keySet());

  private final Rig rig;
  private final Results results;
  private final DeltaRs deltaRs;

  AdoptedErasures(Rig rig, Results results) throws IOException {
    this.rig = rig;
    this.results = results;
    this.deltaRs = new DeltaRs(rig);
  }

  private Deployment deploy(String name, int tables) throws IOException {
    return rig.deploy(
        name,
        "topics: {prefix: "
            + name
            + ".}\n"
            + Comparison.DEEP_SEARCH
            + "subjects: {rider: {id: [rider_id]}}\n",
        IntStream.range(0, tables)
            .mapToObj(table -> Rides.contract("t" + table).replaceAll(", masking: \\w+", ""))
            .toList());
  }

  /** The rides are in clear, and reach delta-rs as plain Parquet files. */
  private void write(Place folder, int files, int rowsPerFile, IntToLongFunction first)
      throws IOException {
    Place staging = Place.of(rig.home.resolve("staging"));
    List<StructField> fields =
        Rides.FIELDS.stream()
            .map(
                name ->
                    new StructField(
                        name, Rides.TEXTS.contains(name) ? StringType.STRING : LongType.LONG, true))
            .toList();
    List<String> staged =
        IntStream.range(0, files)
            .parallel()
            .mapToObj(
                file -> {
                  try (FlatRows rows = new FlatRows(new LakeTable(staging), fields, List.of())) {
                    for (long number = first.applyAsLong(file);
                        rows.size() < rowsPerFile;
                        number++, rows.endRow()) {
                      Object[] values = Rides.values(number);
                      for (int column = 0; column < values.length; column++) {
                        rows.value(column, values[column]);
                      }
                    }
                    rows.writeTo(staging.resolve(file + ".parquet"));
                    return staging.resolve(file + ".parquet").toString();
                  }
                })
            .toList();
    Rig.require(
        deltaRs.run("write", Map.of("folder", folder.toString(), "files", staged)).result()
            == files,
        "the number of files");
    FileUtils.deleteDirectory(staging.path().toFile());
  }

  private static List<Place> folders(Deployment deployment) {
    return deployment.tables().stream().map(table -> deployment.folder(table.contract())).toList();
  }

  private static List<String> twins(Deployment deployment) throws IOException {
    Place lake = deployment.settings().lake();
    Place twin = RideTables.twin(lake);
    return folders(deployment).stream()
        .map(folder -> twin.resolve(lake.wayTo(folder)).toString())
        .toList();
  }

  void compareDeployment() throws IOException {
    Deployment deployment = deploy("adopted-estate", TABLES);
    for (int table = 0; table < TABLES; table++) {
      long first = table % 3 == 0 ? 0 : (long) table * SMALL_ROWS;
      write(folders(deployment).get(table), 1, SMALL_ROWS, file -> first);
    }
    List<String> twins = twins(deployment);
    try (RunningEraser eraser = new RunningEraser(rig, deployment)) {
      compareOne("adopted-estate", eraser, twins, TABLES / 3);
    }
    long expected =
        LongStream.range(0, SMALL_ROWS)
            .map(number -> checksum(number, number <= Comparison.rounds()))
            .sum();
    IntStream.range(0, TABLES)
        .filter(table -> table % 3 == 0)
        .forEach(table -> check(folders(deployment).get(table), twins.get(table), expected));
  }

  private Deployment largeTable(int files) throws IOException {
    Deployment deployment = deploy("adopted" + files, 1);
    // Writing it takes delta-rs minutes, so later runs get hard links to the same files.
    Place kept = Place.of(Rig.ROOT.resolve("benchmarks/target/written/" + files));
    if (Files.notExists(kept.path())) {
      Place draft = Place.of(rig.home.resolve("draft"));
      write(draft, files, FILE_ROWS, AdoptedErasures::firstRide);
      Files.createDirectories(kept.parent().path());
      Files.move(draft.path(), kept.path());
    }
    RideTables.link(kept, folders(deployment).get(0));
    return deployment;
  }

  /**
   * Each run of ten files starts at the same rider, so that one in ten files has each of the
   * riders.
   */
  private static long firstRide(int file) {
    return (long) (file / 10) * Rides.RIDERS + (long) (file % 10) * FILE_ROWS;
  }

  void compareTable(boolean batch) throws IOException {
    Deployment deployment = largeTable(FILES);
    List<String> twins = twins(deployment);
    int rides = FILES / 10;
    Set<Integer> gone =
        new HashSet<>(
            IntStream.rangeClosed(0, Comparison.rounds()).mapToObj(Rides::rider).toList());
    double megabytes;
    try (RunningEraser eraser = new RunningEraser(rig, deployment)) {
      compareOne("adopted-one", eraser, twins, rides);
      megabytes = eraser.peakMegabytes();
      // One round, since the baseline's takes minutes.
      if (batch) {
        List<Integer> riders =
            LongStream.range(0, BATCH)
                .mapToObj(i -> Rides.rider(100 + i * (10 * FILE_ROWS / BATCH)))
                .toList();
        gone.addAll(riders);
        double ours = eraser.erase(riders, (long) BATCH * rides);
        DeltaRs.Answer baseline =
            deltaRs.run(
                "update",
                Map.of("folder", twins.get(0), "condition", condition(riders), "columns", ERASED));
        Rig.require(baseline.result() == (long) BATCH * rides, "the baseline's statement");
        results.add("adopted-batch", ours, baseline.seconds(), "s");
      }
    }
    check(
        folders(deployment).get(0),
        twins.get(0),
        IntStream.range(0, FILES)
            .parallel()
            .mapToLong(
                file ->
                    LongStream.range(firstRide(file), firstRide(file) + FILE_ROWS)
                        .map(number -> checksum(number, gone.contains(Rides.rider(number))))
                        .sum())
            .sum());
    FileUtils.deleteDirectory(deployment.settings().lake().parent().path().toFile());
    results.add("erase-memory", megabytes, MEMORY_TARGET_MB, "MB");
    try (RunningEraser eraser = new RunningEraser(rig, largeTable(FILES / 10))) {
      IntStream.rangeClosed(0, Comparison.rounds())
          .forEach(round -> eraser.erase(List.of(Rides.rider(round)), rides / 10));
      results.addGrowth("files-memory", megabytes, eraser.peakMegabytes(), "MB");
    }
  }

  private void compareOne(String name, RunningEraser eraser, List<String> twins, int rows) {
    for (int round = 0; round <= Comparison.rounds(); round++) {
      List<Integer> rider = List.of(Rides.rider(round));
      double ours = eraser.erase(rider, rows);
      DeltaRs.Answer baseline =
          deltaRs.run(
              "erase", Map.of("folders", twins, "condition", condition(rider), "columns", ERASED));
      Rig.require(baseline.result() == rows, "the baseline's script");
      if (round > 0) {
        results.add(name, ours, baseline.seconds(), "s");
      }
    }
  }

  private static String condition(List<Integer> riders) {
    return riders.stream()
        .map(rider -> "'" + Rides.id(rider) + "'")
        .collect(Collectors.joining(",", "rider_id IN (", ")"));
  }

  private static long checksum(long number, boolean gone) {
    Object[] values = Rides.values(number);
    return Rides.checksum(
        IntStream.range(0, values.length)
            .filter(i -> !gone || !ERASED.contains(Rides.FIELDS.get(i)))
            .mapToObj(i -> values[i])
            .toArray());
  }

  private void check(Place ours, String baseline, long expected) {
    Stream.of(ours, Place.of(Path.of(baseline)))
        .parallel()
        .forEach(
            table ->
                Rig.require(
                    PlainSpark.checksum(PlainSpark.session(rig.home.resolve("spark")), table)
                        == expected,
                    "the rows of " + table));
  }

  @Override
  public void close() {
    deltaRs.close();
  }
}
