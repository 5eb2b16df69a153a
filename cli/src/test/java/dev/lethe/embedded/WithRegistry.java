package dev.lethe.embedded;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.text.JsonService;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty embedded registry. */
abstract class WithRegistry {
  @TempDir Path folder;
  final URI url = URI.create("http://127.0.0.1:" + Loopback.freePort());
  private EmbeddedRegistry server;

  @BeforeEach
  void startRegistry() {
    server = new EmbeddedRegistry(url, folder.resolve("registry.json"));
  }

  @AfterEach
  void stopRegistry() {
    server.close();
  }

  SchemaRegistry client() {
    return new RestSchemaRegistry(RegistryAccess.open(url));
  }

  /** Registers a schema, and answers what the registry said. */
  JsonNode post(String subject, Map<String, Object> body) {
    return new JsonService(Optional.empty(), Map.of(), "No registry")
        .post(url + "/subjects/" + JsonService.encoded(subject) + "/versions", body)
        .body();
  }
}
