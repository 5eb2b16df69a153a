package dev.lethe.embedded;

import dev.lethe.delta.spark.Spark;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.keeper.KeeperApp;
import dev.lethe.monitor.Monitor;
import dev.lethe.settings.Settings;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;

/** The embedded servers and every app, in one process. */
public final class DevStack implements AutoCloseable {
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final EraserApp eraser;

  /** Checks the set-up before anything starts, and returns once all of it runs. */
  public DevStack(Deployment deployment, StopSignal cancel, Monitor monitor) {
    Settings settings = deployment.settings();
    Spark spark = new Spark(settings);
    try {
      closers.push(spark::close);
      this.eraser = new EraserApp(deployment, Clock.systemUTC(), spark);
      StreamsApp.check(deployment);
      closers.push(registry(settings)::close);
      closers.push(broker(settings)::close);
      try (TopicAdmin topics = new TopicAdmin(settings)) {
        topics.ensureRequests();
        topics.ensureEvidence();
        topics.ensureSuppressions();
      }
      StreamsApp streams = new StreamsApp(deployment, Clock.systemUTC()).start();
      closers.push(streams::close);
      closers.push(eraser.start()::close);
      KeeperApp keeper = new KeeperApp(deployment, Clock.systemUTC(), spark).start();
      closers.push(keeper::close);
      monitor.watch(streams);
      monitor.watch(eraser);
      monitor.watch(keeper);
      streams.awaitStarted(cancel);
      eraser.awaitReady(cancel);

    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  public EraserApp eraser() {
    return eraser;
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
