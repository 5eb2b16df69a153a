package dev.lethe.kafka;

import dev.lethe.broker.Clients;
import dev.lethe.subject.Deployment;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import dev.lethe.topic.SuppressionLog;
import dev.lethe.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** The suppressions in their topic. */
public final class SuppressionTopic implements SuppressionLog, AutoCloseable {
  private final String topic;
  private final Clients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private final SuppressionFeed feed;

  public SuppressionTopic(Deployment deployment, Clock clock) {
    this.topic = Topics.of(deployment.settings()).suppressions();
    this.clients = new Clients(deployment.settings().kafka());
    this.feed = new SuppressionFeed(deployment, clock);
    this.producer = clients.producer(Map.of());
  }

  @Override
  public long publish(List<Suppression> suppressions) {
    // Reading first refuses a wrong key, before it can write digests that no sink would match.
    feed.readToEnd();
    return send(clients, producer, topic, suppressions);
  }

  static long send(
      Clients clients,
      KafkaProducer<byte[], byte[]> producer,
      String topic,
      List<Suppression> suppressions) {
    List<Future<RecordMetadata>> sent =
        suppressions.stream()
            .map(one -> producer.send(new ProducerRecord<>(topic, 0, null, one.encode())))
            .toList();
    return sent.stream().mapToLong(answer -> clients.await(answer).offset() + 1).max().orElse(0);
  }

  @Override
  public SuppressionIndex index() {
    feed.readToEnd();
    return feed.index();
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(2));
    feed.close();
  }
}
