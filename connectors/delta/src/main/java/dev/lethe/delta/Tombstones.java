package dev.lethe.delta;

import dev.lethe.fault.Refusal;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.replay.LogReplayUtils;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Picks a checkpoint's removals as Delta's protocol asks. Kernel drops those of the checkpoint
 * before, so other engines' vacuums miss files, and it keeps those of files that were added again.
 */
final class Tombstones {
  private Tombstones() {}

  /** The batches come newest first, so the first action on a file is the one that stands. */
  static List<FilteredColumnarBatch> reconcile(List<FilteredColumnarBatch> batches) {
    long oldest = System.currentTimeMillis() - life(batches);
    Set<Object> seen = new HashSet<>();
    List<FilteredColumnarBatch> reconciled = new ArrayList<>();
    for (FilteredColumnarBatch batch : batches) {
      ColumnVector adds = column(batch, "add");
      ColumnVector removes = column(batch, "remove");
      List<Boolean> selected = new ArrayList<>();
      for (int row = 0; row < batch.getData().getSize(); row++) {
        if (!removes.isNullAt(row)) {
          ColumnVector times = member(removes, "deletionTimestamp");
          selected.add(
              seen.add(file(removes, row)) && !times.isNullAt(row) && times.getLong(row) > oldest);
        } else {
          if (!adds.isNullAt(row)) {
            seen.add(file(adds, row));
          }
          selected.add(isSelected(batch, row));
        }
      }
      reconciled.add(
          new FilteredColumnarBatch(
              batch.getData(), Optional.of(new ValueVector(BooleanType.BOOLEAN, selected))));
    }
    return reconciled;
  }

  private static long life(List<FilteredColumnarBatch> batches) {
    for (FilteredColumnarBatch batch : batches) {
      for (int row = 0; row < batch.getData().getSize(); row++) {
        if (!column(batch, "metaData").isNullAt(row)) {
          return TableConfig.TOMBSTONE_RETENTION.fromMetadata(
              Metadata.fromColumnVector(column(batch, "metaData"), row));
        }
      }
    }
    throw new Refusal("The log has no metadata, so no checkpoint is written. Repair the table.");
  }

  private static boolean isSelected(FilteredColumnarBatch batch, int row) {
    return batch.getSelectionVector().map(selection -> selection.getBoolean(row)).orElse(true);
  }

  private static Object file(ColumnVector actions, int row) {
    return LogReplayUtils.getUniqueFileAction(
        member(actions, "path"), member(actions, "deletionVector"), row);
  }

  private static ColumnVector column(FilteredColumnarBatch batch, String action) {
    return batch.getData().getColumnVector(batch.getData().getSchema().indexOf(action));
  }

  private static ColumnVector member(ColumnVector actions, String name) {
    return actions.getChild(((StructType) actions.getDataType()).indexOf(name));
  }
}
