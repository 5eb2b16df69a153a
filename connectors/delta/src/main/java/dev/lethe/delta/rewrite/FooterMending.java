package dev.lethe.delta.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.FileBounds;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.OtherReaders;
import dev.lethe.delta.TableFaults;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.parquet.Footers;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Writes again, with the same rows, those files of Lethe's that some reader refuses or misreads.
 */
public final class FooterMending {
  private static final String OUR_FILE = "[0-9a-f-]{36}-000\\.parquet";

  private static final int INDEXED_COLUMNS = 32;

  private FooterMending() {}

  /** Answers how many files it has replaced. */
  public static int run(LakeTable table, TableScope scope) {
    Snapshot on = table.require();
    List<TableScan.DataFile> damaged =
        TableScan.files(on).parallelStream().filter(file -> isDamaged(table, on, file)).toList();
    if (damaged.isEmpty()) {
      return 0;
    }
    OtherReaders.requireNone(on);
    if (!WriterFeatures.allowRewrite(on, List.of())) {
      throw new Refusal(
          scope.name()
              + " has files to mend, and has since got a feature that only Spark can commit. Write"
              + " its rows again with Spark, as with INSERT OVERWRITE.");
    }
    try {
      new RewriteCommit(table, on, "lethe mend", Map.of())
          .make(damaged, file -> copy(on, scope, file), () -> {});
    } catch (CommitConflict conflict) {
      throw new Refusal(
          "An erasure or another writer changed "
              + scope.name()
              + " meanwhile, so nothing was mended. Try again.");
    }
    return damaged.size();
  }

  private static boolean isDamaged(LakeTable table, Snapshot on, TableScan.DataFile file) {
    try {
      return file.path().name().matches(OUR_FILE)
          && (lacksBounds(on, FileBounds.statisticsOf(file.action()))
              || Footers.needsMending(Footers.read(file.path())));
    } catch (IOException failure) {
      throw TableFaults.ofFile(table.folder(), file.path(), failure);
    }
  }

  // Lethe used to give a column that it had changed no statistics, and the other columns theirs.
  private static boolean lacksBounds(Snapshot on, ObjectNode statistics) {
    return TableMarks.of(DeltaSnapshot.of(on)).isEmpty()
        && !WriterFeatures.isClustered(on)
        && on.getSchema().fields().stream()
            .filter(column -> !on.getPartitionColumnNames().contains(column.getName()))
            .limit(INDEXED_COLUMNS)
            .filter(column -> DeltaTypes.children(column.getDataType()).isEmpty())
            .map(column -> List.of(ColumnMapping.getPhysicalName(column)))
            .anyMatch(
                path ->
                    FileBounds.lack(statistics, path)
                        && FileBounds.find(statistics, FileBounds.NULLS, path).isMissingNode());
  }

  private static FileErasure.Written copy(Snapshot on, TableScope scope, TableScan.DataFile file) {
    FileErasure.Written written = new FileErasure(on, scope, file).run();
    for (ObjectNode action : written.actions()) {
      ObjectNode body = action.withObjectProperty(action.has("add") ? "add" : "remove");
      // As in a compaction, so that streaming readers pass over the commit.
      body.put("dataChange", false);
      ObjectNode statistics = FileBounds.statisticsOf(body);
      if (lacksBounds(on, statistics)) {
        body.put("stats", Json.write(FileBounds.without(statistics)));
      }
    }
    return written;
  }
}
