package dev.lethe.stream;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.Groups;
import dev.lethe.settings.Settings;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * Shows that a process with a shared application is alive, by keeping a member in a group of its
 * own. The application's group is empty during each of its restarts.
 */
final class SharedPresence {
  private SharedPresence() {}

  static void keep(Settings settings, StopSignal stop) {
    Map<String, Object> group =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            group(settings),
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "latest");
    try (KafkaConsumer<byte[], byte[]> member = new Clients(settings.kafka()).consumer(group)) {
      // A member needs some topic, and every stream may read this one.
      member.subscribe(List.of(Topics.of(settings).suppressions()));
      while (!stop.isStopped()) {
        member.pause(member.assignment());
        member.poll(Duration.ofMillis(200));
      }
    }
  }

  static boolean isSeen(Settings settings) {
    try (Groups groups = new Groups(settings)) {
      return !groups.running(group(settings)).isEmpty();
    }
  }

  private static String group(Settings settings) {
    return Topics.of(settings).client("mask-alive+shared");
  }
}
