package dev.lethe.stack;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.compress.archivers.examples.Expander;

/** What a released commit left on disk, with its own broker and registry running again. */
final class ReleasedInstallation {
  static final Path SOURCES = Setups.root().resolve("testing/e2e/src/test/released");

  private ReleasedInstallation() {}

  static List<String> commits() throws IOException {
    return Files.readAllLines(Setups.root().resolve("tools/releases.txt"));
  }

  /** The first release had none of the features in their installations. */
  static List<String> commitsWithFeatures() throws IOException {
    return commits().stream().skip(1).toList();
  }

  static JsonNode surface(String commit) throws IOException {
    return Json.read(
        Files.readString(SOURCES.resolve(commit + "/interface.json")),
        JsonNode.class,
        "The interface");
  }

  /** The shared broker will not do: the tables know their topics by Kafka's ids. */
  static AutoCloseable open(String commit, TestDeployment lake) throws IOException {
    return open(
        commit + "/installation.zip",
        lake,
        settings ->
            settings
                // The changelog's step for personal fields that land in clear.
                .replace("riders: rider-events", "riders: {topic: rider-events, clear: [name]}")
                .replace("mail: mail-events", "mail: {topic: mail-events, clear: [greeting]}"));
  }

  /** The same for any of a commit's installations, with a change to its settings. */
  static AutoCloseable open(String zip, TestDeployment lake, UnaryOperator<String> change)
      throws IOException {
    new Expander().expand(SOURCES.resolve(zip), lake.folder);
    Files.setPosixFilePermissions(
        lake.folder.resolve("keys"), PosixFilePermissions.fromString("rwx------"));
    String kafka = "127.0.0.1:" + Ports.next();
    URI url = URI.create("http://127.0.0.1:" + Ports.next());
    lake.configure(
        change
            .apply(Files.readString(lake.folder.resolve("lethe.yaml")))
            .replace("127.0.0.1:19492", kafka)
            .replace("http://127.0.0.1:19481", url.toString()));
    EmbeddedRegistry registry =
        new EmbeddedRegistry(url, lake.folder.resolve(".lethe/registry.json"));
    EmbeddedBroker broker =
        new EmbeddedBroker(
            kafka,
            lake.folder.resolve(".lethe/kafka"),
            // The groups have been idle since the installation was made.
            properties -> properties.put("offsets.retention.minutes", "30000000"));
    return () -> {
      try (registry;
          broker) {
        lake.close();
      }
    };
  }
}
