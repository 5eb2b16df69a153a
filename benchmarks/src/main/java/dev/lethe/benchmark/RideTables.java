package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;

import dev.lethe.delta.Append;
import dev.lethe.delta.FlatRows;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableDefinition;
import dev.lethe.digest.Hmac;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes tables of rides as Lethe's sink would, and gives the baseline the very same files. */
final class RideTables {
  private RideTables() {}

  /**
   * File {@code f} holds the rides that {@code first} numbers from {@code f}, one after another.
   */
  static void write(
      Deployment deployment, String name, int files, int rowsPerFile, IntToLongFunction first) {
    TableDefinition definition = new TableDefinition(deployment, deployment.table(name));
    definition.fit();
    LakeTable table = definition.table();
    Snapshot snapshot = table.require();
    List<String> statistics = definition.statistics(List.of());
    Append append = new Append(table, snapshot, List.of(), statistics);
    Hmac token = deployment.keys().token();
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    IntStream.range(0, files)
        .parallel()
        .forEach(
            file -> {
              try (FlatRows rows = new FlatRows(table, snapshot.getSchema().fields(), statistics)) {
                for (long number = first.applyAsLong(file);
                    rows.size() < rowsPerFile;
                    number++, rows.endRow()) {
                  Object[] values = Rides.masked(number, token);
                  for (int column = 0; column < values.length; column++) {
                    rows.value(column, values[column]);
                  }
                  rows.value(values.length, now);
                  rows.value(values.length + 1, 0);
                  rows.value(values.length + 2, number);
                }
                append.addFile(Map.of(), rows::writeTo);
              }
            });
    append.commit(Map.of());
  }

  /** A second lake beside the first, of hard links. */
  static Place twin(Place lake) throws IOException {
    return link(lake, lake.sibling("baseline"));
  }

  static Place link(Place lake, Place twin) throws IOException {
    try (Stream<Path> files = Files.walk(lake.path())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path link = twin.path().resolve(lake.path().relativize(file));
        Files.createDirectories(requireNonNull(link.getParent()));
        Files.createLink(link, file);
      }
    }
    return twin;
  }
}
