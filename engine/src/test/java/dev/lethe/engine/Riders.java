package dev.lethe.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Setups;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A table of riders, and a folder that has a copy of it. */
final class Riders {
  static final String SETTINGS =
      "subjects: {rider: {id: [rider_id]}}\ncopies: [{of: riders, files: landing}]\n";
  static final String CONTRACT =
      Setups.contract("riders", "name: rider_id, type: long", "name: name, type: string, pii: true")
          + Setups.strategy("nullify");

  private final TableDefinition definition;
  private final Path landing;

  Riders(Deployment deployment) {
    this.definition = new TableDefinition(deployment, deployment.table("riders"));
    this.landing = deployment.folder(deployment.folders().get(0).contract()).path();
  }

  /** Adds rider 7, Ann, and rider 8, Bob, to both. Answers the table's new file. */
  Path add() {
    definition.fit();
    List<Path> before = files();
    List<Map<String, Object>> rows =
        List.of(
            Map.of("rider_id", 7L, "name", "Ann", Schema.INGESTED_AT, Instant.EPOCH),
            Map.of("rider_id", 8L, "name", "Bob", Schema.INGESTED_AT, Instant.EPOCH));
    new Append(definition.table(), definition.table().require(), rows, List.of()).commit(Map.of());
    Setups.write(landing.resolve(before.size() + ".csv"), "rider_id,name\n7,Ann\n8,Bob\n");
    return files().stream().filter(file -> !before.contains(file)).findFirst().orElseThrow();
  }

  private List<Path> files() {
    return TableScan.files(definition.table().require()).stream()
        .map(file -> file.path().path())
        .toList();
  }

  /** The names in the table's live rows. */
  List<Object> names() {
    Snapshot snapshot = definition.table().require();
    TableScan scan = new TableScan(snapshot, List.of("name"));
    List<Object> names = new ArrayList<>();
    TableScan.files(snapshot).forEach(file -> scan.read(file, row -> names.add(row.get("name"))));
    return names;
  }

  /** The text of all the folder's files, the replaced ones too. */
  String landed() throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.list(landing)) {
      for (Path file : files.toList()) {
        text.append(Files.readString(file, ISO_8859_1));
      }
    }
    return text.toString();
  }
}
