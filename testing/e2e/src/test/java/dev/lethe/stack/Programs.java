package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Lethe;
import dev.lethe.fixture.Setups;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs other programs. */
public final class Programs {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Programs() {}

  /** Answers the standard output of a program that must succeed. */
  public static String run(Path folder, String... command)
      throws IOException, InterruptedException {
    File errors = File.createTempFile("lethe", ".err");
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(errors).start();
    try {
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor())
          .as("%s%n%s", output, Files.readString(errors.toPath()))
          .isZero();
      return output;
    } finally {
      process.destroy();
      Files.delete(errors.toPath());
    }
  }

  public static String java() {
    return ProcessHandle.current().info().command().orElseThrow();
  }

  /**
   * Starts an app in a folder, and waits until it is ready. Its log goes to the file {@code log}.
   */
  public static Process start(Path folder, String... args) throws IOException {
    return start(folder, "1g", List.of(args));
  }

  public static Process start(Path folder, String heap, List<String> args) throws IOException {
    Process app =
        new ProcessBuilder(lethe(heap, args.toArray(String[]::new)))
            .directory(folder.toFile())
            .redirectError(folder.resolve("log").toFile())
            .start();
    assertThat(app.inputReader().readLine())
        .as(Files.readString(folder.resolve("log")))
        .isEqualTo("ready");
    return app;
  }

  /** Starts a server in a folder, and waits until it is up. It writes to the file {@code log}. */
  static Process startServer(ProcessBuilder command, Path folder, BooleanSupplier isUp, String name)
      throws IOException {
    Path log = folder.resolve("log");
    Process server =
        command
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      TestDeployment.eventually(
          () -> isUp.getAsBoolean() || !server.isAlive(), () -> name + " does not start");
      assertThat(server.isAlive()).as(Files.readString(log)).isTrue();
      return server;
    } catch (AssertionError failure) {
      server.destroyForcibly().onExit().join();
      throw failure;
    }
  }

  public static HttpResponse<String> get(String url) {
    return send(HttpRequest.newBuilder(URI.create(url)).build());
  }

  public static HttpResponse<String> send(HttpRequest request) {
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  /** The real command line, in a process of its own. */
  public static String[] lethe(String heap, String... args) {
    Stream<String> java =
        Stream.of(
            java(),
            "@" + Setups.root().resolve("deploy/jvm.args"),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx" + heap,
            "-cp",
            System.getProperty("java.class.path"),
            Lethe.class.getName());
    return Stream.concat(java, Arrays.stream(args)).toArray(String[]::new);
  }
}
