package dev.lethe.stream;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.sink.Counts;
import dev.lethe.sink.RowFilterFactory;
import dev.lethe.sink.Sink;
import dev.lethe.sink.Sinks;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableWriter;
import dev.lethe.subject.Deployment;
import dev.lethe.table.ContractDrift;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Masks and lands every streamed table. One table's fault stops no other. */
public final class StreamsApp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsApp.class);
  private static final Duration REPORT_EVERY = Duration.ofSeconds(10);

  private final StopSignal stop = new StopSignal();
  private final Map<String, StreamedTable> tables = new LinkedHashMap<>();
  private final Maskers maskers;
  private final Sinks sinks;
  private final List<RecentRecords> recent;

  private final Clock clock;
  private final TopicAdmin topics;
  private final RowFilterFactory suppressors;
  private final Supervisor housekeeping;

  public StreamsApp(Deployment deployment, Clock clock) {
    this(deployment, clock, step -> {});
  }

  /** Checks every table, and writes nothing unless all of them pass. */
  StreamsApp(Deployment deployment, Clock clock, Consumer<Sink.Step> observer) {
    checkedTables(deployment).forEach(table -> tables.put(table.name(), table));
    SchemaRegistry registry = new RestSchemaRegistry(deployment.settings().registry());
    this.clock = clock;
    this.suppressors = RowFilterFactory.open(deployment, clock);
    this.topics = new TopicAdmin(deployment.settings());
    this.recent = tables.values().stream().map(RecentRecords::new).toList();

    this.housekeeping = new Supervisor("suppression reader", stop, this::keepHouse);
    this.maskers =
        new Maskers(
            deployment.settings(), tables.values(), clock, topics, registry, suppressors, stop);
    // A keyed table's sink is the keeper's.
    Map<StreamedTable, TableWriter> writers = new LinkedHashMap<>();
    tables.values().stream()
        .filter(table -> !table.isKeyed())
        .forEach(table -> writers.put(table, TableWriter.APPEND));
    this.sinks =
        new Sinks(
            deployment, "sink", writers, clock, topics, registry, suppressors, stop, observer);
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
    for (StreamedTable table : tables.values()) {
      if (!table.isKeyed() && table.scope().contract().materialization().equals("merge")) {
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
      table
          .definition()
          .table()
          .latest()
          .ifPresent(
              snapshot ->
                  ContractDrift.unmasked(
                          table.scope().contract(),
                          DeltaSnapshot.of(snapshot),
                          ContractDrift.SAMPLE_ROWS)
                      .forEach(
                          field ->
                              LOG.warn("{}.{}", table.name(), ContractDrift.unmaskedNote(field))));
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

  /** Waits until each table's masker has been running, or has said why it is not. */
  public void awaitStarted(StopSignal cancel) {
    boolean waiting = true;
    while (waiting
        && !tables.keySet().stream()
            .allMatch(table -> maskers.hasStarted(table) || maskers.hasFailed(table))) {
      waiting = cancel.pause(Duration.ofMillis(50));
    }
  }

  /** Waits until at least one table's masker runs, and each of the others has run or failed. */
  public void awaitRunning(StopSignal cancel) {
    boolean waiting = true;
    while (waiting && tables.keySet().stream().noneMatch(maskers::hasStarted)) {
      waiting = cancel.pause(Duration.ofMillis(50));
    }
    awaitStarted(cancel);
  }

  /** What last stopped a table's masker or sink. */
  public List<String> problems(String table) {
    return Stream.concat(maskers.jobsOf(table).stream(), sinks.jobsOf(table).stream())
        .flatMap(job -> job.problem().stream())
        .toList();
  }

  public List<StreamedTable> tables() {
    return List.copyOf(tables.values());
  }

  public List<Supervisor> jobs() {
    return Stream.of(List.of(housekeeping), maskers.jobs(), sinks.jobs())
        .flatMap(List::stream)
        .toList();
  }

  public Counts counts(String table) {
    return requireNonNull(tables.get(table)).counts();
  }

  private void keepHouse() {
    topics.ensureSuppressions();
    Map<String, Counts> reported = new HashMap<>();
    List<String> warned = List.of();
    Instant due = Instant.MIN;
    while (stop.pause(Duration.ofSeconds(1))) {
      List<String> alarms = rejecting();
      suppressors.feed().readToEnd();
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
    tables.forEach(
        (name, table) -> {
          Counts now = table.counts();
          if (!now.equals(requireNonNullElse(reported.put(name, now), new Counts(0, 0, 0, 0, 0)))) {
            LOG.info(
                "{}: {} masked, {} rejected, {} suppressed, {} undeclared fields dropped, {} rows"
                    + " landed",
                name,
                now.masked(),
                now.rejected(),
                now.suppressed(),
                now.droppedFields(),
                now.landed());
          }
        });
  }

  @Override
  public void close() {
    stop.stop();
    maskers.close();
    sinks.close();
    housekeeping.join();
    suppressors.close();
    topics.close();
  }
}
