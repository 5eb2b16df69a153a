package dev.lethe.benchmark;

import dev.lethe.broker.Clients;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.subject.Deployment;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends rides to the raw topic, numbered from zero. */
final class RideFeed implements AutoCloseable {
  private final String topic;
  private final RideFormat format;

  private final Clients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private final int partitions;
  private final int schemaId;
  private long sent;

  RideFeed(Deployment deployment, int partitions, RideFormat format) {
    this.topic = deployment.rawTopic("rides");
    this.format = format;
    this.clients = new Clients(deployment.settings().kafka());
    this.producer = clients.producer(Map.of());
    this.partitions = partitions;
    this.schemaId = format.register(deployment.settings(), topic);
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      topics.ensureRaw(topic);
    }
  }

  long sent() {
    return sent;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  void send(int records) {
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    for (int i = 0; i < records; i++, sent++) {
      producer.send(
          new ProducerRecord<>(
              topic, (int) (sent % partitions), null, format.encode(schemaId, Rides.values(sent))),
          (done, failed) -> failure.compareAndSet(null, failed));
    }
    producer.flush();
    Rig.require(failure.get() == null, "a record was not sent");
  }

  @Override
  public void close() {
    producer.close();
  }
}
