package dev.lethe.stack;

import java.net.URI;
import java.nio.file.Path;
import org.testcontainers.DockerClientFactory;

/** The broker and the registry of the end-to-end tests. They run until the JVM ends. */
interface Stack {
  String kafka();

  URI registry();

  /** Containers where a Docker engine answers, unless {@code -Dlethe.stack=embedded} is given. */
  static Stack start(Path home) {
    boolean containers =
        !"embedded".equals(System.getProperty("lethe.stack"))
            && DockerClientFactory.instance().isDockerAvailable();
    System.out.println(
        "The end-to-end tests use "
            + (containers
                ? "Kafka and Confluent's registry in Testcontainers."
                : "the embedded broker and registry."));
    return containers ? new ContainerStack() : new EmbeddedStack(home);
  }
}
