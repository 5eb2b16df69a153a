package dev.lethe.sink;

import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.kafka.Groups;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sinks of one app. A few tables each get a thread and a consumer; many share theirs. */
public final class Sinks implements AutoCloseable {
  private final Map<String, Supervisor> byTable = new LinkedHashMap<>();
  private final Map<StreamedTable, TableBuffer> trays = new LinkedHashMap<>();
  private final StopSignal stop;
  private final @Nullable Shared shared;

  private record Shared(Supervisor reader, ScheduledExecutorService threads, Groups groups) {}

  /** {@code kind} names the jobs and, where tables share one, their consumer group. */
  public Sinks(
      Deployment deployment,
      String kind,
      Map<StreamedTable, TableWriter> writers,
      Clock clock,
      TopicAdmin topics,
      SchemaRegistry registry,
      RowFilterFactory suppressors,
      StopSignal stop,
      Consumer<Sink.Step> observer) {
    Settings settings = deployment.settings();
    String group = topics.names().shared("sink") + kind;
    this.stop = stop;
    this.shared =
        SharedThreads.areUsed(settings) && !writers.isEmpty()
            ? new Shared(
                new Supervisor(
                    "shared " + kind, stop, () -> SharedReader.run(settings, group, trays, stop)),
                SharedThreads.start(kind),
                new Groups(settings))
            : null;
    StopSignal neverWait = new StopSignal();
    neverWait.stop();
    writers.forEach(
        (table, writer) -> {
          String job = kind + " of " + table.name();
          if (shared == null) {
            byTable.put(
                table.name(),
                new Supervisor(
                    job,
                    stop,
                    new Sink(table, writer, clock, topics, registry, suppressors, stop, observer)
                        ::run));
          } else {
            TableBuffer tray = new TableBuffer();
            trays.put(table, tray);
            SharedSink sink =
                new SharedSink(
                    table,
                    tray,
                    () ->
                        new BatchCommitter(
                            table,
                            writer,
                            clock,
                            topics,
                            registry,
                            suppressors,
                            neverWait,
                            observer),
                    shared.groups());
            byTable.put(table.name(), new Supervisor(job, stop, shared.threads(), sink::step));
          }
        });
  }

  public List<Supervisor> jobs() {
    return Stream.concat(byTable.values().stream(), reader()).toList();
  }

  /** The jobs on which a table's landing depends; none if its sink is another app's. */
  public List<Supervisor> jobsOf(String table) {
    return byTable.containsKey(table)
        ? Stream.concat(Stream.of(byTable.get(table)), reader()).toList()
        : List.of();
  }

  private Stream<Supervisor> reader() {
    return Stream.ofNullable(shared).map(Shared::reader);
  }

  @Override
  public void close() {
    stop.stop();
    jobs().forEach(Supervisor::join);
    if (shared != null) {
      shared.threads().shutdownNow();
      shared.groups().close();
    }
  }
}
