package dev.lethe.benchmark;

import static java.util.stream.Collectors.joining;

import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.fault.StopSignal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One of the soak's three brokers, each in a process of its own and each a controller too. */
public final class SoakBroker {
  static final int COUNT = 3;

  /** Below the ports that the system hands out, so that a broker that is down keeps its own. */
  private static final int FIRST_PORT = Integer.getInteger("firstPort", 24_000);

  private SoakBroker() {}

  static String addresses() {
    return IntStream.range(0, COUNT).mapToObj(node -> address(node, 0)).collect(joining(","));
  }

  private static String address(int node, int listener) {
    return "127.0.0.1:" + (FIRST_PORT + 2 * node + listener);
  }

  static Process start(Rig rig, int node) throws IOException {
    return rig.start(
        new ProcessBuilder(
            ProcessHandle.current().info().command().orElseThrow(),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-DfirstPort=" + FIRST_PORT,
            "-cp",
            System.getProperty("java.class.path"),
            SoakBroker.class.getName(),
            String.valueOf(node),
            rig.home.resolve("kafka" + node).toString()),
        "broker" + node);
  }

  public static void main(String[] args) {
    int node = Integer.parseInt(args[0]);
    try (EmbeddedBroker broker =
        new EmbeddedBroker(
            address(node, 0),
            Path.of(args[1]),
            properties -> {
              properties.put("node.id", String.valueOf(node));
              properties.put(
                  "controller.quorum.voters",
                  IntStream.range(0, COUNT)
                      .mapToObj(other -> other + "@" + address(other, 1))
                      .collect(joining(",")));
              properties.put(
                  "listeners",
                  "PLAINTEXT://" + address(node, 0) + ",CONTROLLER://" + address(node, 1));
              Stream.of(
                      "default.replication.factor",
                      "offsets.topic.replication.factor",
                      "transaction.state.log.replication.factor")
                  .forEach(key -> properties.put(key, "3"));
              Stream.of("min.insync.replicas", "transaction.state.log.min.isr")
                  .forEach(key -> properties.put(key, "2"));
              // A broker that was killed cannot come back before its old session has ended.
              properties.put("broker.heartbeat.interval.ms", "500");
              properties.put("broker.session.timeout.ms", "4000");
              properties.put("initial.broker.registration.timeout.ms", "600000");
            })) {
      new StopSignal().pause(Duration.ofDays(365));
    }
  }
}
