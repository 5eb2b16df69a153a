package dev.lethe.kafka;

import dev.lethe.fault.Faults;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;

/**
 * Finds topic settings that a broker accepts. Hosted ones cap a record's size and a segment's age.
 */
final class TopicPolicy {
  private static final List<Integer> LOWER_SIZES = List.of(20 << 20, 8 << 20, 2 << 20);

  private TopicPolicy() {}

  /** The wanted settings, and then ever less of them. Retention is never given up. */
  static List<Map<String, String>> fallbacks(Map<String, String> wanted) {
    List<Map<String, String>> sizes = new ArrayList<>(List.of(wanted));
    if (wanted.containsKey(TopicConfig.MAX_MESSAGE_BYTES_CONFIG)) {
      for (int size : LOWER_SIZES) {
        Map<String, String> lower = new HashMap<>(wanted);
        lower.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(size));
        sizes.add(lower);
      }
      sizes.add(without(wanted, TopicConfig.MAX_MESSAGE_BYTES_CONFIG));
    }
    return Stream.concat(
            sizes.stream(),
            sizes.stream().map(config -> without(config, TopicConfig.SEGMENT_MS_CONFIG)))
        .distinct()
        .toList();
  }

  private static Map<String, String> without(Map<String, String> config, String key) {
    Map<String, String> fewer = new HashMap<>(config);
    fewer.remove(key);
    return fewer;
  }

  /** What the broker has against a topic's settings, if that is why it failed. */
  static Optional<String> objection(Throwable failure) {
    return Faults.find(failure, ApiException.class)
        .filter(
            cause ->
                cause instanceof PolicyViolationException
                    || cause instanceof InvalidRequestException
                    || cause.getClass() == InvalidConfigurationException.class)
        .map(cause -> String.valueOf(cause.getMessage()));
  }
}
