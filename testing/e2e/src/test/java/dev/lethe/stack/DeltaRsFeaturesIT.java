package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One table for each feature that delta-rs can write, which delta-rs also reads back. */
@Tag("interop")
class DeltaRsFeaturesIT extends ForeignTable {
  private static final Path SCRIPT =
      Setups.root().resolve("testing/e2e/src/test/python/features.py");

  static Stream<String> features() throws Exception {
    return Stream.concat(Python.run(SCRIPT, "", "list").lines(), Stream.of("Partitioned"));
  }

  @Test
  void logOfATableThatSparkRefusesForItsNotNullColumnIsCutAllTheSame() throws Exception {
    lake =
        new TestDeployment(Files.createDirectory(lake.folder.resolveSibling("plain")))
            .configure(RIDER + REPAIR, RIDERS);
    String folder = lake.table("riders").folder().toString();
    python(
        folder,
        "write_deltalake(FOLDER, pa.table([['A', 'B'], ['"
            + SECRET
            + "', 'Bob'], [0, 0]], schema=pa.schema([pa.field('rider_id', pa.string(), False),"
            + " ('name', pa.string()), ('seen', pa.timestamp('us'))])), partition_by=['name'],"
            + " configuration={'delta.deletedFileRetentionDuration': 'interval 0 seconds'})");
    lake.eraser();
    lake.await(lake.apply("A"), Status.APPLIED);

    purge(0);
    assertThat(residue()).isEmpty();
    python(folder, "assert DeltaTable(FOLDER).to_pyarrow_table().num_rows == 2");
  }

  private void python(String folder, String statement) throws Exception {
    Path script =
        Setups.write(
            lake.folder.resolve("step.py"),
            "import sys, pyarrow as pa\nfrom deltalake import *\nFOLDER = sys.argv[1]\n"
                + statement);
    Python.run(script, folder);
  }

  @ParameterizedTest
  @MethodSource("features")
  void erasedOrRefused(String feature) throws Exception {
    // delta-rs decodes the %20 in the usual folder's name.
    lake =
        new TestDeployment(Files.createDirectory(lake.folder.resolveSibling("plain")))
            .configure(RIDER + REPAIR, RIDERS);
    String folder = lake.table("riders").folder().toString();
    boolean takesAppends =
        Python.run(SCRIPT, folder, "write", feature, SECRET).contains("takes appends");
    if (feature.equals("AppendOnly")) {
      isRefused("delta.appendOnly");
    } else if (feature.equals("IcebergCompatV1")) {
      // delta-rs sets it without the column mapping that it needs.
      isRefused("columnMapping", "Drop the feature");
    } else {
      eraseAndPurge(() -> Python.run(SCRIPT, folder, "read").lines().toList());
      assertThat(rewriter)
          .isEqualTo(
              feature.matches("ChangeDataFeed|CheckConstraints|RowTracking") ? "spark" : "direct");
      if (rewriter.equals("direct")) {
        assertThat(lake.sql("SELECT count(name) FROM @riders")).containsExactly("2");
        lake.stopApps();
        // delta-rs can turn on some features with which it then writes no more.
        assertThat(takesAppends)
            .isEqualTo(
                !feature.matches("ColumnMapping|IdentityColumns|DomainMetadata|V2Checkpoint"));
        if (takesAppends) {
          assertThat(Python.run(SCRIPT, folder, "carry_on").strip()).isEqualTo("6 rows");
        }
      }
    }
  }
}
