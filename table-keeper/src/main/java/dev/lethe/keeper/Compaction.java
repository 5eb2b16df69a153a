package dev.lethe.keeper;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Refusal;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.List;

/** Rewrites a table's small files as larger ones, sorted by some columns if asked. */
public final class Compaction {
  /** Files above this are left alone, so that each run costs what has been added since the last. */
  private static final long SMALL_BYTES = 32 << 20;

  /** The live files before and after. */
  public record Report(String table, int filesBefore, int filesAfter, long version) {}

  private Compaction() {}

  public static Report run(
      Deployment deployment, TableScope scope, List<String> zorderBy, SparkTables rewriter) {
    LakeTable table = LakeTable.of(deployment, scope.contract());
    zorderBy.forEach(column -> requireNotPersonal(scope, column));
    Snapshot before = table.require();
    zorderBy.forEach(column -> requireStatistics(before, column));
    List<TableScan.DataFile> files = TableScan.files(before);
    if (files.stream().filter(file -> !zorderBy.isEmpty() || file.bytes() < SMALL_BYTES).count()
        > (zorderBy.isEmpty() ? 1 : 0)) {
      try {
        rewriter.optimize(table.folder(), before.getVersion(), zorderBy, SMALL_BYTES);
      } catch (CommitConflict conflict) {
        throw new Refusal(
            "An erasure or another writer changed "
                + scope.name()
                + " meanwhile, so nothing was compacted. Try again.");
      }
    }
    Snapshot after = table.require();
    return new Report(
        scope.name(), files.size(), TableScan.files(after).size(), after.getVersion());
  }

  private static void requireNotPersonal(TableScope scope, String column) {
    if (scope.contract().field(column).filter(scope::isSensitive).isPresent()) {
      throw new Refusal(
          "'"
              + column
              + "' is personal or names a subject. Z-order needs its statistics, which would copy"
              + " values into the Delta log, where an erasure does not reach them. Choose another"
              + " column.");
    }
  }

  private static void requireStatistics(Snapshot snapshot, String column) {
    List<String> candidates =
        new ArrayList<>(
            TableMarks.of(DeltaSnapshot.of(snapshot))
                .map(TableMarks::statistics)
                .orElse(snapshot.getSchema().fieldNames()));
    candidates.removeAll(snapshot.getPartitionColumnNames());
    if (candidates.stream().noneMatch(column::equalsIgnoreCase)) {
      throw new Refusal(
          "The table has no statistics on '"
              + column
              + "', which Z-order needs. "
              + Words.suggest(column, candidates));
    }
  }
}
