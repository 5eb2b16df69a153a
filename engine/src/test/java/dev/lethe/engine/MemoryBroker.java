package dev.lethe.engine;

import dev.lethe.subject.Deployment;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import dev.lethe.topic.SuppressionLog;
import dev.lethe.topic.TopicOffsets;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The suppressions, and topics of one partition that a test fills and expires. */
final class MemoryBroker implements SuppressionLog, TopicOffsets {
  private final SuppressionIndex index;
  private final Map<String, Long> starts = new HashMap<>();
  private final Map<String, Long> ends = new HashMap<>();
  private long published;

  MemoryBroker(Deployment deployment, Clock clock) {
    this.index = new SuppressionIndex(deployment.keys().suppression(), clock);
  }

  void holds(String topic, long start, long end) {
    starts.put(topic, start);
    ends.put(topic, end);
  }

  @Override
  public long publish(List<Suppression> suppressions) {
    suppressions.forEach(index::add);
    published += suppressions.size();
    return published;
  }

  @Override
  public SuppressionIndex index() {
    return index;
  }

  @Override
  public Optional<Offsets> starts(String topic) {
    return Optional.ofNullable(starts.get(topic)).map(start -> new Offsets(topic, List.of(start)));
  }

  @Override
  public Optional<Offsets> ends(String topic) {
    return Optional.ofNullable(ends.get(topic)).map(end -> new Offsets(topic, List.of(end)));
  }

  @Override
  public Cleanup cleanup(String topic) {
    return new Cleanup("compact", -1, 0);
  }
}
