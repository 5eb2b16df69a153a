package dev.lethe.stack;

import dev.lethe.fixture.Setups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.Uncheck;

/** Debezium in a Kafka Connect process, with the guide's files. It ends with its deployment. */
final class Connector {
  static final Path GUIDE = Setups.root().resolve("examples/postgres");

  private Connector() {}

  static Process toPostgres(TestDeployment lake, Postgres postgres, String more)
      throws IOException {
    return start(
        lake,
        Files.readString(GUIDE.resolve("connector.properties"))
                .replace("5432", "" + postgres.port())
                .replace("prefix=shop", "prefix=~shop")
            + more);
  }

  /** In the properties, {@code ~} stands for the deployment's prefix. */
  static Process start(TestDeployment lake, String properties) throws IOException {
    Files.writeString(
        lake.folder.resolve("worker.properties"),
        Files.readString(GUIDE.resolve("worker.properties"))
                .replace("127.0.0.1:9092", Servers.KAFKA)
                .replace("8083", "" + Ports.next())
            + "offset.flush.interval.ms=3600000");
    Files.writeString(
        lake.folder.resolve("connector.properties"), properties.replace("~", lake.prefix));
    Process connector =
        new ProcessBuilder(
                Programs.java(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                Files.readString(Setups.root().resolve("testing/debezium/target/classpath.txt")),
                "org.apache.kafka.connect.cli.ConnectStandalone",
                "worker.properties",
                "connector.properties")
            .directory(lake.folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(lake.folder.resolve("connector.log").toFile())
            .start();
    lake.onClose(() -> connector.destroyForcibly().onExit().join());
    return connector;
  }

  static String log(TestDeployment lake) {
    return Uncheck.get(() -> Files.readString(lake.folder.resolve("connector.log")));
  }
}
