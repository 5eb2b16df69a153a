package dev.lethe.rewrite.internal;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Hmac;
import dev.lethe.lake.DeltaTypes;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableScan;
import dev.lethe.lake.internal.WriterFeatures;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Masks some columns of some rows in place, with no Spark. */
public final class DirectRemask {
  private static final List<@Nullable Object> ONE_KEY = List.of();

  private final LakeTable table;
  private final TableScope scope;
  private final Set<Field> columns;
  private final Function<TableScan.DataFile, FileMask> masks;

  /** No mask is called for a column that is masked by {@code nullify}. */
  public DirectRemask(
      LakeTable table,
      TableScope scope,
      Set<Field> columns,
      Function<TableScan.DataFile, FileMask> masks) {
    this.table = table;
    this.scope = scope;
    this.columns = columns;
    this.masks = masks;
  }

  /** Commits past appends, and throws {@link CommitConflict} after anything else. */
  public void commit(
      Snapshot on,
      Map<TableScan.DataFile, BitSet> rows,
      String label,
      Map<String, String> properties,
      Runnable beforeCommit) {
    NewValues.Rules rules =
        new NewValues.Rules(scope.contract(), Set.of(), Map.of(), Hmac.randomHex());
    Map<List<@Nullable Object>, Verdict> verdict =
        Map.of(ONE_KEY, new Verdict(Set.of(), columns, Map.of(), false, Set.of()));
    List<FileErasure> work =
        rows.entrySet().stream()
            .map(
                file ->
                    new FileErasure(
                        on,
                        scope,
                        file.getKey(),
                        Map.of(ONE_KEY, file.getValue().stream().toArray()),
                        verdict,
                        new NewValues(rules, on.getSchema(), columns, masks.apply(file.getKey()))))
            .toList();
    List<StructField> changed =
        columns.stream()
            .map(
                field ->
                    DeltaTypes.find(on.getSchema(), new FieldPath(List.of(field.steps().first())))
                        .orElseThrow())
            .toList();
    if (!WriterFeatures.allowRewrite(on, changed)
        || !work.stream().allMatch(FileErasure::isPossible)) {
      throw new Refusal(
          "The table has a feature that only Spark can commit, such as a change data feed or a"
              + " constraint on a masked column. Turn that off for the remasking, or stream into a"
              + " new table.");
    }
    DirectRewriter.commit(table, on, work, Map.of(), label, properties, beforeCommit);
  }
}
