package dev.lethe.stream;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.sink.Connections;
import dev.lethe.sink.Counts;
import dev.lethe.sink.Jobs;
import dev.lethe.sink.Sink;
import dev.lethe.sink.Sinks;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableWriter;
import dev.lethe.subject.Deployment;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.Snapshot;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Masks and lands every streamed table. One table's fault stops no other. */
public final class StreamsApp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsApp.class);
  private static final Duration REPORT_EVERY = Duration.ofSeconds(10);

  private final Jobs jobs = new Jobs();
  private final List<StreamedTable> tables;
  private final Connections connections;
  private final List<RecentRecords> recent;
  private final Maskers maskers;

  public StreamsApp(Deployment deployment, Clock clock) {
    this(deployment, clock, step -> {});
  }

  /** Checks every table, and writes nothing unless all of them pass. */
  StreamsApp(Deployment deployment, Clock clock, Consumer<Sink.Step> observer) {
    this.tables = checkedTables(deployment);
    this.connections = Connections.open(deployment, clock);
    this.recent = tables.stream().map(RecentRecords::new).toList();
    jobs.add("suppression reader", this::keepHouse);
    this.maskers = new Maskers(tables, connections, jobs);
    Sinks sinks = new Sinks("sink", connections, jobs, observer);
    for (StreamedTable table : tables) {
      // A keyed table's sink is the keeper's.
      if (!table.isKeyed()) {
        sinks.add(table, TableWriter.APPEND);
      }
    }
  }

  /** Refuses what the constructor would refuse, with no connection to Kafka. */
  public static void check(Deployment deployment) {
    deployment.keys().suppression();
    checkedTables(deployment);
  }

  private static List<StreamedTable> checkedTables(Deployment deployment) {
    List<StreamedTable> tables =
        deployment.settings().streams().keySet().stream()
            .map(name -> new StreamedTable(deployment, name))
            .toList();
    List<String> obstacles =
        tables.stream()
            .flatMap(table -> table.obstacle().stream())
            .map(Refusal::getMessage)
            .toList();
    // With one table that can run, the others stop by themselves and say why.
    if (!tables.isEmpty() && obstacles.size() == tables.size()) {
      throw new Refusal(String.join("\n", obstacles));
    }
    return tables;
  }

  public StreamsApp start() {
    for (StreamedTable table : tables) {
      if (!table.isKeyed() && table.contract().materialization().equals("merge")) {
        LOG.warn(
            "{} is to be merged and has no primary_key, so its records are appended.",
            table.name());
      }
      warnOfUnmaskedRows(table);
    }
    jobs().forEach(Supervisor::start);
    return this;
  }

  private static void warnOfUnmaskedRows(StreamedTable table) {
    try {
      Optional<Snapshot> latest = table.definition().table().latest().map(DeltaSnapshot::of);
      if (latest.isPresent()) {
        ContractDrift.unmasked(table.contract(), latest.get(), ContractDrift.SAMPLE_ROWS)
            .forEach(field -> LOG.warn("{}.{}", table.name(), ContractDrift.unmaskedNote(field)));
      }
    } catch (RuntimeException failure) {
      LOG.warn(
          "{} could not be checked for rows that are not masked: {}",
          table.name(),
          Faults.describe(failure));
    }
  }

  /** A sentence for each table that is rejecting most of its records. */
  public List<String> rejecting() {
    return recent.stream().flatMap(table -> table.alarm().stream()).toList();
  }

  /** Whether each table's masker has been running, or has said why it is not. */
  public boolean hasStarted() {
    return maskers.haveAllStartedOrFailed();
  }

  /** Whether at least one table's masker runs, and each of the others has run or failed. */
  public boolean isRunning() {
    return maskers.hasAnyStarted() && hasStarted();
  }

  public void awaitStarted(StopSignal cancel) {
    cancel.await(this::hasStarted);
  }

  public List<StreamedTable> tables() {
    return tables;
  }

  public List<Supervisor> jobs() {
    return jobs.all();
  }

  private void keepHouse() {
    connections.topics().ensureSuppressions();
    Clock clock = connections.clock();
    Map<String, Counts> reported = new HashMap<>();
    List<String> warned = List.of();
    Instant due = Instant.MIN;
    while (jobs.stop().pause(Duration.ofSeconds(1))) {
      List<String> alarms = rejecting();
      connections.filters().feed().readToEnd();
      if (clock.instant().isAfter(due)) {
        report(reported);
        alarms.stream()
            .filter(Predicate.not(warned::contains))
            .forEach(alarm -> LOG.warn("{}", alarm));
        warned = alarms;
        due = clock.instant().plus(REPORT_EVERY);
      }
    }
    report(reported);
  }

  private void report(Map<String, Counts> reported) {
    for (StreamedTable table : tables) {
      Counts now = table.counts();
      if (!now.equals(requireNonNullElse(reported.put(table.name(), now), Counts.NONE))) {
        LOG.info(
            "{}: {} masked, {} rejected, {} suppressed, {} undeclared fields dropped, {} rows"
                + " landed",
            table.name(),
            now.masked(),
            now.rejected(),
            now.suppressed(),
            now.droppedFields(),
            now.landed());
      }
    }
  }

  @Override
  public void close() {
    jobs.close();
    connections.close();
  }
}
