package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.json.Json;
import dev.lethe.settings.Settings;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Sends records and erasure requests at a steady rate, and remembers what it sent. */
final class SoakLoad {
  /** How many riders are active at a time. New ones keep coming, so keys are made all along. */
  private static final int ACTIVE = 1000;

  static final int RIDERS = 30_000;
  private static final int TICKS_PER_ERASURE = 30;

  /** Faults can keep a partition away for minutes, and an expired record would spoil the count. */
  private static final Map<String, Object> NEVER_GIVE_UP =
      Map.of(
          ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE,
          ProducerConfig.MAX_BLOCK_MS_CONFIG, Integer.MAX_VALUE);

  /** The rider of each event, by the event's number. */
  final List<Integer> events = new ArrayList<>();

  /** The number of each rider's last profile; absent after a tombstone. */
  final Map<Integer, Long> profiles = new HashMap<>();

  final Map<String, Integer> requests = new LinkedHashMap<>();
  private final List<Future<RecordMetadata>> answers = new ArrayList<>();

  void run(Settings settings, Random random, StopSignal stop) {
    Clients clients = new Clients(settings.kafka());
    try (KafkaProducer<byte[], byte[]> producer = clients.producer(NEVER_GIVE_UP)) {
      for (long tick = 1; stop.pause(Duration.ofMillis(100)); tick++) {
        for (int i = 0; i < 20; i++) {
          int rider = rider(random, tick);
          send(
              producer,
              "events",
              null,
              Map.of("n", events.size(), "rider_id", "r" + rider, "name", "name" + rider));
          events.add(rider);
        }
        int rider = rider(random, tick);
        boolean tombstone = random.nextInt(10) == 0;
        send(
            producer,
            "profiles",
            "r" + rider,
            tombstone ? null : Map.of("n", tick, "rider_id", "r" + rider, "name", "name" + rider));
        profiles.put(rider, tick);
        profiles.remove(tombstone ? rider : -1);
        if (tick % TICKS_PER_ERASURE == 0) {
          erase(producer, settings, events.get(events.size() - 1));
        }
      }
      answers.forEach(clients::await);
    }
  }

  private static int rider(Random random, long tick) {
    return (int) ((tick / 2 + random.nextInt(ACTIVE)) % RIDERS);
  }

  // The rider of the newest event, so that the erasure races with a record in flight.
  private void erase(KafkaProducer<byte[], byte[]> producer, Settings settings, int rider) {
    String id = "q" + requests.size();
    requests.put(id, rider);
    send(
        producer,
        Topics.of(settings).requests(),
        id,
        Map.of(
            "request_id",
            id,
            "subject_type",
            "rider",
            "subject_ids",
            List.of("r" + rider),
            "dry_run",
            false,
            "confirm",
            "ERASE",
            "case_ref",
            "soak"));
  }

  private void send(
      KafkaProducer<byte[], byte[]> producer,
      String topic,
      @Nullable String key,
      @Nullable Object value) {
    answers.add(
        producer.send(
            new ProducerRecord<>(
                topic,
                key == null ? null : key.getBytes(UTF_8),
                value == null ? null : Json.write(value).getBytes(UTF_8))));
  }
}
