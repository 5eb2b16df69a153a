package dev.lethe.benchmark;

import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.embedded.Loopback;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.subject.Deployment;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** A broker and a registry in this process, and a folder for the deployments that use them. */
final class Rig implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("lethe.root", "."));

  final Path home;
  private final String kafka;
  private final URI registryUrl = URI.create("http://127.0.0.1:" + Loopback.freePort());
  private final @Nullable EmbeddedBroker broker;
  private EmbeddedRegistry registry;
  private final List<Process> started = new CopyOnWriteArrayList<>();

  Rig(String name) throws IOException {
    this(name, null);
  }

  /** With {@code brokers}, their addresses, the caller starts those. */
  Rig(String name, @Nullable String brokers) throws IOException {
    this.kafka = brokers == null ? "127.0.0.1:" + Loopback.freePort() : brokers;
    this.home = ROOT.resolve("benchmarks/target").resolve(name);
    FileUtils.deleteDirectory(home.toFile());
    Files.createDirectories(home);
    this.broker = brokers == null ? new EmbeddedBroker(kafka, home.resolve("kafka")) : null;
    this.registry = new EmbeddedRegistry(registryUrl, home.resolve("registry.json"));
    Runtime.getRuntime().addShutdownHook(new Thread(this::killAll));
  }

  Deployment deploy(String name, String settings, List<String> contracts) throws IOException {
    Path file = home.resolve(name).resolve("lethe.yaml");
    for (int i = 0; i < contracts.size(); i++) {
      DurableFiles.replace(file.resolveSibling("contracts/" + i + ".yaml"), contracts.get(i));
    }
    DurableFiles.replace(
        file,
        "keys: ../keys\nkafka: {bootstrap.servers: '"
            + kafka
            + "'}\nschema_registry: {url: '"
            + registryUrl
            + "'}\n"
            + settings);
    Deployment deployment = Deployment.load(file);
    deployment.keys().createMissing();
    return deployment;
  }

  static String contract(String table, String... fields) {
    return "version: 1.0.0\ninfo: {title: t, table_name: "
        + table
        + "}\nmodel: {fields: [{name: "
        + String.join("}, {name: ", fields)
        + "}]}\n";
  }

  /**
   * Starts an app through the launcher. Its output goes to {@code <log>.log}. In the options,
   * {@code %n} names the deployment.
   */
  Process start(
      Deployment deployment, String app, String log, String javaOptions, String... arguments)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            ROOT.resolve("lethe").toString(), app, "-c", deployment.settings().file().toString());
    builder.command().addAll(List.of(arguments));
    builder
        .environment()
        .put("LETHE_JAVA_OPTS", javaOptions.replace("%n", deployment.settings().topics().prefix()));
    return start(builder, log);
  }

  Process start(ProcessBuilder builder, String log) throws IOException {
    Process process =
        builder
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(home.resolve(log + ".log").toFile()))
            .start();
    started.add(process);
    return process;
  }

  /** The most memory that a running process has had resident, in MB; zero once it has ended. */
  static double peakMegabytes(Process process) {
    try (Stream<String> lines =
        Files.lines(Path.of("/proc", String.valueOf(process.pid()), "status"))) {
      return lines
          .filter(line -> line.startsWith("VmHWM"))
          .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
          .sum();
    } catch (IOException | UncheckedIOException ended) {
      return 0;
    }
  }

  static long threads(Process process) throws IOException {
    try (Stream<Path> threads =
        Files.list(Path.of("/proc", String.valueOf(process.pid()), "task"))) {
      return threads.count();
    }
  }

  static void require(boolean right, String what) {
    if (!right) {
      throw new Refusal("Wrong result: " + what);
    }
  }

  /** Takes the registry away for a while. */
  void outage(Duration length) {
    registry.close();
    new StopSignal().pause(length);
    registry = new EmbeddedRegistry(registryUrl, home.resolve("registry.json"));
  }

  void killAll() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @Override
  public void close() {
    killAll();
    registry.close();
    Optional.ofNullable(broker).ifPresent(EmbeddedBroker::close);
  }
}
