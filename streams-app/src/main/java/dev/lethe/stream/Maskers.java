package dev.lethe.stream;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.kafka.Groups;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.settings.Settings;
import dev.lethe.sink.RowFilterFactory;
import dev.lethe.sink.SharedThreads;
import dev.lethe.sink.StreamedTable;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The maskers of one process. A few tables each get a Streams application; many share one. */
final class Maskers implements AutoCloseable {
  private final Map<String, List<Supervisor>> byTable = new LinkedHashMap<>();
  private final List<Supervisor> presence = new ArrayList<>();
  private final Set<String> started = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService threads = SharedThreads.start("checks");
  private final Groups groups;
  private final StopSignal stop;

  Maskers(
      Settings settings,
      Collection<StreamedTable> tables,
      Clock clock,
      TopicAdmin topics,
      SchemaRegistry registry,
      RowFilterFactory suppressors,
      StopSignal stop) {
    this.groups = new Groups(settings);
    this.stop = stop;
    Function<StreamedTable, RecordMasking> masking =
        table -> RecordMasking.connect(table, topics, registry, suppressors);
    // A consumer has one position in a topic, so tables that read the same topic cannot share one.
    Map<String, Long> readers =
        tables.stream()
            .collect(Collectors.groupingBy(StreamedTable::rawTopic, Collectors.counting()));
    List<StreamedTable> sharing = new ArrayList<>();
    for (StreamedTable table : tables) {
      if (SharedThreads.areUsed(settings) && readers.getOrDefault(table.rawTopic(), 0L) == 1) {
        sharing.add(table);
      } else {
        Masker masker =
            new Masker(
                table,
                clock,
                topics,
                groups,
                () -> masking.apply(table),
                stop,
                () -> started.add(table.name()));
        byTable.put(table.name(), List.of(new Supervisor(job(table), stop, masker::run)));
      }
    }
    if (!sharing.isEmpty()) {
      SharedMasker masker =
          new SharedMasker(sharing, clock, topics, groups, registry, masking, stop, started::add);
      Supervisor application = new Supervisor("shared masking", stop, masker::run);
      presence.add(
          new Supervisor("shared presence", stop, () -> SharedPresence.keep(settings, stop)));
      for (SharedTable shared : masker.tables()) {
        byTable.put(
            shared.table().name(),
            List.of(new Supervisor(job(shared.table()), stop, threads, shared::step), application));
      }
    }
  }

  private static String job(StreamedTable table) {
    return "masking of " + table.name();
  }

  List<Supervisor> jobs() {
    return Stream.concat(presence.stream(), byTable.values().stream().flatMap(List::stream))
        .distinct()
        .toList();
  }

  /** The jobs on which a table's masking depends. */
  List<Supervisor> jobsOf(String table) {
    return requireNonNull(byTable.get(table));
  }

  /** Whether the table has been masked here, or has stood by for another instance. */
  boolean hasStarted(String table) {
    return started.contains(table);
  }

  boolean hasFailed(String table) {
    return jobsOf(table).stream().anyMatch(job -> job.problem().isPresent());
  }

  @Override
  public void close() {
    stop.stop();
    jobs().forEach(Supervisor::join);
    threads.shutdownNow();
    groups.close();
  }
}
