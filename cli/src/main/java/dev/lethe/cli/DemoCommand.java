package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.embedded.DevStack;
import dev.lethe.embedded.Loopback;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.monitor.Monitor;
import dev.lethe.reload.Reloader;
import dev.lethe.subject.Deployment;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Run the whole story on the embedded stack, with generated people.")
final class DemoCommand extends Subcommand {
  private static final String MARK = ".lethe-demo";

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      defaultValue = "lethe-demo",
      description =
          "Where to leave the settings and the lake (default: ./lethe-demo). An earlier demo there"
              + " is replaced.")
  private Path folder;

  @Option(
      names = "--desk",
      description = "Then keep running, with a privacy desk that has requests in several states.")
  private boolean desk;

  @Override
  public Integer call() throws IOException {
    if (namedSettingsFile().isPresent()) {
      throw new Refusal(
          "The demo writes settings of its own. Leave out -c, and choose their folder with --dir.");
    }
    long began = System.nanoTime();
    prepareFolder();
    Path settingsFile = folder.resolve("lethe.yaml");
    Deployment deployment = Deployment.load(settingsFile);
    deployment.keys().createMissing();
    say("Starting a Kafka broker, a schema registry and Lethe's apps, on loopback.");
    DevStack stack =
        new DevStack(
            Reloader.open(settingsFile, Clock.systemUTC()),
            new StopSignal(),
            new Monitor(deployment, Optional.empty()));
    try (stack) {
      new DemoStory(deployment, folder, out()).tell();
    }
    long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
    say("The demo took %s s. To go on with this lake: lethe dev -c %s", seconds, settingsFile);
    if (desk) {
      new DemoDesk(settingsFile, out()).serve();
    }
    return Lethe.FINE;
  }

  private void prepareFolder() throws IOException {
    if (Files.exists(folder.resolve(MARK))) {
      requireUnused();
      for (String own :
          List.of("contracts", "keys", "lake", ".lethe", "lethe.yaml", "report.html")) {
        if (Files.exists(folder.resolve(own), LinkOption.NOFOLLOW_LINKS)) {
          PathUtils.delete(folder.resolve(own));
        }
      }
    } else if (Files.exists(folder)
        && !(Files.isDirectory(folder) && PathUtils.isEmptyDirectory(folder))) {
      throw new Refusal(
          folder + " is not empty, and is not an earlier demo. Name another folder with --dir.");
    }
    DurableFiles.create(
        folder.resolve(MARK), "'lethe demo' replaces its own files in this folder.\n");
    copyContracts(folder.resolve("contracts"));
    DurableFiles.create(
        folder.resolve("lethe.yaml"),
        IOUtils.resourceToString("/dev/lethe/cli/demo.yaml", UTF_8)
            .replace(":9092", ":" + Loopback.freePort())
            .replace(":8081", ":" + Loopback.freePort()));
  }

  private static void copyContracts(Path target) throws IOException {
    URI uri = URI.create(IOUtils.resourceToURL("/dev/lethe/demo/contracts").toString());
    // A path inside a jar exists only while the jar is open.
    try (FileSystem jar =
        uri.getScheme().equals("jar") ? FileSystems.newFileSystem(uri, Map.of()) : null) {
      PathUtils.copyDirectory(Path.of(uri), target);
    }
  }

  private void requireUnused() throws IOException {
    Path lock = folder.resolve(".lethe/kafka/.lock");
    if (Files.exists(lock)) {
      try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE)) {
        if (channel.tryLock() == null) {
          throw new Refusal(
              "A 'lethe dev' or another demo is running in "
                  + folder
                  + ". Stop it, or name another folder with --dir.");
        }
      }
    }
  }
}
