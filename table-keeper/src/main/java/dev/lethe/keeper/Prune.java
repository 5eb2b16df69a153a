package dev.lethe.keeper;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.rewrite.KeyedRows;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.hold.HeldPeople;
import dev.lethe.sink.Change;
import dev.lethe.sink.RowFilterFactory;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Removes the rows of a mirror that its source's newest snapshot did not confirm. */
public final class Prune implements AutoCloseable {
  private static final int ATTEMPTS = 50;

  /** {@code held} counts the unconfirmed rows that stay, and {@code rows} those that go. */
  public record Report(String table, long rows, long held, boolean removed) {}

  private record Plan(List<Change> deletions, long held) {}

  private final StreamedTable table;
  private final TableDefinition definition;
  private final Clock clock;
  private final RowFilterFactory filters;

  public Prune(StreamedTable table, Clock clock) {
    if (!table.isKeyed() || !table.isChangeData()) {
      throw new Refusal(
          table.name()
              + " is not a mirror. Only a keyed table with 'envelope: debezium' has snapshots.");
    }
    this.table = table;
    this.definition = table.definition();
    this.clock = clock;
    this.filters = RowFilterFactory.open(table.deployment(), clock);
  }

  public Report preview() {
    return report(plan(definition.table().require()), false);
  }

  /** What to tell the user, if there are rows to remove. */
  public Optional<String> advice() {
    long rows = preview().rows();
    return rows == 0 ? Optional.empty() : Optional.of(UnconfirmedRows.note(table, rows));
  }

  /** It commits directly on the version that it has read, so a keeper's newer row never goes. */
  public Report run(SparkTables rewriter) {
    Merger merger = new Merger(table, rewriter, clock, () -> filters.forTable(table));
    try {
      return Retry.on(CommitConflict.class, ATTEMPTS, () -> prune(merger));
    } catch (CommitConflict conflict) {
      throw new Refusal(
          "Other writers kept committing to "
              + table.name()
              + " first. Stop 'lethe keeper', and run this again.");
    }
  }

  private Report prune(Merger merger) {
    Snapshot on = definition.table().require();
    if (FenceMark.pauses(on, clock.instant())) {
      throw new Refusal("An erasure is rewriting " + table.name() + ". Prune it afterwards.");
    }
    new MirrorStop(table, on).requireNone();
    Plan plan = plan(on);
    if (!plan.deletions().isEmpty()) {
      merger.commit(definition, on, plan.deletions(), Map.of());
    }
    return report(plan, true);
  }

  private Plan plan(Snapshot on) {
    Snapshots snapshots =
        new Deletions(table.deployment(), definition.table(), on, clock).snapshots();
    Map<TableScan.DataFile, BitSet> unconfirmed = UnconfirmedRows.find(table, on, snapshots);
    List<Change> deletions = new ArrayList<>();
    if (!unconfirmed.isEmpty() && !filters.isHeld(table)) {
      RowJudge judge =
          new RowJudge(
              table.scope(),
              table.scope().keyColumns().stream().filter(key -> key.obstacle().isEmpty()).toList(),
              new IdentifierForms(table.deployment()));
      SubjectMatcher held =
          new HeldPeople(
              table.deployment().keys(), HeldPeople.onSubjects(filters.holds().active()));
      unconfirmed.forEach(
          (file, numbers) ->
              KeyedRows.read(on, file, numbers, on.getSchema().fieldNames()).stream()
                  .map(KeyedRows.Found::values)
                  .filter(row -> !names(judge, row, held))
                  .forEach(row -> deletions.add(deletion(row, snapshots))));
    }
    return new Plan(deletions, UnconfirmedRows.count(unconfirmed) - deletions.size());
  }

  private static boolean names(
      RowJudge judge, Map<String, @Nullable Object> row, SubjectMatcher people) {
    List<@Nullable Object> cells = new ArrayList<>();
    judge.paths().forEach(path -> cells.add(path.valueIn(row)));
    return judge.names(cells, people);
  }

  private Change deletion(Map<String, @Nullable Object> row, Snapshots snapshots) {
    Map<String, @Nullable Object> key = table.key().alone(row);
    key.put(ChangeColumns.POSITION, snapshots.deletionOf(ChangeStamp.of(row)).text());
    return new Change(key, null, true);
  }

  private Report report(Plan plan, boolean removed) {
    return new Report(table.name(), plan.deletions().size(), plan.held(), removed);
  }

  @Override
  public void close() {
    filters.close();
  }
}
