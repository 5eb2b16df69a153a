package dev.lethe.sink;

import dev.lethe.settings.Settings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The sinks of one app. A few tables each get a thread and a consumer; many share theirs. */
public final class Sinks {
  private final String kind;
  private final Connections connections;
  private final Jobs jobs;
  private final Consumer<Sink.Step> observer;
  private final Map<String, TableBuffer> buffers = new LinkedHashMap<>();

  /** {@code kind} names the jobs and, where tables share one, their consumer group. */
  public Sinks(String kind, Connections connections, Jobs jobs, Consumer<Sink.Step> observer) {
    this.kind = kind;
    this.connections = connections;
    this.jobs = jobs;
    this.observer = observer;
  }

  /** Call it before the jobs start. */
  public void add(StreamedTable table, TableWriter writer) {
    Settings settings = table.settings();
    String job = kind + " of " + table.name();
    Supplier<BatchCommitter> committers =
        () -> new BatchCommitter(table, writer, connections, observer);
    if (!Jobs.areShared(settings)) {
      jobs.add(job, () -> Sink.run(table, committers.get(), jobs.stop()));
      return;
    }
    if (buffers.isEmpty()) {
      String group = table.names().shared("sink") + kind;
      jobs.add("shared " + kind, () -> SharedReader.run(settings, group, buffers, jobs.stop()));
    }
    TableBuffer buffer = new TableBuffer(table);
    buffers.put(table.maskedTopic(), buffer);
    jobs.add(job, kind, new SharedSink(buffer, committers, connections.topics().groups())::step);
  }
}
