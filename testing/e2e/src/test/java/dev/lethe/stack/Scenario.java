package dev.lethe.stack;

import dev.lethe.cli.Run;
import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fixture.Setups;
import dev.lethe.table.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test with a deployment of its own. */
public abstract class Scenario {
  protected static final String RIDER = "subjects: {rider: {id: [rider_id]}}\n";
  protected static final String ID = "name: rider_id, type: string";
  protected static final String NAME = "name: name, type: string, pii: true";
  protected static final String STREAMED = "streams: {riders: {topic: ~raw, clear: all}}\n" + RIDER;
  protected static final String RIDERS = Setups.contract("riders", ID, NAME);

  protected static final String REPAIR = "purge: {repair_log: true, repair_wait: PT0S}\n";

  /** The table property by which a log may be cut at once. */
  protected static final String NO_SLOW_WRITER =
      "delta.deletedFileRetentionDuration = 'interval 0 seconds'";

  /** A name that no signature, digest or compressed page spells by chance. */
  protected static final String SECRET = "Aaplanted";

  protected TestDeployment lake;

  @BeforeEach
  void deploy(@TempDir Path folder) throws IOException {
    // Kernel, Hadoop and Spark each encode paths in their own way.
    lake = new TestDeployment(Files.createDirectory(folder.resolve("my lake%20")));
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  /**
   * A table of rider_id and name with no stream behind it, whose rows pass for another program's.
   */
  protected void writeRiders(String table, String... idsAndNames) {
    write(table, Map.of(), idsAndNames);
  }

  private void write(String table, Map<String, Object> more, String... idsAndNames) {
    TableDefinition definition =
        new TableDefinition(lake.deployment(), lake.deployment().table(table));
    definition.createIfMissing();
    List<Map<String, Object>> rows =
        Arrays.stream(idsAndNames)
            .map(row -> row.split(" "))
            .<Map<String, Object>>map(
                cells -> {
                  Map<String, Object> row = new HashMap<>(more);
                  row.putAll(Map.of("rider_id", cells[0], "name", cells[1]));
                  return row;
                })
            .toList();
    new Append(definition.table(), definition.table().require(), rows, List.of()).commit(Map.of());
  }

  /** The same, with the rows marked as our sink's, so that an erasure needs no Spark. */
  protected void writeOwnRiders(String table, String... idsAndNames) {
    write(table, Map.of(Schema.INGESTED_AT, Instant.EPOCH), idsAndNames);
  }

  protected List<String> riders() {
    return lake.rows("riders", "rider_id", "name");
  }

  protected List<String> residue() {
    return Residue.find(lake.folder.resolve("lake"), SECRET);
  }

  protected Run purge(int status) {
    return lake.lethe("purge", "--confirm", "PURGE").exits(status);
  }

  /** Places a hold with these flags, and answers its id. */
  protected String hold(String flags) {
    return lake.lethe(("hold place --json --case SUIT " + flags).split(" "))
        .exits(0)
        .json()
        .get("hold_id")
        .asText();
  }

  protected void release(String hold) {
    lake.lethe("hold", "release", hold, "--case", "SETTLED").exits(0);
  }
}
