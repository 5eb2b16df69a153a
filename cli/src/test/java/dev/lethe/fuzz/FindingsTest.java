package dev.lethe.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each parser's seeds, and each input on which Jazzer once found a fault. */
class FindingsTest {
  static Stream<Path> inputs() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/test/fuzz"))) {
      return files.filter(Files::isRegularFile).sorted().toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("inputs")
  void seedsAreAcceptedAndFindingsDoNoHarm(Path input) throws IOException {
    boolean accepted =
        Targets.run(input.getParent().getFileName().toString(), Files.readAllBytes(input));
    assertThat(accepted).isEqualTo(!input.getFileName().toString().startsWith("refused"));
  }
}
