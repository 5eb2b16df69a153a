package dev.lethe.keeper;

import dev.lethe.contract.Contract;
import dev.lethe.delta.Commit;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.UniqueKeys;
import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.delta.spark.Upsert;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.sink.Change;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.PersonKeySealing;
import dev.lethe.sink.RowFilterFactory;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.Deployment;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.Schema;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Upserts records from a file, masked, suppressed and fenced as the stream's are. */
public final class BatchUpsert implements AutoCloseable {
  private static final int ROWS_PER_COMMIT = 200_000;
  private static final long BYTES_PER_COMMIT = 64 << 20;

  private static final int ATTEMPTS = 20;

  /** A key that the file has several times counts once in each commit. */
  public record Done(long inserted, long updated, long suppressed, long version) {}

  private final Clock clock = Clock.systemUTC();
  private final StreamedTable table;
  private final TopicAdmin topics;
  private final RowFilterFactory filters;
  private final Merger merger;
  private final TableDefinition definition;
  private final List<Change> waiting = new ArrayList<>();
  private final Ledger ledger;
  private long waitingBytes;
  private boolean fitted;
  private long inserted;
  private long updated;
  private long suppressed;
  private boolean anySuppression;

  /** Refuses a table that cannot be upserted, and writes nothing. */
  public BatchUpsert(Deployment deployment, String name, Spark spark) {
    Contract contract = deployment.table(name).contract();
    if (!contract.isKeyed()) {
      throw contract
          .location()
          .mistake(
              name
                  + " is not a keyed table. Give it a primary_key and 'materialization: {strategy:"
                  + " merge}'.");
    }
    this.table = new StreamedTable(deployment, name);
    table.requireNoObstacle();
    this.definition = table.definition();
    definition.table().latest().ifPresent(snapshot -> UniqueKeys.require(contract, snapshot));
    this.filters = RowFilterFactory.open(deployment, clock);
    this.topics = new TopicAdmin(deployment.settings());
    this.ledger =
        new Ledger(
            deployment.settings(),
            clock,
            entry -> anySuppression |= entry.event() instanceof Event.Suppressed);
    // Only an eraser that has been at work writes a snapshot.
    ledger.startFromSnapshot(snapshot -> anySuppression = true);
    this.merger = new Merger(table, new SparkTables(spark), clock, () -> filters.forTable(table));
  }

  /**
   * The masked row, but for what waits for person keys. Throws {@link Rejection} for a record that
   * does not fit.
   */
  public Map<String, @Nullable Object> mask(Map<String, @Nullable Object> record) {
    return table.masking().shape(record);
  }

  public void add(Map<String, @Nullable Object> record, int bytes) {
    waiting.add(new Change(mask(record), null, false));
    waitingBytes += bytes;
    if (waiting.size() == ROWS_PER_COMMIT || waitingBytes > BYTES_PER_COMMIT) {
      flush();
    }
  }

  public Done finish() {
    flush();
    return new Done(inserted, updated, suppressed, definition.table().require().getVersion());
  }

  private void flush() {
    if (!fitted) {
      definition.fit();
      PersonKeySealing.claim(table);
      fitted = true;
    }
    if (waiting.isEmpty()) {
      return;
    }
    try {
      Map<String, Long> rows = Retry.on(CommitConflict.class, ATTEMPTS, () -> commit(unpaused()));
      inserted += rows.getOrDefault("inserted", 0L);
      updated += rows.getOrDefault("updated", 0L);
    } catch (CommitConflict conflict) {
      throw new Refusal(
          "Other writers kept committing to "
              + table.name()
              + " first. Run this again; rows that are already in do no harm.");
    }
    waiting.clear();
    waitingBytes = 0;
  }

  private Snapshot unpaused() {
    Snapshot snapshot = definition.table().require();
    while (FenceMark.pauses(snapshot, clock.instant())
        && new StopSignal().pause(Duration.ofMillis(100))) {
      snapshot = definition.table().require();
    }
    return snapshot;
  }

  /** Answers the commit's own counts of its rows. */
  private Map<String, Long> commit(Snapshot on) {
    // Until somebody has been erased, this needs no broker.
    ledger.refresh();
    long fenced = FenceMark.of(on).map(FenceMark::suppressions).orElse(0L);
    if (anySuppression || fenced > 0) {
      topics.ensureSuppressions();
      filters.feed().readToEnd();
      filters.feed().readTo(fenced);
    }
    ErasedRowFilter filter = filters.forTable(table);
    long before = table.counts().suppressed();
    List<Change> kept = waiting.stream().flatMap(change -> filter.filter(change).stream()).toList();
    PersonColumns columns = table.personColumns();
    if (!columns.isEmpty()) {
      columns.prepare(kept.stream().map(change -> columns.ownersOf(change.row())));
    }
    List<Change> changes = new ArrayList<>();
    for (Change change : kept) {
      PersonKeySealing.seal(table, change, filter, filters.feed()::readToEnd)
          .ifPresent(changes::add);
    }
    Instant now = clock.instant().truncatedTo(ChronoUnit.MICROS);
    changes.forEach(change -> change.row().put(Schema.INGESTED_AT, now));
    merger.commit(definition, on, changes, Map.of());
    suppressed += table.counts().suppressed() - before;
    return Commit.read(definition.table(), on.getVersion() + 1)
        .filter(commit -> Upsert.LABEL.equals(commit.label()))
        .map(Commit::rows)
        .orElse(Map.of());
  }

  @Override
  public void close() {
    filters.close();
    topics.close();
  }
}
