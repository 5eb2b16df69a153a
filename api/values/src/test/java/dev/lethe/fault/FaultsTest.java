package dev.lethe.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import org.junit.jupiter.api.Test;

class FaultsTest {
  @Test
  void everyFailureIsASentenceWithAWayOutAndNoneOfItsOwnText() {
    assertThat(Faults.describe(new UncheckedIOException(new NoSuchFileException("ann@x.org"))))
        .startsWith("A file is missing. Check")
        .doesNotContain("ann@");
    assertThat(Faults.describe(new IllegalArgumentException("ann@x.org")))
        .contains("report it with this line", "IllegalArgumentException at FaultsTest")
        .doesNotContain("ann@");
  }
}
