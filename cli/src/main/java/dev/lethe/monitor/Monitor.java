package dev.lethe.monitor;

import com.sun.net.httpserver.HttpExchange;
import dev.lethe.doctor.OutsideServices;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.json.Json;
import dev.lethe.keeper.KeeperApp;
import dev.lethe.monitor.TextServer.Reply;
import dev.lethe.reload.Reloader;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code /metrics}, {@code /health} and {@code /ready}. Labels are names of tables and jobs,
 * and never come from data. With no port it does nothing.
 */
public final class Monitor implements AutoCloseable {
  private static final Duration CHECK_SERVICES_EVERY = Duration.ofSeconds(30);
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

  private record Readiness(boolean ready, List<String> problems, List<String> warnings) {}

  private record Health(String status, List<String> failing) {}

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Supervisor> jobs = new CopyOnWriteArrayList<>();

  private final @Nullable TextServer server;
  private final List<Supplier<List<String>>> stoppages = new CopyOnWriteArrayList<>();
  private volatile Supplier<List<String>> warnings = List::of;
  private volatile boolean ready;
  private volatile Supplier<Reloader.State> files = () -> Reloader.State.AT_START;
  private volatile Deployment deployment;

  /** Ends the polls for the apps that are watched now. */
  private volatile StopSignal stop = new StopSignal();

  public Monitor(Deployment deployment, Optional<Integer> port) {
    this.deployment = deployment;
    watchProcess();
    this.server = port.map(this::listen).orElse(null);
  }

  private TextServer listen(int port) {
    String host = deployment.settings().monitoring().host();
    if (port < 1 || port > 65_535) {
      throw new Refusal("--monitoring-port takes a port from 1 to 65535.");
    }

    try {
      return new TextServer(
          new InetSocketAddress(host, port), "/", Executors.newCachedThreadPool(), this::answer);
    } catch (IOException | IllegalArgumentException failure) {
      throw new Refusal(
          "Metrics cannot be served on "
              + host
              + ":"
              + port
              + ". Give each app on a machine its own --monitoring-port",
          failure);
    }
  }

  public void setReady(boolean ready) {
    this.ready = ready;
  }

  private void watchProcess() {
    new JvmMemoryMetrics().bindTo(meters);
    meters
        .more()
        .counter("lethe.settings.reloads", Tags.empty(), this, all -> all.files.get().reloads());
    Gauge.builder("lethe.settings.refused", () -> files.get().refused().stream().count())
        .register(meters);
    Gauge.builder(
            "lethe.settings.restart.needed", () -> files.get().needsRestart().stream().count())
        .register(meters);
  }

  /** Forgets the apps and their counts, and answers no call until their successors are watched. */
  public synchronized void startOver(Deployment next, Runnable watchSuccessors) {
    stop.stop();
    stop = new StopSignal();
    deployment = next;
    jobs.clear();
    stoppages.clear();
    meters.clear();
    watchProcess();
    watchSuccessors.run();
  }

  public void watch(Reloader reloader) {
    files = reloader::state;
  }

  public void watch(StreamsApp app) {
    for (StreamedTable table : app.tables()) {
      Tags tags = Tags.of("table", table.name());
      meters.more().counter("lethe.records.masked", tags, table, one -> one.masked.sum());
      meters.more().counter("lethe.records.rejected", tags, table, one -> one.rejected.sum());
      watchLanding(table, "stream");
    }
    watch(app.jobs());
    stoppages.add(app::rejecting);
    Lag lag = new Lag(deployment, app.tables(), true, meters);
    poll("lag of the stream", lag::follow);
  }

  public void watch(KeeperApp app) {
    app.tables().forEach(table -> watchLanding(table, "keeper"));
    watch(app.jobs());
    Lag lag = new Lag(deployment, app.tables(), false, meters);
    poll("lag of the keeper", lag::follow);
  }

  public void watch(EraserApp app) {
    Gauge.builder("lethe.eraser.active", () -> app.isActive() ? 1 : 0).register(meters);
    watch(app.jobs());
    Backlog backlog = new Backlog(deployment.settings(), meters);
    stoppages.add(app::stoppages);
    warnings = backlog::lateRequests;
    OutsideServices.of(deployment).forEach(this::watch);
    poll("metrics of the ledger", backlog::follow);
  }

  // Not a job: an outage elsewhere must not make this app look failed.
  private void watch(OutsideServices.Service service) {
    AtomicReference<Double> up = new AtomicReference<>(Double.NaN);
    Gauge.builder("lethe.service.up", up::get).tag("service", service.kind()).register(meters);
    if (server != null) {
      StopSignal until = stop;
      new Supervisor("check of the " + service.kind(), until, () -> follow(service, up, until))
          .start();
    }
  }

  private static void follow(
      OutsideServices.Service service, AtomicReference<Double> up, StopSignal until) {
    try {
      do {
        service.check().run();
        up.set(1.0);
      } while (until.pause(CHECK_SERVICES_EVERY));
    } finally {
      up.set(0.0);
    }
  }

  private void watch(List<Supervisor> more) {
    jobs.addAll(more);
    for (Supervisor job : more) {
      meters
          .more()
          .counter("lethe.task.failures", Tags.of("task", job.name()), job, Supervisor::failures);
    }
  }

  private void watchLanding(StreamedTable table, String app) {
    Tags tags = Tags.of("table", table.name(), "app", app);
    meters.more().counter("lethe.records.suppressed", tags, table, one -> one.suppressed.sum());
    meters.more().counter("lethe.records.landed", tags, table, one -> one.landed.sum());
    FunctionTimer.builder(
            "lethe.commit",
            table,
            one -> one.commits.sum(),
            one -> one.commitNanos.sum(),
            TimeUnit.NANOSECONDS)
        .tags(tags)
        .register(meters);
  }

  // On a thread of its own, so that an outage of Kafka or the lake does not hold up a scrape.
  private void poll(String name, Consumer<BooleanSupplier> follow) {
    if (server != null) {
      StopSignal until = stop;
      Runnable job = () -> follow.accept(() -> until.pause(LOOK_EVERY));
      watch(List.of(new Supervisor(name, until, job).start()));
    }
  }

  private synchronized Reply answer(HttpExchange exchange) {
    return switch (exchange.getRequestURI().getPath()) {
      case "/metrics" ->
          new Reply(200, "text/plain; version=0.0.4; charset=utf-8", meters.scrape());
      case "/ready" -> readiness();
      case "/health" -> health();
      default -> new Reply(404, "text/plain", "Ask for /metrics, /health or /ready.\n");
    };
  }

  // A late request or a refused change is told, and is no reason to hold back the rollout that may
  // mend it.
  private Reply readiness() {
    List<String> problems = new ArrayList<>();
    for (Supervisor job : jobs) {
      if (job.isStuck()) {
        problems.add(job.name() + " has stopped: " + job.problem().orElse(""));
      }
    }
    stoppages.forEach(some -> problems.addAll(some.get()));
    boolean working = ready && problems.isEmpty();
    List<String> told =
        Stream.concat(warnings.get().stream(), files.get().warnings().stream()).toList();
    String body = Json.write(new Readiness(working, problems, told));
    return new Reply(working ? 200 : 503, "application/json", body);
  }

  // Always 200: a restart mends no stopped table, and would interrupt the others.
  private Reply health() {
    List<String> failing = new ArrayList<>();
    jobs.stream().filter(Supervisor::isFailing).map(Supervisor::name).forEach(failing::add);
    if (!files.get().warnings().isEmpty()) {
      failing.add("change of contracts or settings");
    }
    String body = Json.write(new Health(failing.isEmpty() ? "up" : "degraded", failing));
    return new Reply(200, "application/json", body);
  }

  @Override
  public void close() {
    stop.stop();
    if (server != null) {
      server.close();
    }
  }
}
