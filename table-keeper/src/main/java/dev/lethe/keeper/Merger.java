package dev.lethe.keeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Field;
import dev.lethe.lake.Append;
import dev.lethe.lake.CommitConflict;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableDefinition;
import dev.lethe.rewrite.RewriteFailure;
import dev.lethe.rewrite.Rewriter;
import dev.lethe.rewrite.Upsert;
import dev.lethe.sink.Change;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableWriter;
import io.delta.kernel.Snapshot;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes changes to a keyed table: the last one for each key, by one MERGE. */
final class Merger implements TableWriter {
  private final StreamedTable table;
  private final Rewriter rewriter;
  private final Optional<String> order;

  Merger(StreamedTable table, Rewriter rewriter) {
    this.table = table;
    this.rewriter = rewriter;
    this.order = table.scope().contract().orderField().map(Field::name);
  }

  @Override
  public void commit(
      TableDefinition definition, Snapshot on, List<Change> changes, Map<String, Long> progress) {
    merge(definition.table(), on, changes, progress);
    // A MERGE that changes nothing makes no commit, and the offsets must still move.
    Snapshot after = definition.table().require();
    if (!progress.entrySet().stream()
        .allMatch(
            one -> Append.progress(after, one.getKey()).equals(Optional.of(one.getValue())))) {
      new Append(definition.table(), on, List.of(), List.of()).commit(progress);
    }
  }

  void merge(LakeTable lakeTable, Snapshot on, List<Change> changes, Map<String, Long> progress) {
    if (changes.isEmpty()) {
      return;
    }
    try {
      rewriter.upsert(
          new Upsert(
              lakeTable.folder(),
              on,
              table.key().fields().stream().map(Field::name).toList(),
              order,
              lastOfEachKey(changes)),
          progress);
    } catch (RewriteFailure failure) {
      // A purge may have removed the files of the snapshot that the MERGE was reading.
      throw lakeTable.require().getVersion() > on.getVersion() ? new CommitConflict() : failure;
    }
  }

  List<Upsert.Item> lastOfEachKey(List<Change> changes) {
    Map<Object, Upsert.Item> last = new LinkedHashMap<>();
    for (Change change : changes) {
      List<@Nullable Object> key = table.key().of(change.row());
      // A record from before the table had a key may lack one. It replaces nothing.
      last.compute(
          key.contains(null) ? new Object() : key, (same, earlier) -> after(earlier, change));
    }
    return List.copyOf(last.values());
  }

  private Upsert.Item after(Upsert.@Nullable Item earlier, Change change) {
    if (change.deleted()) {
      return new Upsert.Item(change.row(), Upsert.Action.DELETE);
    }
    if (earlier == null || earlier.action() == Upsert.Action.DELETE) {
      return new Upsert.Item(
          change.row(), earlier == null ? Upsert.Action.UPDATE : Upsert.Action.REPLACE);
    }
    boolean older =
        order.filter(name -> isBefore(change.row().get(name), earlier.row().get(name))).isPresent();
    return older ? earlier : new Upsert.Item(change.row(), earlier.action());
  }

  // As Spark orders them, so that it does not matter where a batch ends.
  @SuppressWarnings("unchecked")
  private static boolean isBefore(@Nullable Object value, @Nullable Object other) {
    if (value == null || other == null) {
      return other != null;
    }
    return value instanceof String text
        ? Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) other).getBytes(UTF_8)) < 0
        : ((Comparable<Object>) value).compareTo(other) < 0;
  }
}
