package dev.lethe.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lethe.keys.Hmac;
import dev.lethe.lake.Append;
import dev.lethe.lake.CommitGuard;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableMarks;
import dev.lethe.lake.TableScan;
import dev.lethe.record.Values;
import dev.lethe.subject.RowEraser;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  @SuppressWarnings("unchecked")
  public static void commit(
      LakeTable table,
      Snapshot on,
      TableScope scope,
      List<TableScan.DataFile> files,
      Rewrite rewrite) {
    Map<List<@Nullable Object>, Verdict> verdicts =
        rewrite.rows().stream().collect(toMap(Rewrite.Rows::key, Rewrite.Rows::verdict));
    Hmac thrownAway = new Hmac(Hmac.randomSecret());
    RowEraser eraser =
        new RowEraser(
            scope.contract(),
            old -> thrownAway.digest(Values.text(old).getBytes(UTF_8)),
            subject -> HexFormat.of().parseHex(rewrite.standIns().apply(subject)));
    Append commit = new Append(table, on, List.of(), statistics(on, scope));
    TableScan scan = new TableScan(on, on.getSchema().fieldNames());
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    try {
      for (TableScan.DataFile file : files) {
        scan.read(
            file,
            stored -> {
              List<@Nullable Object> key = new ArrayList<>();
              rewrite.keys().forEach(path -> key.add(path.valueIn(stored)));
              Verdict verdict = verdicts.get(key);
              Map<String, @Nullable Object> row =
                  (Map<String, @Nullable Object>)
                      requireNonNull(DeltaTypes.respell(stored, on.getSchema()));
              (verdict == null ? Optional.of(row) : eraser.erase(row, verdict))
                  .ifPresent(rows::add);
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
    CommitGuard.labelled(
        rewrite.version(), "REWRITE", Rewrite.label(rewrite.id()), () -> commit.commit(Map.of()));
  }

  private static List<String> statistics(Snapshot on, TableScope scope) {
    return TableMarks.of(on).orElseThrow().statistics().stream()
        .filter(
            name ->
                on.getSchema().indexOf(name) >= 0 && !on.getPartitionColumnNames().contains(name))
        .filter(name -> scope.contract().field(name).filter(scope::isSensitive).isEmpty())
        .toList();
  }
}
