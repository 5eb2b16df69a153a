package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Lethe;
import dev.lethe.fixture.Setups;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** Runs other programs. */
public final class Programs {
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

  /** The real command line, in a process of its own. */
  public static String[] lethe(String heap, String... args) {
    Stream<String> java =
        Stream.of(
            ProcessHandle.current().info().command().orElseThrow(),
            "@" + Setups.root().resolve("config/jvm.args"),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx" + heap,
            "-cp",
            System.getProperty("java.class.path"),
            Lethe.class.getName());
    return Stream.concat(java, Arrays.stream(args)).toArray(String[]::new);
  }
}
