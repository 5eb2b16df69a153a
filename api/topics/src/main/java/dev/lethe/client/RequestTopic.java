package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.broker.Clients;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends erasure requests. It needs only Kafka. */
public final class RequestTopic {
  private final Clients clients;
  private final String topic;

  /** Takes Kafka's own client properties, such as {@code bootstrap.servers}. */
  public RequestTopic(Map<String, String> kafka, String topic) {
    this.clients = new Clients(kafka);
    this.topic = topic;
  }

  /** Returns once Kafka has stored the request. Answers its id or, for a long list, each part's. */
  public List<String> submit(Request request) {
    Map<String, String> records = request.records();
    try (KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of())) {
      records.forEach(
          (id, json) ->
              clients.await(
                  producer.send(
                      new ProducerRecord<>(topic, id.getBytes(UTF_8), json.getBytes(UTF_8)))));
    }
    return List.copyOf(records.keySet());
  }
}
