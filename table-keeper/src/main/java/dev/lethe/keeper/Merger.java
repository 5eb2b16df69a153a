package dev.lethe.keeper;

import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.rewrite.DirectUpsert;
import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.delta.rewrite.NeedsSpark;
import dev.lethe.delta.rewrite.RowEdits;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.delta.spark.Upsert;
import dev.lethe.fault.Refusal;
import dev.lethe.sink.Change;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableWriter;
import dev.lethe.table.CommitConflict;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes changes to a keyed table. It starts Spark only for a table that it cannot rewrite itself.
 */
final class Merger implements TableWriter {
  private static final Logger LOG = LoggerFactory.getLogger(Merger.class);
  private static final Duration TELL_EVERY = Duration.ofMinutes(1);

  private final StreamedTable table;
  private final SparkTables rewriter;
  private final Clock clock;
  private final Supplier<ErasedRowFilter> filter;
  private final KeyedRows rows;
  private Instant nextNote = Instant.MIN;
  private Instant nextCount = Instant.MIN;

  Merger(StreamedTable table, SparkTables rewriter, Clock clock, Supplier<ErasedRowFilter> filter) {
    this.table = table;
    this.rewriter = rewriter;
    this.clock = clock;
    this.filter = filter;
    this.rows = new KeyedRows(table.key().names());
  }

  @Override
  public void commit(
      TableDefinition definition, Snapshot on, List<Change> changes, Map<String, Long> progress) {
    try {
      if (table.isChangeData() && !changes.isEmpty()) {
        Deletions deletions = new Deletions(table.deployment(), definition.table(), on, clock);
        Mirror mirror = new Mirror(table, rows, on, deletions, filter.get());
        RowEdits edits = mirror.edits(changes);
        Map<String, Long> all = new HashMap<>(progress);
        all.putAll(deletions.write());
        commit(definition, on, edits, all, mirror::sharesKeys);
        deletions.tidy();
        tellOfStale(mirror.stale());
        warnOfUnconfirmed(definition, deletions.snapshots());
      } else {
        commit(
            definition, on, new LastWrites(table, rows).edits(on, changes), progress, () -> false);
      }
    } catch (Refusal | UncheckedIOException failure) {
      // A purge may have removed the files of the snapshot that was being read.
      throw definition.table().require().getVersion() > on.getVersion()
          ? new CommitConflict()
          : failure;
    }
  }

  private void commit(
      TableDefinition definition,
      Snapshot on,
      RowEdits edits,
      Map<String, Long> progress,
      BooleanSupplier sharesKeys) {
    if (!edits.isEmpty() && !commitsDirectly(definition, on, edits, progress)) {
      if (sharesKeys.getAsBoolean()) {
        throw new Refusal(
            table.name()
                + " needs Spark, which cannot tell apart the source's keys that share a token."
                + " Mirror into a table that Lethe creates.");
      }
      rewriter.upsert(
          new Upsert(definition.table().folder(), on, table.key().names(), items(on, edits)),
          progress);
    }
    // With no change there is no commit, and the offsets must still move.
    if (!has(definition.table().require(), progress)) {
      new Append(definition.table(), on, List.of(), List.of()).commit(progress);
    }
  }

  private boolean commitsDirectly(
      TableDefinition definition, Snapshot on, RowEdits edits, Map<String, Long> progress) {
    try {
      if (DirectUpsert.suits(on)) {
        new DirectUpsert(definition, on, rows).commit(edits, progress, Upsert.LABEL);
        return true;
      }
    } catch (NeedsSpark unusualFile) {
      // Nothing was committed.
    }
    return false;
  }

  private List<Upsert.Item> items(Snapshot on, RowEdits edits) {
    Set<List<@Nullable Object>> settled =
        edits.added().stream().map(rows::keyOf).collect(Collectors.toCollection(HashSet::new));
    List<Upsert.Item> items = new ArrayList<>();
    edits.added().forEach(row -> items.add(new Upsert.Item(row, false)));
    edits
        .dropped()
        .forEach(
            (file, numbers) ->
                KeyedRows.read(on, file, numbers, table.key().names()).stream()
                    .filter(old -> settled.add(rows.keyOf(old.values())))
                    .forEach(old -> items.add(new Upsert.Item(old.values(), true))));
    return items;
  }

  private static boolean has(Snapshot snapshot, Map<String, Long> progress) {
    return progress.entrySet().stream()
        .allMatch(
            one -> Append.progress(snapshot, one.getKey()).equals(Optional.of(one.getValue())));
  }

  private void tellOfStale(int changes) {
    if (changes > 0 && clock.instant().isAfter(nextNote)) {
      nextNote = clock.instant().plus(TELL_EVERY);
      LOG.info(
          "{}: left out {} older than the table. A connector replays some after a restart.",
          table.name(),
          Words.count(changes, "change"));
    }
  }

  private void warnOfUnconfirmed(TableDefinition definition, Snapshots snapshots) {
    // It reads the whole table, and other partitions can bring a snapshot's rows for long after.
    if (snapshots.hasJustFinished() && clock.instant().isAfter(nextCount)) {
      nextCount = clock.instant().plus(TELL_EVERY);
      long count =
          UnconfirmedRows.count(
              UnconfirmedRows.find(table, definition.table().require(), snapshots));
      if (count > 0) {
        LOG.warn("{}", UnconfirmedRows.note(table, count));
      }
    }
  }
}
