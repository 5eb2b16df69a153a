package dev.lethe.stream;

import java.time.Clock;
import dev.lethe.subject.Estate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import dev.lethe.fault.StopSignal;
import org.apache.kafka.common.TopicPartition;

/** Lets tests in other packages stall or crash a sink. */
public final class SinkHooks {
  private SinkHooks() {}

  public static StreamsApp app(Estate estate, Runnable filtered, Runnable committed) {
    return new StreamsApp(estate, Clock.systemUTC(), step -> (step == Sink.Step.FILTERED ? filtered : committed).run());
  }

  /** A sink outside the consumer group, as a zombie is. Answers whether its batch was committed. */
  public static boolean landAlone(Estate estate, String name, List<Map<String, Object>> rows, long end, Runnable filtered) {
    try (Services services = new Services(estate, Clock.systemUTC())) {
      StreamedTable table = new StreamedTable(estate, name);
      Landing landing = new Landing(table, services, new StopSignal(), step -> {
        if (step == Sink.Step.FILTERED) {
          filtered.run();
        }
      });
      TopicPartition partition = new TopicPartition(table.maskedTopic(), 0);
      Batch batch = new Batch(landing.offsets(Set.of(partition)), Map.of(partition, 0L));
      rows.forEach(row -> batch.add(new Batch.Item(row, null), 1));
      return landing.land(batch, Map.of(partition, end));
    }
  }
}
