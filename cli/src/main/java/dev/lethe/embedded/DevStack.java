package dev.lethe.embedded;

import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.monitor.Monitor;
import dev.lethe.reload.Reloader;
import dev.lethe.running.RunningApps;
import dev.lethe.settings.Settings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/** The embedded servers and every app, in one process. */
public final class DevStack implements AutoCloseable {
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** Checks the set-up before anything starts, and returns once all of it runs. */
  public DevStack(Reloader files, StopSignal cancel, Monitor monitor) {
    Settings settings = files.current().settings();
    RunningApps apps = new RunningApps(Set.of(RunningApps.Kind.values()), files, monitor);
    try {
      closers.push(registry(settings)::close);
      closers.push(broker(settings)::close);
      try (TopicAdmin topics = new TopicAdmin(settings)) {
        topics.ensureRequests();
        topics.ensureEvidence();
        topics.ensureSuppressions();
      }
      closers.push(apps::close);
      apps.start();
      apps.awaitReady(cancel);
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  public static EmbeddedRegistry registry(Settings settings) {
    return new EmbeddedRegistry(
        settings.registry().url(), settings.state().resolve("registry.json"));
  }

  public static EmbeddedBroker broker(Settings settings) {
    return new EmbeddedBroker(
        settings.kafka().getOrDefault("bootstrap.servers", ""), settings.state().resolve("kafka"));
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
