package dev.lethe.keeper;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.UniqueKeys;
import dev.lethe.delta.rewrite.DirectUpsert;
import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Faults;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.sink.RowFilterFactory;
import dev.lethe.sink.Sink;
import dev.lethe.sink.Sinks;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableWriter;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the keyed tables' sinks, and compacts and vacuums the tables that we write. */
public final class KeeperApp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeeperApp.class);

  private final StopSignal stop = new StopSignal();
  private final List<Supervisor> jobs = new ArrayList<>();
  private final Map<String, ReentrantLock> turns = new ConcurrentHashMap<>();
  private final Map<String, StreamedTable> keyed = new LinkedHashMap<>();
  private final Deployment deployment;
  private final Clock clock;
  private final TopicAdmin topics;
  private final RowFilterFactory suppressors;
  private final SparkTables rewriter;
  private final Sinks sinks;

  public KeeperApp(Deployment deployment, Clock clock, Spark spark) {
    this(deployment, clock, spark, step -> {});
  }

  /** Checks every keyed table, and writes nothing unless all of them pass. */
  KeeperApp(Deployment deployment, Clock clock, Spark spark, Consumer<Sink.Step> observer) {
    for (String name : deployment.settings().streams().keySet()) {
      if (deployment.table(name).contract().isKeyed()) {
        StreamedTable table = new StreamedTable(deployment, name);
        table
            .definition()
            .table()
            .latest()
            .ifPresent(snapshot -> UniqueKeys.require(table.scope().contract(), snapshot));
        keyed.put(name, table);
      }
    }
    this.deployment = deployment;
    SchemaRegistry registry = new RestSchemaRegistry(deployment.settings().registry());
    this.clock = clock;
    this.suppressors = RowFilterFactory.open(deployment, clock);
    this.topics = new TopicAdmin(deployment.settings());
    this.rewriter = new SparkTables(spark);
    Map<StreamedTable, TableWriter> writers = new LinkedHashMap<>();
    keyed.forEach(
        (name, table) -> {
          Merger merger = new Merger(table, rewriter, () -> suppressors.forTable(table));
          writers.put(
              table,
              (definition, on, changes, progress) ->
                  inTurn(name, () -> merger.commit(definition, on, changes, progress)));
        });
    this.sinks =
        new Sinks(
            deployment, "upserts", writers, clock, topics, registry, suppressors, stop, observer);
    jobs.addAll(sinks.jobs());
    jobs.add(new Supervisor("upkeep", stop, this::keepTables));
  }

  public KeeperApp start() {
    jobs.forEach(Supervisor::start);
    return this;
  }

  public List<StreamedTable> tables() {
    return List.copyOf(keyed.values());
  }

  public List<Supervisor> jobs() {
    return List.copyOf(jobs);
  }

  private void keepTables() {
    while (stop.pause(deployment.settings().upkeep().every())) {
      for (TableScope table : deployment.tables()) {
        try {
          if (!stop.isStopped()
              && (deployment.settings().streams().containsKey(table.name())
                  || table.contract().isKeyed())) {
            keep(table);
          }
        } catch (RuntimeException failure) {
          LOG.warn(
              "The upkeep of {} waits for its next turn: {}",
              table.name(),
              Faults.describe(failure));
        }
      }
    }
  }

  private void keep(TableScope table) {
    Optional<Snapshot> ours =
        LakeTable.of(deployment, table.contract())
            .latest()
            .filter(
                snapshot ->
                    TableMarks.of(DeltaSnapshot.of(snapshot))
                        .filter(TableMarks::hasOurWriter)
                        .isPresent());
    Instant now = clock.instant();
    if (ours.isEmpty() || FenceMark.pauses(ours.get(), now)) {
      return;
    }
    // An upsert keeps its files at the size that suits it, and would split larger ones again.
    if (!table.contract().isKeyed() || !DirectUpsert.suits(ours.get())) {
      inTurn(table.name(), () -> Compaction.run(deployment, table, List.of(), rewriter));
    }
    Vacuum vacuum =
        new Vacuum(deployment, table, now.minus(deployment.settings().upkeep().retain()));
    if (!vacuum.isHeld()) {
      vacuum.run(rewriter);
    }
  }

  // A MERGE and a compaction of one table would only fail each other.
  private void inTurn(String table, Runnable work) {
    ReentrantLock turn = turns.computeIfAbsent(table, name -> new ReentrantLock(true));
    turn.lock();
    try {
      work.run();
    } finally {
      turn.unlock();
    }
  }

  @Override
  public void close() {
    stop.stop();
    jobs.forEach(Supervisor::join);
    sinks.close();
    suppressors.close();
    topics.close();
  }
}
