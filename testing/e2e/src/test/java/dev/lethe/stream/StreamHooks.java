package dev.lethe.stream;

import dev.lethe.sink.SinkHooks;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.List;

/** Lets tests in other packages stall or crash the stream's sinks. */
public final class StreamHooks {
  private StreamHooks() {}

  /** What last stopped a table's masker or sink, or the jobs that it shares with other tables. */
  public static List<String> problems(StreamsApp app, String table) {
    List<String> names =
        List.of("masking of " + table, "shared masking", "sink of " + table, "shared sink");
    return names.stream()
        .flatMap(name -> app.jobs().stream().filter(job -> job.name().equals(name)))
        .flatMap(job -> job.problem().stream())
        .toList();
  }

  public static StreamsApp app(Deployment deployment, Runnable filtered, Runnable committed) {
    return new StreamsApp(deployment, Clock.systemUTC(), SinkHooks.observer(filtered, committed));
  }
}
