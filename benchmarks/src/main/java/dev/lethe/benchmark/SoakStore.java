package dev.lethe.benchmark;

import dev.lethe.fault.StopSignal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/** The PostgreSQL server for the soak's person keys, from the programs in LETHE_POSTGRES. */
final class SoakStore implements AutoCloseable {
  private static final int PORT = Integer.getInteger("firstPort", 24_000) + 2 * SoakBroker.COUNT;

  private final Path programs;
  private final Path home = Files.createTempDirectory("lethe-soak-postgres");

  SoakStore(Path programs) throws IOException {
    this.programs = programs;
    Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));
    run("initdb", "-D", "data", "-U", "postgres", "--auth=trust", "--no-sync");
    start();
  }

  static String settings() {
    return "person_keys: {store: 'jdbc:postgresql://127.0.0.1:"
        + PORT
        + "/postgres', user: postgres}\n";
  }

  private void start() {
    run(
        "pg_ctl",
        "-D",
        "data",
        "-l",
        "log",
        "-w",
        "-o",
        "-p " + PORT + " -c listen_addresses=127.0.0.1 -c unix_socket_directories=",
        "start");
  }

  /** Ends it with no shutdown, so that it has to recover from its log. */
  void crash(Duration down) {
    stop();
    new StopSignal().pause(down);
    start();
  }

  private void stop() {
    run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop");
  }

  // The server refuses to run as root.
  private void run(String program, String... args) {
    List<String> command =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of("runuser", "-u", "postgres", "--")
                : List.of());
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(args));
    Process process =
        Uncheck.get(
            () ->
                new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start());
    Rig.require(process.onExit().join().exitValue() == 0, program + " has failed");
  }

  @Override
  public void close() throws IOException {
    stop();
    FileUtils.deleteDirectory(home.toFile());
  }
}
