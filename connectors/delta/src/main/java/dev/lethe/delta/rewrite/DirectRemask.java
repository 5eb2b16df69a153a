package dev.lethe.delta.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.fault.Refusal;
import dev.lethe.table.ColumnMasking;
import dev.lethe.table.FileMask;
import dev.lethe.table.Split;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.util.List;
import java.util.function.Function;

/** Masks some columns of some rows in place, with no Spark. */
public final class DirectRemask {

  private DirectRemask() {}

  /** Commits past appends, and throws {@link CommitConflict} after anything else. */
  public static void commit(
      LakeTable table, Snapshot on, ColumnMasking masking, Runnable beforeCommit) {
    List<StructField> changed =
        masking.columns().stream()
            .map(
                field ->
                    DeltaTypes.find(on.getSchema(), new FieldPath(List.of(field.steps().first())))
                        .orElseThrow())
            .toList();
    if (!WriterFeatures.allowRewrite(on, changed)) {
      throw needsSpark();
    }
    // A file's changes are in memory only while it is written, so a commit can have any number.
    Function<Split, FileErasure.Written> writer =
        file -> {
          FileMask mask = masking.masks().apply(file);
          FileErasure rewriting = new FileErasure(on, masking.scope(), file);
          rewriting.change(
              requireNonNull(masking.rows().get(file)).stream(),
              masking.columns().stream().map(field -> change(field, mask)).toList());
          if (!rewriting.isPossible()) {
            throw needsSpark();
          }
          return rewriting.run();
        };
    new RewriteCommit(table, on, masking.label(), masking.properties())
        .make(masking.rows().keySet(), writer, beforeCommit);
  }

  private static FieldChange change(Field field, FileMask mask) {
    FieldChange.NewValue masked =
        (column, old, row) -> mask.apply(field, new String(old, UTF_8), row);
    return new FieldChange(field, field.isMaskedBy(Masking.Strategy.NULLIFY) ? null : masked, true);
  }

  private static Refusal needsSpark() {
    return new Refusal(
        "The table has a feature that only Spark can commit, such as a change data feed or a"
            + " constraint on a masked column. Turn that off for the remasking, or stream into a"
            + " new table.");
  }
}
