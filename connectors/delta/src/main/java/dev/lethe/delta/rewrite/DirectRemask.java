package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.ColumnMasking;
import dev.lethe.table.Split;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructField;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Masks some columns of some rows in place, with no Spark. */
public final class DirectRemask {
  private static final List<@Nullable Object> ONE_KEY = List.of();

  private DirectRemask() {}

  /** Commits past appends, and throws {@link CommitConflict} after anything else. */
  public static void commit(
      LakeTable table, Snapshot on, ColumnMasking masking, Runnable beforeCommit) {
    TableScope scope = masking.scope();
    Set<Field> columns = masking.columns();
    NewValues.Rules rules =
        new NewValues.Rules(scope.contract(), Set.of(), Map.of(), Hmac.randomHex());
    Map<List<@Nullable Object>, Verdict> verdict =
        Map.of(ONE_KEY, new Verdict(Set.of(), columns, Map.of(), false, Set.of()));
    List<StructField> changed =
        columns.stream()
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
          FileErasure rewriting =
              new FileErasure(
                  on,
                  scope,
                  TableScan.DataFile.of(file),
                  Map.of(ONE_KEY, requireNonNull(masking.rows().get(file)).stream().toArray()),
                  verdict,
                  new NewValues(rules, on.getSchema(), columns, masking.masks().apply(file)));
          if (!rewriting.isPossible()) {
            throw needsSpark();
          }
          return rewriting.run();
        };
    DirectRewriter.commit(
        table,
        on,
        List.copyOf(masking.rows().keySet()),
        writer,
        masking.label(),
        masking.properties(),
        beforeCommit);
  }

  private static Refusal needsSpark() {
    return new Refusal(
        "The table has a feature that only Spark can commit, such as a change data feed or a"
            + " constraint on a masked column. Turn that off for the remasking, or stream into a"
            + " new table.");
  }
}
