package dev.lethe.running;

import dev.lethe.delta.spark.Spark;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.keeper.KeeperApp;
import dev.lethe.monitor.Monitor;
import dev.lethe.reload.Reloadable;
import dev.lethe.reload.Reloader;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The apps of one process. When the files change, all of them take up the change, or none does. The
 * stream and the keeper do it as in a restart, so they lose and double nothing.
 */
public final class RunningApps implements Reloadable, AutoCloseable {
  /** An app that a process can run. */
  public enum Kind {
    STREAM,
    KEEPER,
    ERASER
  }

  private final Clock clock = Clock.systemUTC();
  private final StopSignal stop = new StopSignal();
  private final Set<Kind> kinds;
  private final Reloader files;
  private final Monitor monitor;
  private final Spark spark;
  private final Optional<EraserApp> eraser;
  private final Supervisor following;
  private volatile Optional<StreamsApp> stream = Optional.empty();
  private volatile Optional<KeeperApp> keeper = Optional.empty();

  /** Checks the set-up, and neither writes nor connects to Kafka. */
  public RunningApps(Set<Kind> kinds, Reloader files, Monitor monitor) {
    this.kinds = kinds;
    this.files = files;
    this.monitor = monitor;
    this.spark = new Spark(files.current().settings());
    this.eraser = ifRun(Kind.ERASER, () -> new EraserApp(files.current(), clock, spark));
    this.following = new Supervisor("watch on the contracts", stop, () -> files.follow(this, stop));
    check(files.current());
  }

  private <T> Optional<T> ifRun(Kind kind, Supplier<T> app) {
    return kinds.contains(kind) ? Optional.of(app.get()) : Optional.empty();
  }

  public void start() {
    monitor.watch(files);
    takeUp(files.current());
    eraser.ifPresent(EraserApp::start);
    following.start();
  }

  /** Waits until each app works, however long its log says why it cannot. */
  public void awaitReady(StopSignal cancel) {
    // A stream that runs alone is of no use until it masks some table.
    cancel.await(
        () ->
            stream
                .map(isOnlyStream() ? StreamsApp::isRunning : StreamsApp::hasStarted)
                .orElse(true));
    eraser.ifPresent(app -> app.awaitReady(cancel));
  }

  private boolean isOnlyStream() {
    return kinds.equals(Set.of(Kind.STREAM));
  }

  @Override
  public void check(Deployment next) {
    if (isOnlyStream() && next.settings().streams().isEmpty()) {
      throw new Refusal(
          "There is nothing to stream. Add 'TABLE: TOPIC' lines under 'streams' in the settings.");
    }
    eraser.ifPresent(app -> app.check(next));
    if (kinds.contains(Kind.STREAM)) {
      StreamsApp.check(next);
    }
    if (kinds.contains(Kind.KEEPER)) {
      KeeperApp.check(next);
    }
  }

  @Override
  public void takeUp(Deployment next) {
    replaceStreamAndKeeper(next);
    monitor.startOver(
        next,
        () -> {
          stream.ifPresent(monitor::watch);
          keeper.ifPresent(monitor::watch);
          eraser.ifPresent(monitor::watch);
        });
    // Last, since its step at hand can be long, and a new mask must not wait for that.
    eraser.ifPresent(app -> app.takeUp(next));
  }

  /** The old ones go on unless both new ones can be made, and have ended before those start. */
  private void replaceStreamAndKeeper(Deployment next) {
    Optional<StreamsApp> newStream = ifRun(Kind.STREAM, () -> new StreamsApp(next, clock));
    Optional<KeeperApp> newKeeper;
    try {
      newKeeper = ifRun(Kind.KEEPER, () -> new KeeperApp(next, clock, spark));
    } catch (RuntimeException failure) {
      newStream.ifPresent(StreamsApp::close);
      throw failure;
    }
    closeStreamAndKeeper();
    stream = newStream.map(StreamsApp::start);
    keeper = newKeeper.map(KeeperApp::start);
  }

  private void closeStreamAndKeeper() {
    keeper.ifPresent(KeeperApp::close);
    stream.ifPresent(StreamsApp::close);
  }

  @Override
  public void close() {
    stop.stop();
    eraser.ifPresent(EraserApp::close);
    following.join();
    closeStreamAndKeeper();
    spark.close();
  }
}
