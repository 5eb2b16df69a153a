package dev.lethe.stack;

import dev.lethe.fixture.Setups;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A standalone master and two workers in processes of their own, with Spark's jars and none of
 * ours.
 */
final class SparkCluster implements AutoCloseable {
  private final int port = Ports.next();
  private final Path home;
  private final List<Process> processes = new ArrayList<>();

  SparkCluster(Path home) throws IOException {
    this.home = home;
    Files.createDirectories(home.resolve("jars"));
    for (String jar : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (jar.endsWith(".jar")
          && !jar.matches(
              ".*(/lethe-[^/]*|/io/delta/.*|/hadoop-aws/.*|/software/amazon/.*|/tink/.*|/datafaker/.*|/commons-validator/.*|/libphonenumber/.*|/snakeyaml-engine/.*)")) {
        Files.createSymbolicLink(
            home.resolve("jars/" + Math.abs(jar.hashCode()) + "-" + Path.of(jar).getFileName()),
            Path.of(jar));
      }
    }
    start("master.Master", "--port", String.valueOf(port));
    for (String worker : List.of("first", "second")) {
      start(
          "worker.Worker",
          "--cores",
          "1",
          "--memory",
          "2g",
          "--work-dir",
          work().resolve(worker).toString(),
          url());
    }
  }

  private void start(String main, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Programs.java(),
                "@" + Setups.root().resolve("deploy/jvm.args"),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dspark.master.rest.enabled=false",
                "-cp",
                home.resolve("jars/*").toString(),
                "org.apache.spark.deploy." + main,
                "--host",
                "127.0.0.1",
                "--webui-port",
                String.valueOf(Ports.next())));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(home.resolve(main + processes.size() + ".log").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_LOCAL_DIRS",
                home.resolve("local").toString()));
    processes.add(builder.start());
  }

  String url() {
    return "spark://127.0.0.1:" + port;
  }

  Path work() {
    return home.resolve("work");
  }

  @Override
  public void close() {
    processes.stream()
        .flatMap(process -> Stream.concat(process.descendants(), Stream.of(process.toHandle())))
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
    processes.forEach(process -> process.onExit().join());
  }
}
