package dev.lethe.delta.spark;

import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.lethe.contract.Field;
import dev.lethe.delta.CommitGuard;
import dev.lethe.delta.OtherReaders;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.delta.rewrite.MatchedFiles;
import dev.lethe.digest.Hmac;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Fence;
import dev.lethe.table.Rewrite;
import dev.lethe.table.TableWriter.PlannedRewrite;
import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Erases with a MERGE, because UPDATE and DELETE write their predicate, with the ids, to the log.
 * It takes any table, and finds the files by itself.
 */
public record SparkRewrite(SparkTables spark, MatchedFiles files, Rewrite rewrite)
    implements PlannedRewrite {
  @Override
  public String method() {
    return "spark";
  }

  @Override
  public void prepare() {
    spark.prepare();
  }

  @Override
  public boolean canFence() {
    return false;
  }

  @Override
  public void commitWith(Fence fence) {
    throw new UnsupportedOperationException("A MERGE sets no properties");
  }

  @Override
  public void commit() {
    String label = Rewrite.label(rewrite.id());
    // Row ids, and Iceberg's copy of the log, depend on the version that Spark thinks it has.
    if (WriterFeatures.allowProperties(files.snapshot())
        && !files.snapshot().getTableProperties().containsKey(OtherReaders.MANIFESTS)) {
      spark.run(
          label,
          session ->
              CommitGuard.pastAppends(rewrite.version(), files.addsNobody(), () -> merge(session)));
    } else {
      spark.commit(rewrite.version(), label, this::merge);
    }
  }

  private void merge(SparkSession session) {
    DeltaTable table = DeltaTable.forPath(session, rewrite.folder().toString());
    StructType schema = table.toDF().schema();
    MergeSource<Rewrite.Rows> source = new MergeSource<>(schema, rewrite.keys(), Rewrite.Rows::key);
    Column deletes = source.add("delete", BooleanType, rows -> rows.verdict().delete());
    // The key of the hash strategy. It lives in this view, and is thrown away with it.
    String secret = Hmac.randomHex() + Hmac.randomHex();
    ErasedValues values =
        new ErasedValues(rewrite, source.add("secret", StringType, rows -> secret));
    for (Field field : fields(Verdict::erase)) {
      values.erase(
          field, source.add("erase", BooleanType, rows -> rows.verdict().erase().contains(field)));
    }
    for (Field field : fields(verdict -> verdict.unlink().keySet())) {
      values.unlink(
          field, source.add("unlink", StringType, rows -> standIn(rows.verdict(), field)));
    }
    for (Field field : fields(verdict -> verdict.newText().keySet())) {
      values.replace(
          field, source.add("text", StringType, rows -> rows.verdict().newText().get(field)));
    }
    DeltaMergeBuilder merge = source.mergeInto(table, session, rewrite.rows());
    if (rewrite.rows().stream().anyMatch(rows -> rows.verdict().delete())) {
      merge = merge.whenMatched(deletes).delete();
    }
    Map<String, Column> assignments = values.assignments(schema);
    (assignments.isEmpty() ? merge : merge.whenMatched().update(assignments)).execute();
  }

  private @Nullable String standIn(Verdict verdict, Field field) {
    SubjectRef subject = verdict.unlink().get(field);
    return subject == null ? null : rewrite.standIns().apply(subject);
  }

  private List<Field> fields(Function<Verdict, Set<Field>> of) {
    return rewrite.rows().stream()
        .map(Rewrite.Rows::verdict)
        .filter(verdict -> !verdict.delete())
        .map(of)
        .flatMap(Set::stream)
        .distinct()
        .toList();
  }
}
