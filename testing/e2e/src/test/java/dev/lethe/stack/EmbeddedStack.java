package dev.lethe.stack;

import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import java.net.URI;
import java.nio.file.Path;

final class EmbeddedStack implements Stack {
  private final String kafka = "127.0.0.1:" + Ports.next();
  private final URI registry = URI.create("http://127.0.0.1:" + Ports.next());

  EmbeddedStack(Path home) {
    new EmbeddedRegistry(registry, home.resolve("registry.json"));
    new EmbeddedBroker(kafka, home.resolve("kafka"));
  }

  @Override
  public String kafka() {
    return kafka;
  }

  @Override
  public URI registry() {
    return registry;
  }
}
