package dev.lethe.desk;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.reload.Reloadable;
import dev.lethe.reload.Reloader;
import dev.lethe.settings.DeskSettings;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.config.SizeUnit;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running desk: its server, and the jobs that follow the ledger and Kafka. */
public final class Desk implements Reloadable, AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(Desk.class);

  /** An error of the API, as RFC 9457 has it. */
  private record Details(String type, String title, int status, String detail) {}

  private final StopSignal stop = new StopSignal();
  private final List<Supervisor> jobs = new ArrayList<>();
  private final DeskSettings settings;
  private final Gate gate;
  private final Pages pages;
  private final List<Route> routes;
  private final Javalin server;

  /** Returns once it answers. Each call goes by the files' current deployment. */
  public Desk(Reloader files, Tools tools) {
    Settings all = files.current().settings();
    this.settings = all.desk();
    Tokens tokens = new Tokens(all);
    Sessions sessions = new Sessions(tokens, url().getScheme().equals("https"));
    Requests requests = new Requests(() -> files.current().settings());
    DeskService service = new DeskService(files::current, requests, tools);
    Health health = new Health(files);
    check(files.current());
    requests.follow();
    List<Webhook> webhooks =
        settings.webhooks().stream().map(given -> new Webhook(all, given)).toList();
    this.gate = new Gate(tokens, sessions);
    this.pages = new Pages(health);
    this.routes =
        Stream.of(
                new Api(service, health).routes(),
                pages.routes(),
                new SignInPage(pages, sessions, tokens, settings.oidc().map(Provider::new), url())
                    .routes(),
                new QueuePage(pages, service).routes(),
                new NewRequestPage(pages, service).routes(),
                new RequestPage(pages, service).routes(),
                new HoldsPage(pages, service).routes(),
                new MapPage(pages, service).routes(),
                new RetentionPage(pages, service, health, webhooks).routes(),
                new AuditPage(pages, service).routes())
            .flatMap(List::stream)
            .toList();
    try {
      this.server = Javalin.create(this::configure).start();
    } catch (JavalinException failure) {
      String address = settings.host() + ":" + settings.portOrDefault();
      throw new Refusal(
          "The desk cannot listen on " + address + ". Check desk.host and desk.port", failure);
    }
    jobs.add(new Supervisor("desk's view of Kafka", stop, () -> health.follow(stop)));
    jobs.add(new Supervisor("desk's view of the ledger", stop, () -> service.follow(stop)));
    jobs.add(
        new Supervisor(
            "desk's view of the eraser", stop, () -> health.followEraser(service, stop)));
    for (Webhook webhook : webhooks) {
      String name = "webhook " + (webhooks.indexOf(webhook) + 1);
      jobs.add(new Supervisor(name, stop, () -> webhook.follow(stop)));
    }
    jobs.forEach(Supervisor::start);
    if (settings.oidc().isEmpty() && tokens.describe().isEmpty()) {
      LOG.warn(
          "Nobody can sign in to the desk yet. Run 'lethe desk token NAME --role approver', or set"
              + " desk.oidc.");
    }
    if (!isOnLoopback() && !url().getScheme().equals("https")) {
      LOG.warn(
          "The desk listens beyond loopback, and has no TLS of its own. Put a proxy before it, and"
              + " give its https address as desk.url.");
    }
  }

  @Override
  public void check(Deployment next) {
    next.keys().signer();
  }

  @Override
  public void takeUp(Deployment next) {
    // Nothing here outlasts a call.
  }

  private boolean isOnLoopback() {
    return settings.host().matches("localhost|127(\\.\\d+){3}|::1");
  }

  public URI url() {
    return settings.address();
  }

  public List<Route> routes() {
    return routes;
  }

  private void configure(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.jetty.host = settings.host();
    config.jetty.port = settings.portOrDefault();
    config.http.maxRequestSize = Gate.BODY_BYTES;
    config.jetty.multipartConfig.maxTotalRequestSize(Gate.BODY_BYTES, SizeUnit.BYTES);
    // An upload holds ids, so Jetty must not leave it in a file.
    config.jetty.multipartConfig.maxInMemoryFileSize(Gate.BODY_BYTES, SizeUnit.BYTES);
    for (Route route : routes) {
      config.routes.addHttpHandler(
          HandlerType.findOrDefault(route.method()), route.path(), http -> serve(route, http));
    }
    config.routes.exception(
        HttpResponseException.class,
        (failure, http) -> refuse(gate.identify(http), Problem.of(failure)));
    config.routes.exception(
        Exception.class,
        (failure, http) -> refuse(new Call(http, null, null, ""), Problem.of(failure)));
  }

  private void serve(Route route, Context http) {
    Call call = gate.identify(http);
    try {
      gate.admit(call, route);
      route.action().answer(call);
    } catch (IOException | RuntimeException failure) {
      refuse(call, Problem.of(failure));
    }
  }

  private void refuse(Call call, Problem problem) {
    Context http = call.http();
    http.res().setHeader("Content-Disposition", null);
    if (problem.status() == 429 || problem.status() == 503) {
      http.header("Retry-After", "60");
    }
    if (Gate.isApi(http)) {
      if (problem.status() == 401) {
        http.header("WWW-Authenticate", "Bearer");
      }
      String title = HttpStatus.forStatus(problem.status()).getMessage();
      call.json(
          problem.status(),
          new Details("about:blank", title, problem.status(), Faults.describe(problem)));
      http.contentType("application/problem+json");
    } else if (problem.status() == 401) {
      call.redirect("/sign-in");
    } else {
      pages.error(call, problem);
    }
  }

  @Override
  public void close() {
    stop.stop();
    server.stop();
    jobs.forEach(Supervisor::join);
  }
}
