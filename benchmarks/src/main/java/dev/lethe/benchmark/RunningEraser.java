package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.broker.Clients;
import dev.lethe.json.Json;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.subject.Deployment;
import dev.lethe.topic.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A {@code lethe eraser} with default settings, as a producer of requests meets it. */
final class RunningEraser implements AutoCloseable {
  private final Topics names;
  private final Process process;
  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<byte[], byte[]> evidence;
  private final RecordDecoder decoder;
  private int requests;

  RunningEraser(Rig rig, Deployment deployment) throws IOException {
    Clients clients = new Clients(deployment.settings().kafka());
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      topics.ensureRequests();
      topics.ensureEvidence();
    }
    this.names = Topics.of(deployment.settings());
    this.process =
        rig.start(deployment, "eraser", "eraser", System.getProperty("eraserOptions", ""));
    this.producer = clients.producer(Map.of(ProducerConfig.LINGER_MS_CONFIG, 1000));
    this.evidence = clients.consumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
    this.decoder = new RecordDecoder(new RestSchemaRegistry(deployment.settings().registry()));
    evidence.assign(List.of(new TopicPartition(names.evidence(), 0)));
  }

  /**
   * Sends a request for each rider, and answers the seconds until all are applied on the evidence
   * topic.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A lost request shows as missing evidence.
  double erase(List<Integer> riders, long expectedRows) {
    long began = System.nanoTime();
    for (int rider : riders) {
      Map<String, Object> request =
          Map.of(
              "request_id",
              "q" + requests++,
              "subject_type",
              "rider",
              "subject_ids",
              List.of(Rides.id(rider)),
              "dry_run",
              false,
              "confirm",
              "ERASE",
              "case_ref",
              "benchmark");
      producer.send(new ProducerRecord<>(names.requests(), Json.write(request).getBytes(UTF_8)));
    }
    producer.flush();
    long changed = 0;
    for (int applied = 0; applied < riders.size(); ) {
      Rig.require(
          process.isAlive() && System.nanoTime() - began < Duration.ofMinutes(15).toNanos(),
          "the eraser has stopped; see its log");
      for (ConsumerRecord<byte[], byte[]> record : evidence.poll(Duration.ofMillis(100))) {
        Map<String, @Nullable Object> event = decoder.decode(record.value());
        if (event.get("table") == null) {
          Rig.require("applied".equals(event.get("status")), "a request is " + event.get("status"));
          changed += (Long) requireNonNull(event.get("rows_changed"));
          applied++;
        }
      }
    }
    Rig.require(changed == expectedRows, "Lethe changed " + changed + " rows");
    return (System.nanoTime() - began) / 1e9;
  }

  double peakMegabytes() {
    return Rig.peakMegabytes(process);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
    producer.close();
    evidence.close();
  }
}
