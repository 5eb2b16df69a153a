package dev.lethe.sink;

import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.subject.Deployment;
import java.time.Clock;

/** What the tables of one process share to reach Kafka, the registry and the ledger. */
public record Connections(
    Clock clock, SchemaRegistry registry, RowFilterFactory filters, TopicAdmin topics)
    implements AutoCloseable {
  public static Connections open(Deployment deployment, Clock clock) {
    return new Connections(
        clock,
        new RestSchemaRegistry(deployment.settings().registry()),
        RowFilterFactory.open(deployment, clock),
        new TopicAdmin(deployment.settings()));
  }

  @Override
  public void close() {
    filters.close();
    topics.close();
  }
}
