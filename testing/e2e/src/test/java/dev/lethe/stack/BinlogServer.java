package dev.lethe.stack;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/** A MariaDB or MySQL server of the test's own. MariaDB's client speaks to both. */
final class BinlogServer implements AutoCloseable {
  enum Kind {
    MARIADB("io.debezium.connector.mariadb.MariaDbConnector", "--innodb-log-file-size=8M"),
    MYSQL(
        "io.debezium.connector.mysql.MySqlConnector",
        "--mysqlx=OFF",
        "--binlog-transaction-compression=ON");

    final String connector;
    private final List<String> options;

    Kind(String connector, String... options) {
      this.connector = connector;
      this.options = List.of(options);
    }

    /** Skips the test if there is none. */
    String program() {
      String variable = "LETHE_" + name();
      assumeTrue(
          System.getenv(variable) != null,
          variable + " does not name the server's program; see docs/testing.md");
      return System.getenv(variable);
    }
  }

  final int port = Ports.next();
  private final Path home;
  private final Process server;

  BinlogServer(Kind kind) throws IOException, InterruptedException {
    String program = kind.program();
    home = Files.createTempDirectory("lethe-binlog");
    String data = "--datadir=" + home.resolve("data");
    String user = "--user=" + System.getProperty("user.name");
    if (kind == Kind.MARIADB) {
      Programs.run(
          home,
          "mariadb-install-db",
          "--no-defaults",
          data,
          user,
          "--skip-test-db",
          "--auth-root-authentication-method=normal");
    } else {
      Programs.run(home, program, "--no-defaults", data, user, "--initialize-insecure");
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                program,
                "--no-defaults",
                data,
                user,
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + home.resolve("socket"),
                "--server-id=1",
                "--log-bin=binlog",
                "--binlog-format=ROW",
                "--sync-binlog=0",
                "--innodb-flush-log-at-trx-commit=0"));
    command.addAll(kind.options);
    server =
        Programs.startServer(
            new ProcessBuilder(command),
            home,
            () ->
                Uncheck.get(() -> Files.readString(home.resolve("log"))).contains("ready for conn"),
            kind.name());
  }

  /** The rows of the statements, with spaces between the values. */
  List<String> sql(String statements) throws IOException, InterruptedException {
    return Programs.run(
            home,
            "mariadb",
            "--no-defaults",
            "--socket=" + home.resolve("socket"),
            "-uroot",
            "-NBe",
            statements)
        .replace('\t', ' ')
        .lines()
        .toList();
  }

  @Override
  public void close() throws IOException {
    server.destroyForcibly().onExit().join();
    FileUtils.deleteDirectory(home.toFile());
  }
}
