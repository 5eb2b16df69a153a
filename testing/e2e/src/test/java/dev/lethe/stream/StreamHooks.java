package dev.lethe.stream;

import dev.lethe.sink.SinkHooks;
import dev.lethe.subject.Deployment;
import java.time.Clock;

/** Lets tests in other packages stall or crash the stream's sinks. */
public final class StreamHooks {
  private StreamHooks() {}

  public static StreamsApp app(Deployment deployment, Runnable filtered, Runnable committed) {
    return new StreamsApp(deployment, Clock.systemUTC(), SinkHooks.observer(filtered, committed));
  }
}
