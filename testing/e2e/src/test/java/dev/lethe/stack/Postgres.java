package dev.lethe.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * A PostgreSQL server of the test's own, from the programs in the folder that LETHE_POSTGRES names.
 */
final class Postgres implements AutoCloseable {
  private static final String BIN = System.getenv("LETHE_POSTGRES");

  private final int port = Ports.next();
  private final Path home = Files.createTempDirectory("lethe-postgres");

  Postgres() throws IOException, InterruptedException {
    Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));
    run(
        "initdb",
        "-D",
        "data",
        "-U",
        "postgres",
        "--auth=trust",
        "--no-sync",
        "-E",
        "UTF8",
        "--locale=C");
    start();
  }

  void start() throws IOException, InterruptedException {
    run(
        "pg_ctl",
        "-D",
        "data",
        "-l",
        "log",
        "-w",
        "-o",
        "-p "
            + port
            + " -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c wal_level=logical -c"
            + " fsync=off",
        "start");
  }

  static boolean isInstalled() {
    return BIN != null;
  }

  void crash() throws IOException, InterruptedException {
    run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop");
  }

  int port() {
    return port;
  }

  /** The rows of the statements, with spaces between the values. */
  List<String> sql(String statements) throws IOException, InterruptedException {
    Path script = Files.writeString(home.resolve("script.sql"), statements);
    return run(
            "psql",
            "-h",
            "127.0.0.1",
            "-p",
            "" + port,
            "-U",
            "postgres",
            "-qAtX",
            "-F",
            " ",
            "-P",
            "null=null",
            "-v",
            "ON_ERROR_STOP=1",
            "-f",
            script.toString())
        .lines()
        .toList();
  }

  // The server refuses to run as root.
  private String run(String program, String... args) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of("runuser", "-u", "postgres", "--")
                : List.of());
    command.add(Path.of(BIN, program).toString());
    command.addAll(List.of(args));
    return Programs.run(home, command.toArray(String[]::new));
  }

  @Override
  public void close() throws IOException, InterruptedException {
    crash();
    FileUtils.deleteDirectory(home.toFile());
  }
}
