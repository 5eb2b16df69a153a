package dev.lethe.stack;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import java.io.File;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JavaExamplesIT extends Scenario {
  /** Sending a request and reading its evidence must work without these. */
  private static final String HEAVY = "(spark|delta|hadoop|parquet|scala|lethe-(?!api|schemas)).*";

  private String run(String example, String... arguments) throws Exception {
    String jars =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(jar -> !new File(jar).getName().matches(HEAVY))
            .collect(joining(File.pathSeparator));
    return Programs.run(
        Setups.root(),
        Stream.concat(
                Stream.of(
                    Programs.java(),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    jars,
                    "examples/java/" + example + ".java",
                    Servers.KAFKA,
                    Servers.REGISTRY.toString()),
                Arrays.stream(arguments))
            .toArray(String[]::new));
  }

  @Test
  void requestIsPublishedAndItsEvidenceVerified() throws Exception {
    lake.configure(RIDER, RIDERS).eraser().awaitStarted(new StopSignal());
    writeOwnRiders("riders", "A Ann", "B Bob");
    String pem = lake.folder.resolve("lethe.pem").toString();
    lake.lethe("keys", "export-public", "--out", pem).exits(0);
    run("RequestErasure", lake.prefix + "erasure-requests", "java1", "rider", "A", "CASE");
    assertThat(run("VerifyEvidence", lake.prefix + "erasure-evidence", pem, "java1").lines())
        .containsExactly("riders applied 1", "(request) applied 1");
  }
}
