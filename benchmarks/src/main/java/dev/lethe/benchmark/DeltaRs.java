package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.json.Json;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** A Python process with delta-rs, which stays warm between commands. */
final class DeltaRs implements AutoCloseable {
  static final String MISSING = "LETHE_PYTHON does not name a Python with deltalake and pyarrow";
  private static final @Nullable String PYTHON = System.getenv("LETHE_PYTHON");

  /** A count, and how long the command took inside that process. */
  record Answer(long result, double seconds) {}

  private final Process process;
  private final BufferedWriter commands;
  private final BufferedReader answers;

  DeltaRs(Rig rig) throws IOException {
    this.process =
        new ProcessBuilder(
                requireNonNull(PYTHON),
                Rig.ROOT.resolve("benchmarks/src/main/python/delta_rs.py").toString())
            .redirectError(
                ProcessBuilder.Redirect.appendTo(rig.home.resolve("delta-rs.log").toFile()))
            .start();
    this.commands = process.outputWriter(UTF_8);
    this.answers = process.inputReader(UTF_8);
  }

  static boolean isInstalled() {
    try {
      return PYTHON != null
          && new ProcessBuilder(PYTHON, "-c", "import deltalake, pyarrow")
                  .redirectError(ProcessBuilder.Redirect.DISCARD)
                  .start()
                  .onExit()
                  .join()
                  .exitValue()
              == 0;
    } catch (IOException missing) {
      return false;
    }
  }

  Answer run(String command, Map<String, ?> arguments) {
    return Uncheck.get(
        () -> {
          commands.write(Json.write(Json.tree(arguments).put("do", command)) + "\n");
          commands.flush();
          String answer = answers.readLine();
          Rig.require(answer != null, "delta-rs has stopped; see its log");
          return Json.read(requireNonNull(answer), Answer.class, "delta-rs's answer");
        });
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
