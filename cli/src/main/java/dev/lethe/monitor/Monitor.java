package dev.lethe.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.doctor.OutsideServices;
import dev.lethe.eraser.EraserApp;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.json.Json;
import dev.lethe.keeper.KeeperApp;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code /metrics}, {@code /health} and {@code /ready}. Labels are names of tables and jobs,
 * and never come from data. With no port it does nothing.
 */
public final class Monitor implements AutoCloseable {
  private static final Duration CHECK_SERVICES_EVERY = Duration.ofSeconds(30);
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Supervisor> jobs = new CopyOnWriteArrayList<>();
  private final StopSignal stop = new StopSignal();
  private final Deployment deployment;
  private final @Nullable HttpServer server;
  private final List<Supplier<List<String>>> stoppages = new CopyOnWriteArrayList<>();
  private volatile Supplier<List<String>> warnings = List::of;
  private volatile boolean ready;

  public Monitor(Deployment deployment, Optional<Integer> port) {
    this.deployment = deployment;
    this.server =
        port.map(number -> listen(deployment.settings().monitoring().host(), number)).orElse(null);
    if (server != null) {
      new JvmMemoryMetrics().bindTo(meters);
      server.createContext("/", this::answer);
      server.setExecutor(Executors.newCachedThreadPool());
      server.start();
    }
  }

  private static HttpServer listen(String host, int port) {
    if (port < 1 || port > 65_535) {
      throw new Refusal("--monitoring-port takes a port from 1 to 65535.");
    }
    try {
      return HttpServer.create(new InetSocketAddress(host, port), 0);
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

  public void watch(StreamsApp app) {
    for (StreamedTable table : app.tables()) {
      count("masked", table, one -> one.masked.sum());
      count("rejected", table, one -> one.rejected.sum());
      watchLanding(table, "stream");
    }
    watch(app.jobs());
    stoppages.add(app::rejecting);
    Lag lag = new Lag(deployment, app.tables(), true, meters);
    poll("lag of the stream", () -> lag.follow(this::pause));
  }

  public void watch(KeeperApp app) {
    app.tables().forEach(table -> watchLanding(table, "keeper"));
    watch(app.jobs());
    Lag lag = new Lag(deployment, app.tables(), false, meters);
    poll("lag of the keeper", () -> lag.follow(this::pause));
  }

  public void watch(EraserApp app) {
    Gauge.builder("lethe.eraser.active", () -> app.isActive() ? 1 : 0).register(meters);
    watch(app.jobs());
    Backlog backlog = new Backlog(deployment.settings(), meters);
    stoppages.add(app::stoppages);
    warnings = backlog::lateRequests;
    OutsideServices.of(deployment).forEach(this::watch);
    poll("metrics of the ledger", () -> backlog.follow(this::pause));
  }

  // Not a job: an outage elsewhere must not make this app look failed.
  private void watch(OutsideServices.Service service) {
    AtomicReference<Double> up = new AtomicReference<>(Double.NaN);
    Gauge.builder("lethe.service.up", up::get).tag("service", service.kind()).register(meters);
    if (server != null) {
      new Supervisor(
              "check of the " + service.kind(),
              stop,
              () -> {
                try {
                  do {
                    service.check().run();
                    up.set(1.0);
                  } while (stop.pause(CHECK_SERVICES_EVERY));
                } finally {
                  up.set(0.0);
                }
              })
          .start();
    }
  }

  private void watch(List<Supervisor> more) {
    jobs.addAll(more);
    more.forEach(
        job ->
            FunctionCounter.builder("lethe.task.failures", job, Supervisor::failures)
                .tag("task", job.name())
                .register(meters));
  }

  private void watchLanding(StreamedTable table, String app) {
    FunctionCounter.builder("lethe.records.suppressed", table, one -> one.suppressed.sum())
        .tags("table", table.name(), "app", app)
        .register(meters);
    FunctionCounter.builder("lethe.records.landed", table, one -> one.landed.sum())
        .tags("table", table.name(), "app", app)
        .register(meters);
    FunctionTimer.builder(
            "lethe.commit",
            table,
            one -> one.commits.sum(),
            one -> one.commitNanos.sum(),
            TimeUnit.NANOSECONDS)
        .tags("table", table.name(), "app", app)
        .register(meters);
  }

  private void count(String what, StreamedTable table, ToDoubleFunction<StreamedTable> count) {
    FunctionCounter.builder("lethe.records." + what, table, count)
        .tag("table", table.name())
        .register(meters);
  }

  // On a thread of its own, so that an outage of Kafka or the lake does not hold up a scrape.
  private void poll(String name, Runnable job) {
    if (server != null) {
      watch(List.of(new Supervisor(name, stop, job).start()));
    }
  }

  private boolean pause() {
    return stop.pause(LOOK_EVERY);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      switch (exchange.getRequestURI().getPath()) {
        case "/metrics" ->
            send(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", meters.scrape());
        case "/ready" -> readiness(exchange);
        // Always 200: a restart mends no stopped table, and would interrupt the others.
        case "/health" -> send(exchange, 200, "application/json", health());
        default -> send(exchange, 404, "text/plain", "Ask for /metrics, /health or /ready.\n");
      }
    }
  }

  // A late request is told, and is no reason to hold back the rollout that may mend it.
  private void readiness(HttpExchange exchange) throws IOException {
    List<String> problems =
        Stream.concat(
                jobs.stream()
                    .filter(Supervisor::isStuck)
                    .map(job -> job.name() + " has stopped: " + job.problem().orElse("")),
                stoppages.stream().flatMap(some -> some.get().stream()))
            .toList();
    boolean working = ready && problems.isEmpty();
    send(
        exchange,
        working ? 200 : 503,
        "application/json",
        Json.write(
            Json.object()
                .put("ready", working)
                .putPOJO("problems", problems)
                .putPOJO("warnings", warnings.get())));
  }

  private String health() {
    List<String> failing =
        jobs.stream().filter(Supervisor::isFailing).map(Supervisor::name).toList();
    return Json.write(
        Json.object()
            .put("status", failing.isEmpty() ? "up" : "degraded")
            .putPOJO("failing", failing));
  }

  private static void send(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    boolean head = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, head ? -1 : body.length);
    exchange.getResponseBody().write(body, 0, head ? 0 : body.length);
  }

  @Override
  public void close() {
    stop.stop();
    if (server != null) {
      server.stop(0);
    }
  }
}
