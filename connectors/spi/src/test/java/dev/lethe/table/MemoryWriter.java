package dev.lethe.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.digest.Hmac;
import dev.lethe.record.Conversions;
import dev.lethe.subject.RowEraser;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Changes a {@link MemoryTable} by replacing whole splits, whose files stay until a purge. */
record MemoryWriter(MemoryTable table) implements TableWriter {
  /** Answers what a row becomes, or nothing if it goes. */
  private interface RowEdit {
    Optional<Map<String, @Nullable Object>> on(
        Split split, int number, Map<String, @Nullable Object> row);
  }

  private final class Planned implements PlannedRewrite {
    private final Rewrite rewrite;
    private final RowEdit edit;

    Planned(Rewrite rewrite, RowEdit edit) {
      this.rewrite = rewrite;
      this.edit = edit;
    }

    @Override
    public String method() {
      return "memory";
    }

    @Override
    public void prepare() {}

    @Override
    public boolean canFence() {
      return true;
    }

    @Override
    public void commit() {
      change(rewrite.version() - 1, Rewrite.label(rewrite.id()), Map.of(), edit);
    }

    @Override
    public void commitWith(Fence fence) {
      change(rewrite.version() - 1, Rewrite.label(rewrite.id()), Map.of(), edit);
      table.fences().add(fence);
    }
  }

  @Override
  public void prepare() {}

  @Override
  public void fence(Snapshot on, Fence fence, Map<String, String> beside) {
    requireNewest(on.version());
    table.setProperties(beside);
    table.fences().add(fence);
  }

  @Override
  public PlannedRewrite plan(
      Snapshot on,
      TableScope scope,
      Map<? extends Split, Map<List<@Nullable Object>, int[]>> rows,
      LongPredicate addsNobody,
      Rewrite rewrite) {
    Map<List<Object>, Verdict> verdicts = new HashMap<>();
    for (Rewrite.Rows some : rewrite.rows()) {
      rows.forEach(
          (split, byKey) ->
              IntStream.of(byKey.getOrDefault(some.key(), new int[0]))
                  .forEach(number -> verdicts.put(List.of(split, number), some.verdict())));
    }
    Hmac thrownAway = new Hmac(Hmac.randomSecret());
    RowEraser eraser =
        new RowEraser(
            rewrite.contract(),
            old -> thrownAway.digest(old.toString().getBytes(UTF_8)),
            subject -> HexFormat.of().parseHex(rewrite.standIns().apply(subject)));
    return new Planned(
        rewrite,
        (split, number, row) -> {
          Verdict verdict = verdicts.get(List.of(split, number));
          return verdict == null ? Optional.of(row) : eraser.erase(respelt(on, row), verdict);
        });
  }

  // A verdict names columns as the contract does.
  @SuppressWarnings("unchecked")
  private static Map<String, @Nullable Object> respelt(
      Snapshot on, Map<String, @Nullable Object> row) {
    return (Map<String, @Nullable Object>) on.schema().root().respell(row);
  }

  @Override
  public void deleteExpired(Expiry expiry) {
    requireNewest(expiry.version() - 1);
    change(
        expiry.version() - 1,
        Rewrite.label(expiry.id()),
        Map.of(),
        (split, number, row) -> expires(row, expiry) ? Optional.empty() : Optional.of(row));
  }

  private static boolean expires(Map<String, @Nullable Object> row, Expiry expiry) {
    List<@Nullable Object> key = expiry.keys().stream().map(path -> path.valueIn(row)).toList();
    return !expiry.spared().contains(key)
        && expiry.ages().stream()
            .flatMap(column -> column.valuesIn(row))
            .findFirst()
            .flatMap(age -> Conversions.convert(age, FieldType.Primitive.TIMESTAMP))
            .filter(age -> ((Instant) age).isBefore(expiry.cutoff()))
            .isPresent();
  }

  @Override
  public void mask(Snapshot on, ColumnMasking masking, Runnable beforeCommit) {
    beforeCommit.run();
    change(
        on.version(),
        masking.label(),
        masking.properties(),
        (split, number, row) ->
            Optional.of(
                masking.rows().getOrDefault(split, new BitSet()).get(number)
                    ? masked(row, number, masking.columns(), masking.masks().apply(split))
                    : row));
  }

  private static Map<String, @Nullable Object> masked(
      Map<String, @Nullable Object> row, int number, Set<Field> columns, FileMask mask) {
    Map<String, @Nullable Object> masked = new HashMap<>(row);
    for (Field field : columns) {
      FieldPath path = field.steps().folded();
      Function<Object, @Nullable Object> replacement =
          field.isMaskedBy(Masking.Strategy.NULLIFY)
              ? old -> null
              : old -> mask.apply(field, (String) old, number);
      masked.put(path.first(), path.rest().replaceIn(masked.get(path.first()), replacement));
    }
    return masked;
  }

  @Override
  public OldData oldData(TableScope scope) {
    return new MemoryOldData(table);
  }

  @Override
  public LogRepair log(TableScope scope) {
    return table.log();
  }

  private void requireNewest(long version) {
    if (table.require().version() != version) {
      throw new CommitConflict();
    }
  }

  /** Edits the rows of a version. The appends that have come since stay as they are. */
  private void change(long on, String label, Map<String, String> properties, RowEdit edit) {
    if (table.history().firstChange(on + 1).isPresent()) {
      throw new CommitConflict();
    }
    List<MemorySnapshot.Rows> splits = new ArrayList<>(table.last().stored());
    for (MemorySnapshot.Rows split : table.version(on).stored()) {
      List<Map<String, @Nullable Object>> rows = new ArrayList<>();
      for (int number = 0; number < split.rows(); number++) {
        edit.on(split, number, split.values().get(number)).ifPresent(rows::add);
      }
      if (!rows.equals(split.values())) {
        splits.remove(split);
        if (!rows.isEmpty()) {
          splits.add(table.write(rows));
        }
      }
    }
    table.change(label, properties, splits);
  }
}
