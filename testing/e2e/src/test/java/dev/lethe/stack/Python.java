package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** The Python that has Confluent's client and delta-rs, named by LETHE_PYTHON. */
final class Python {
  private static final String PATH = System.getenv("LETHE_PYTHON");

  private Python() {}

  static boolean isInstalled() {
    return PATH != null;
  }

  static String run(Path script, String... args) throws IOException, InterruptedException {
    assertThat(PATH).as("LETHE_PYTHON, see docs/testing.md").isNotNull();
    return Programs.run(
        Setups.root(),
        Stream.concat(Stream.of(PATH, script.toString()), Arrays.stream(args))
            .toArray(String[]::new));
  }
}
