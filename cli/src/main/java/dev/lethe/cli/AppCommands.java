package dev.lethe.cli;

import dev.lethe.desk.Desk;
import dev.lethe.embedded.DevStack;
import dev.lethe.fault.StopSignal;
import dev.lethe.monitor.Monitor;
import dev.lethe.reload.Reloader;
import dev.lethe.running.RunningApps;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Clock;
import java.util.Optional;
import java.util.Set;
import org.apache.logging.log4j.core.config.Configurator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands that run until they are stopped. */
final class AppCommands {
  private AppCommands() {}

  /** Sets the process up to run for long, and answers the signal that ends it. */
  static StopSignal begin(Settings settings) {
    StopSignal stop = Signals.onTermination();
    if (settings.monitoring().jsonLogs()) {
      Configurator.reconfigure(URI.create("classpath:log4j2-json.properties"));
    }
    return stop;
  }

  private abstract static class App extends Subcommand {
    @Option(
        names = "--monitoring-port",
        paramLabel = "PORT",
        description = "Serve /metrics, /health and /ready here, whatever monitoring.port says.")
    private @Nullable Integer port;

    @Override
    public Integer call() {
      Reloader files = Reloader.open(settingsFile(), Clock.systemUTC());
      Deployment deployment = files.current();
      Settings settings = deployment.settings();
      StopSignal stop = begin(settings);
      refuseUnsafeLake(settings.lake());
      try (Monitor monitor =
          new Monitor(deployment, Optional.ofNullable(port).or(settings.monitoring()::port))) {
        run(files, stop, monitor);
      }
      return Lethe.FINE;
    }

    private static void refuseUnsafeLake(Place lake) {
      try {
        if (!lake.isLocal()) {
          Store.of(lake).requireExclusiveCreate(lake);
        }
      } catch (UncheckedIOException outage) {
        // The jobs wait for the bucket, and their first commit asks again.
      }
    }

    abstract void run(Reloader files, StopSignal stop, Monitor monitor);

    void runAlone(RunningApps.Kind kind, Reloader files, StopSignal stop, Monitor monitor) {
      try (RunningApps app = new RunningApps(Set.of(kind), files, monitor)) {
        app.start();
        app.awaitReady(stop);
        serve(stop, monitor);
      }
    }

    void serve(StopSignal stop, Monitor monitor) {
      if (!stop.isStopped()) {
        monitor.setReady(true);
        say("ready");
      }
      Signals.await(stop);
      monitor.setReady(false);
      LoggerFactory.getLogger(AppCommands.class).info("Stopping.");
    }
  }

  @Command(
      name = "dev",
      description = {
        "Run a broker, a schema registry and every app in one process.",
        "They listen on the settings' addresses, which must be loopback. The line 'ready' follows"
            + " once topics and streamed tables exist. State survives a restart."
      })
  static final class Dev extends App {
    @Override
    void run(Reloader files, StopSignal stop, Monitor monitor) {
      LoggerFactory.getLogger(AppCommands.class)
          .info("Starting the broker, the registry and the apps.");
      DevStack stack = new DevStack(files, stop, monitor);
      try (stack;
          Desk desk =
              files.current().settings().desk().port().isPresent()
                  ? new Desk(files, new DeskTools())
                  : null) {
        if (desk != null) {
          tell("The desk is at " + desk.url());
        }
        serve(stop, monitor);
      }
    }
  }

  @Command(
      name = "stream",
      description = {
        "Mask the raw topics and land them in Delta.",
        "Any number of instances share the partitions."
      })
  static final class Stream extends App {
    @Override
    void run(Reloader files, StopSignal stop, Monitor monitor) {
      runAlone(RunningApps.Kind.STREAM, files, stop, monitor);
    }
  }

  @Command(
      name = "keeper",
      description = {
        "Upsert the keyed tables, and compact and vacuum the streamed ones on a schedule.",
        "Any number of instances share the partitions."
      })
  static final class Keeper extends App {
    @Override
    void run(Reloader files, StopSignal stop, Monitor monitor) {
      runAlone(RunningApps.Kind.KEEPER, files, stop, monitor);
    }
  }

  @Command(
      name = "eraser",
      description = {
        "Carry out erasure requests, purge, and publish evidence.",
        "One instance is active, and any others stand by."
      })
  static final class Eraser extends App {
    @Override
    void run(Reloader files, StopSignal stop, Monitor monitor) {
      runAlone(RunningApps.Kind.ERASER, files, stop, monitor);
    }
  }
}
