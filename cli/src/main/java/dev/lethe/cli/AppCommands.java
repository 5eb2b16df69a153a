package dev.lethe.cli;

import dev.lethe.embedded.DevStack;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.keeper.KeeperApp;
import dev.lethe.rewrite.Spark;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Estate;
import java.time.Clock;
import java.time.Duration;
import picocli.CommandLine.Command;

/** The commands that run until they are stopped. */
final class AppCommands {
  private AppCommands() {}

  private abstract static class App extends Subcommand {
    @Override
    public Integer call() {
      run(estate(), Signals.onTermination());
      return Lethe.FINE;
    }

    abstract void run(Estate estate, StopSignal stop);

    void serve(StopSignal stop) {
      if (!stop.isStopped()) {
        out().println("ready");
      }
      boolean running = true;
      while (running) {
        running = stop.pause(Duration.ofHours(1));
      }
      err().println("Stopping.");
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
    void run(Estate estate, StopSignal stop) {
      err().println("Starting the broker, the registry and the apps.");
      DevStack stack = new DevStack(estate, stop);
      try (stack) {
        serve(stop);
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
    void run(Estate estate, StopSignal stop) {
      if (estate.settings().streams().isEmpty()) {
        throw new Refusal(
            "There is nothing to stream. Add 'TABLE: TOPIC' lines under 'streams' in the"
                + " settings.");
      }
      try (StreamsApp app = new StreamsApp(estate, Clock.systemUTC()).start()) {
        app.awaitRunning(stop);
        serve(stop);
      }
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
    void run(Estate estate, StopSignal stop) {
      try (Spark spark = new Spark(estate.settings().state());
          KeeperApp app = new KeeperApp(estate, Clock.systemUTC(), spark)) {
        app.start();
        serve(stop);
      }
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
    void run(Estate estate, StopSignal stop) {
      try (Spark spark = new Spark(estate.settings().state());
          EraserApp app = new EraserApp(estate, Clock.systemUTC(), spark).start()) {
        app.awaitStarted(stop);
        serve(stop);
      }
    }
  }
}
