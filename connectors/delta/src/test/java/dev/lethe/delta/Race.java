package dev.lethe.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Ten writers in two processes, each with an append that it has prepared on version 0. */
public final class Race {
  private static final int PROCESSES = 2;
  private static final int WRITERS = 5;

  private Race() {}

  private static Place table(Path settings) {
    return Settings.read(settings, System::getenv).lake().resolve("raced");
  }

  public static void assertTenCommits(Path settings) throws Exception {
    Place folder = table(settings);
    new LakeTable(folder)
        .create(new StructType().add("writer", StringType.STRING), List.of(), Map.of());
    List<Process> processes = new ArrayList<>();
    for (int i = 0; i < PROCESSES; i++) {
      processes.add(
          new ProcessBuilder(
                  ProcessHandle.current().info().command().orElseThrow(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Writers.class.getName(),
                  settings.toString())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start());
    }
    for (Process process : processes) {
      assertThat(process.inputReader().readLine()).isEqualTo("ready");
    }
    for (Process process : processes) {
      process.getOutputStream().close();
    }
    for (Process process : processes) {
      assertThat(process.waitFor()).isZero();
    }
    Snapshot last = new LakeTable(folder).require();
    assertThat(last.getVersion()).isEqualTo(PROCESSES * WRITERS);
    assertThat(TableScan.rows(last)).hasSize(PROCESSES * WRITERS).doesNotHaveDuplicates();
  }

  /** Prepares all its appends on version 0, and commits them when its input ends. */
  static final class Writers {
    public static void main(String[] args) throws Exception {
      Place folder = table(Path.of(args[0]));
      List<Callable<Void>> writers = new ArrayList<>();
      for (int i = 0; i < WRITERS; i++) {
        LakeTable table = new LakeTable(folder);
        List<Map<String, Object>> rows = List.of(Map.of("writer", UUID.randomUUID().toString()));
        Append first = new Append(table, table.require(), rows, List.of());
        writers.add(
            () -> {
              for (Append next = first;
                  ;
                  next = new Append(table, table.require(), rows, List.of())) {
                try {
                  next.commit(Map.of());
                  return null;
                } catch (CommitConflict lost) {
                  // Again, from the winner's version.
                }
              }
            });
      }
      System.out.println("ready");
      System.in.readAllBytes();
      ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
      try {
        for (Future<Void> writer : threads.invokeAll(writers)) {
          writer.get();
        }
      } finally {
        threads.shutdown();
      }
    }
  }
}
