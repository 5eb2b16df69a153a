package dev.lethe.topic;

import java.util.List;
import java.util.Optional;

/** What topics still hold, and for how long. */
public interface TopicOffsets {
  /** The id changes when the topic is created again. */
  record Offsets(String topicId, List<Long> byPartition) {
    public long of(int partition) {
      return partition < byPartition.size() ? byPartition.get(partition) : 0;
    }
  }

  /** A topic's cleanup.policy, retention.ms and segment.ms. */
  record Cleanup(String policy, long retentionMillis, long segmentMillis) {}

  /** Empty if there is no such topic. */
  Optional<Offsets> starts(String topic);

  /** Past every record, those of open transactions too. Empty if there is no such topic. */
  Optional<Offsets> ends(String topic);

  Cleanup cleanup(String topic);
}
