package dev.lethe.rewrite;

import dev.lethe.lake.Append;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableMarks;
import dev.lethe.lake.TableScan;
import dev.lethe.subject.TableScope;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Erases from a few of our own files through Kernel, where a MERGE would spend seconds on planning.
 * It must give the rows that MERGE gives, and a property test holds it to that.
 */
public final class DirectRewrite {
  /** Past this, Spark's speed for each row outweighs what it costs to start. */
  public static final long MOST_ROWS = 500_000;

  private static final int ROWS_PER_FILE = 100_000;

  private DirectRewrite() {}

  /** Whether the table is as plain as Lethe made it, so that no feature or type needs Spark. */
  public static boolean suits(Snapshot snapshot) {
    return TableMarks.of(snapshot).filter(marks -> !marks.adopted()).isPresent()
        && LakeTable.hasBaseProtocol(snapshot)
        && isPlain(snapshot.getSchema());
  }

  private static boolean isPlain(DataType type) {
    boolean odd =
        type instanceof ByteType
            || type instanceof ShortType
            || (type instanceof MapType map && !(map.getKeyType() instanceof StringType));
    return !odd
        && DeltaTypes.children(type).stream()
            .allMatch(
                column ->
                    column.isNullable()
                        && column.getMetadata().getEntries().isEmpty()
                        && isPlain(column.getDataType()));
  }

  /** Commits directly on the snapshot, or throws {@link CommitConflict}. */
  public static void commit(
      LakeTable table,
      Snapshot on,
      TableScope scope,
      List<TableScan.DataFile> files,
      Rewrite rewrite) {
    RowRewrite edit = new RowRewrite(on, scope, rewrite);
    Append commit = edit.begin(table);
    TableScan scan = new TableScan(on, on.getSchema().fieldNames());
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    try {
      for (TableScan.DataFile file : files) {
        scan.read(
            file,
            stored -> {
              edit.rewrite(stored).ifPresent(rows::add);
              if (rows.size() == ROWS_PER_FILE) {
                commit.add(rows);
                rows.clear();
              }
            });
        commit.remove(file);
      }
      commit.add(rows);
    } catch (RuntimeException failure) {
      commit.discard();
      throw failure;
    }
    edit.commit(commit);
  }
}
