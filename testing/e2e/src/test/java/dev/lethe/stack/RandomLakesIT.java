package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Makes tables, stray files, holds and requests from a seed, and has Spark and a search of every
 * byte judge the result. {@code -Dlethe.seeds=N} tries more than the usual three.
 */
@Order(3)
class RandomLakesIT extends Scenario {
  private static final int PEOPLE = 8;
  private static final List<String> TABLES = List.of("first", "second");

  private Random random;
  private boolean numericIds;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("lethe.seeds", 3));
  }

  private static String name(int person) {
    return "Planted " + person + " Name";
  }

  private String id(int person) {
    return numericIds ? String.valueOf(100 + person) : "p" + person + "@x.org";
  }

  @SafeVarargs
  private <T> T any(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String spelt(int person) {
    return any(
        id(person),
        id(person) + "\u00A0",
        numericIds ? id(person) + ".0" : id(person).toUpperCase(Locale.ROOT));
  }

  private void make(String table) throws IOException {
    String type =
        numericIds
            ? any("INT", "BIGINT", "DECIMAL(9,0)", "DOUBLE", "STRING")
            : any("STRING", "VARCHAR(20)", "CHAR(20)");
    lake.sql(
        "CREATE TABLE @%s (rider_id %s, name STRING, person INT, part INT) USING delta %s TBLPROPERTIES (delta.columnMapping.mode = '%s', delta.enableDeletionVectors = %s, delta.enableChangeDataFeed = %s, delta.checkpointPolicy = '%s', delta.checkpointInterval = %d, %s)"
            .formatted(
                table,
                type,
                any("", "PARTITIONED BY (part)", "PARTITIONED BY (name)"),
                any("none", "name", "id"),
                any(true, false),
                any(true, false),
                any("classic", "v2"),
                any(2, 10),
                NO_SLOW_WRITER));
    for (int commit = 0; commit < 2; commit++) {
      lake.sql(
          "INSERT INTO @"
              + table
              + " VALUES "
              + IntStream.range(0, 6)
                  .map(i -> random.nextInt(PEOPLE))
                  .mapToObj(
                      person ->
                          "(CAST('%s' AS %s), '%s', %d, %d)"
                              .formatted(
                                  type.contains("CHAR") || type.equals("STRING")
                                      ? spelt(person)
                                      : id(person),
                                  type,
                                  name(person),
                                  person,
                                  random.nextInt(2)))
                  .collect(joining(", ")));
    }
    // Spark's file names are random, so the rows pick the file.
    Path file =
        Path.of(
            URI.create(
                lake.sql(
                        "SELECT _metadata.file_path FROM @"
                            + table
                            + " ORDER BY person, part, _metadata.file_size")
                    .get(0)));
    String stray = any("", "part-00009-orphan.snappy.parquet", "_temporary/0/attempt", "_SUCCESS");
    if (!stray.isEmpty()) {
      FileUtils.writeByteArrayToFile(
          file.resolveSibling(stray).toFile(),
          stray.equals("_SUCCESS") ? new byte[0] : Files.readAllBytes(file));
    }
    lake.sql(
        "DELETE FROM @" + table + " WHERE person = " + random.nextInt(PEOPLE) + " AND part = 0");
  }

  /** Each person's rows in a table, as Spark reads them. */
  private List<String> rowsOf(String table, IntPredicate people) {
    return lake.sql("SELECT person, to_json(struct(*)) FROM @" + table).stream()
        .filter(row -> people.test(row.charAt(0) - '0'))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void appliedIsGonePurgedIsNoBytesAndEveryoneElseIsUntouched(long seed) throws IOException {
    random = new Random(new SplittableRandom(seed).nextLong());
    numericIds = random.nextBoolean();
    lake.configure(
        RIDER + REPAIR,
        TABLES.stream()
            .map(
                table ->
                    contract(table, ID, NAME)
                        + Setups.strategy(any("nullify", "redact", "hash", "delete")))
            .toArray(String[]::new));
    for (String table : TABLES) {
      make(table);
    }
    List<Integer> people = new ArrayList<>(IntStream.range(0, PEOPLE).boxed().toList());
    Collections.shuffle(people, random);
    List<Integer> erased = people.subList(0, 2);
    int held = people.get(2);
    Supplier<List<List<String>>> others =
        () ->
            TABLES.stream()
                .map(table -> rowsOf(table, person -> !erased.contains(person)))
                .toList();
    List<List<String>> before = others.get();
    hold("--subject rider --id " + spelt(held));
    String heldTable = random.nextBoolean() ? hold("--table " + TABLES.get(0)) : null;
    List<String> underTheHold = rowsOf(TABLES.get(0), person -> true);
    List<String> requests = erased.stream().map(person -> lake.apply(spelt(person))).toList();
    String ofHeld = lake.apply(spelt(held));
    lake.eraser();
    lake.await(ofHeld, Status.HELD);
    if (heldTable != null) {
      requests.forEach(request -> lake.await(request, Status.HELD));
      assertThat(rowsOf(TABLES.get(0), person -> true)).isEqualTo(underTheHold);
      release(heldTable);
    }
    requests.forEach(request -> lake.await(request, Status.APPLIED));
    TABLES.forEach(
        table ->
            assertThat(rowsOf(table, erased::contains)).noneMatch(row -> row.contains("Planted")));
    assertThat(others.get()).isEqualTo(before);

    purge(0);
    assertThat(
            Residue.find(
                lake.folder.resolve("lake"),
                erased.stream()
                    .map(RandomLakesIT::name)
                    .flatMap(name -> Stream.of(name, name.replace(" ", "%20")))
                    .toArray(String[]::new)))
        .isEmpty();
    assertThat(others.get()).isEqualTo(before);
  }
}
