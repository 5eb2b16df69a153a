package dev.lethe.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicPolicyTest {
  @Test
  void fallbacksAskForLessAndLessButNeverGiveUpRetention() {
    Map<String, String> wanted =
        Map.of("max.message.bytes", "50000000", "segment.ms", "60000", "retention.ms", "1000");
    List<Map<String, String>> fallbacks = TopicPolicy.fallbacks(wanted);
    assertThat(fallbacks)
        .startsWith(wanted)
        .endsWith(Map.of("retention.ms", "1000"))
        .doesNotHaveDuplicates()
        .allSatisfy(config -> assertThat(config).containsEntry("retention.ms", "1000"));
  }
}
