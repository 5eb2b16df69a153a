package dev.lethe.stream;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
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
    Topics names = Topics.of(settings);
    Map<String, Object> group =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            group(names),
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "latest");
    try (KafkaConsumer<byte[], byte[]> member = new Clients(settings.kafka()).consumer(group)) {
      // A member needs some topic, and every stream may read this one.
      member.subscribe(List.of(names.suppressions()));
      while (!stop.isStopped()) {
        member.pause(member.assignment());
        member.poll(Duration.ofMillis(200));
      }
    }
  }

  static boolean isSeen(TopicAdmin topics) {
    return !topics.groups().running(group(topics.names())).isEmpty();
  }

  private static String group(Topics names) {
    return names.client("mask-alive+shared");
  }
}
