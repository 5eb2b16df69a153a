package dev.lethe.stack;

import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.net.URI;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.kafka.KafkaContainer;

/** The images of docker-compose.yml. This class has never been run: see docs/testing.md. */
final class ContainerStack implements Stack {
  private static final int KAFKA_PORT = 9092;
  private static final int REGISTRY_PORT = 8081;

  private final Network network = Network.newNetwork();
  private final KafkaContainer kafka =
      new KafkaContainer("apache/kafka:4.1.0")
          .withNetwork(network)
          .withListener("kafka:19092")
          .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
          .withEnv("KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS", "5000")
          .withCreateContainerCmdModifier(command -> onLoopback(command, KAFKA_PORT));
  private final GenericContainer<?> registry =
      new GenericContainer<>("confluentinc/cp-schema-registry:7.9.0")
          .withNetwork(network)
          .withExposedPorts(REGISTRY_PORT)
          .withEnv("SCHEMA_REGISTRY_HOST_NAME", "schema-registry")
          .withEnv("SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS", "kafka:19092")
          .withCreateContainerCmdModifier(command -> onLoopback(command, REGISTRY_PORT))
          .waitingFor(Wait.forHttp("/subjects"));

  ContainerStack() {
    kafka.start();
    registry.start();
  }

  private static void onLoopback(CreateContainerCmd command, int port) {
    command
        .getHostConfig()
        .withPortBindings(
            new PortBinding(Ports.Binding.bindIp("127.0.0.1"), ExposedPort.tcp(port)));
  }

  @Override
  public String kafka() {
    return kafka.getBootstrapServers();
  }

  @Override
  public URI registry() {
    return URI.create("http://" + registry.getHost() + ":" + registry.getMappedPort(REGISTRY_PORT));
  }
}
