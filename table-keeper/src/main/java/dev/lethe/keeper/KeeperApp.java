package dev.lethe.keeper;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.UniqueKeys;
import dev.lethe.delta.rewrite.DirectUpsert;
import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Supervisor;
import dev.lethe.sink.Connections;
import dev.lethe.sink.Jobs;
import dev.lethe.sink.Sink;
import dev.lethe.sink.Sinks;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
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

  private final Jobs jobs = new Jobs();
  private final Map<String, ReentrantLock> turns = new ConcurrentHashMap<>();
  private final List<StreamedTable> keyed;
  private final Deployment deployment;
  private final Connections connections;
  private final SparkTables rewriter;

  public KeeperApp(Deployment deployment, Clock clock, Spark spark) {
    this(deployment, clock, spark, step -> {});
  }

  /** Checks every keyed table, and writes nothing unless all of them pass. */
  KeeperApp(Deployment deployment, Clock clock, Spark spark, Consumer<Sink.Step> observer) {
    this.keyed = checkedTables(deployment);
    this.deployment = deployment;
    this.connections = Connections.open(deployment, clock);
    this.rewriter = new SparkTables(spark);
    Sinks sinks = new Sinks("upserts", connections, jobs, observer);
    for (StreamedTable table : keyed) {
      Merger merger =
          new Merger(table, rewriter, clock, () -> connections.filters().forTable(table));
      sinks.add(
          table,
          (definition, on, changes, progress) ->
              inTurn(table.name(), () -> merger.commit(definition, on, changes, progress)));
    }
    jobs.add("upkeep", this::keepTables);
  }

  /** Refuses what the constructor would refuse, with no connection to Kafka. */
  public static void check(Deployment deployment) {
    deployment.keys().suppression();
    checkedTables(deployment);
  }

  private static List<StreamedTable> checkedTables(Deployment deployment) {
    List<StreamedTable> keyed = new ArrayList<>();
    for (String name : deployment.settings().streams().keySet()) {
      if (deployment.table(name).contract().isKeyed()) {
        StreamedTable table = new StreamedTable(deployment, name);
        Optional<Snapshot> latest = table.definition().table().latest();
        latest.ifPresent(snapshot -> UniqueKeys.require(table.contract(), snapshot));
        keyed.add(table);
      }
    }
    return keyed;
  }

  public KeeperApp start() {
    jobs().forEach(Supervisor::start);
    return this;
  }

  public List<StreamedTable> tables() {
    return List.copyOf(keyed);
  }

  public List<Supervisor> jobs() {
    return jobs.all();
  }

  private void keepTables() {
    while (jobs.stop().pause(deployment.settings().upkeep().every())) {
      for (TableScope table : deployment.tables()) {
        try {
          if (!jobs.stop().isStopped()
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
    Optional<Snapshot> latest = LakeTable.of(deployment, table.contract()).latest();
    Optional<TableMarks> marks = latest.map(DeltaSnapshot::of).flatMap(TableMarks::of);
    Instant now = connections.clock().instant();
    if (marks.filter(TableMarks::hasOurWriter).isEmpty()
        || FenceMark.pauses(latest.orElseThrow(), now)) {
      return;
    }
    // An upsert keeps its files at the size that suits it, and would split larger ones again.
    if (!table.contract().isKeyed() || !DirectUpsert.suits(latest.orElseThrow())) {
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
    jobs.close();
    connections.close();
  }
}
