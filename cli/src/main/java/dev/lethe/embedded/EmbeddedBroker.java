package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A single-node Kafka broker in KRaft mode, whose data stays in a folder. */
public final class EmbeddedBroker implements AutoCloseable {
  private static final String CLUSTER_ID = "bGV0aGUtZW1iZWRkZWQtMQ";

  private final KafkaRaftServer server;

  /** Returns once the broker serves. {@code address} is host:port. */
  public EmbeddedBroker(String address, Path folder) {
    this(address, folder, properties -> {});
  }

  /** The same, with a say in the broker's properties. */
  public EmbeddedBroker(String address, Path folder, Consumer<Properties> adjust) {
    Matcher parts = Pattern.compile("(?:PLAINTEXT://)?([^,]+):(\\d{1,5})").matcher(address.strip());
    boolean one = parts.matches();
    Loopback.require(
        one ? parts.group(1) : null,
        one ? Integer.parseInt(parts.group(2)) : 0,
        "kafka.bootstrap.servers");
    if (folder.toString().contains(",")) {
      throw new Refusal(
          "Kafka cannot keep its data under a path with a comma. Set 'state' to another folder.");
    }
    try {
      Properties properties = properties(parts.group(1) + ":" + parts.group(2), folder);
      adjust.accept(properties);
      format(folder, Integer.parseInt(properties.getProperty("node.id")));
      this.server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
      server.startup();
    } catch (Exception failure) {
      throw new Refusal(
          "The embedded broker cannot start in "
              + folder
              + ". Check that no other 'lethe dev' uses it",
          failure);
    }
  }

  private static void format(Path folder, int node) throws Exception {
    Files.createDirectories(folder, DurableFiles.permissions("rwx------"));
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(node)
        .setClusterId(CLUSTER_ID)
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .setIgnoreFormatted(true)
        .run();
  }

  private static Properties properties(String address, Path folder) {
    String controller = "127.0.0.1:" + Loopback.freePort();
    Properties properties = new Properties();
    properties.put("process.roles", "broker,controller");
    properties.put("node.id", "1");
    properties.put("controller.quorum.voters", "1@" + controller);
    properties.put("controller.listener.names", "CONTROLLER");
    properties.put("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
    properties.put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT");
    properties.put("log.dirs", folder.toString());
    properties.put("auto.create.topics.enable", "false");
    properties.put("group.initial.rebalance.delay.ms", "0");
    properties.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
    properties.put("log.retention.check.interval.ms", "5000");
    properties.put("log.initial.task.delay.ms", "1000");
    properties.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "2000");
    Stream.of(
            "offsets.topic.num.partitions",
            "offsets.topic.replication.factor",
            "transaction.state.log.num.partitions",
            "transaction.state.log.replication.factor",
            "transaction.state.log.min.isr")
        .forEach(key -> properties.put(key, "1"));
    return properties;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
