package dev.lethe.sink;

import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Lets tests in other packages stall a sink. */
public final class SinkHooks {
  private SinkHooks() {}

  /** A sink outside the consumer group, as a zombie is. Answers whether its batch was committed. */
  public static boolean landAlone(
      Deployment deployment,
      String name,
      List<Map<String, Object>> rows,
      long end,
      Runnable filtered) {
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        RowFilterFactory suppressors = RowFilterFactory.open(deployment, Clock.systemUTC())) {
      StreamedTable table = new StreamedTable(deployment, name);
      BatchCommitter landing =
          new BatchCommitter(
              table,
              TableWriter.APPEND,
              Clock.systemUTC(),
              topics,
              new RestSchemaRegistry(deployment.settings().registry()),
              suppressors,
              new StopSignal(),
              observer(filtered, () -> {}));
      TopicPartition partition = new TopicPartition(table.maskedTopic(), 0);
      Batch batch = new Batch(landing.offsets(Set.of(partition)), Map.of(partition, 0L));
      rows.forEach(row -> batch.add(new Change(row, null, false), 1));
      return landing.land(batch, Map.of(partition, end));
    }
  }

  public static Consumer<Sink.Step> observer(Runnable filtered, Runnable committed) {
    return step -> (step == Sink.Step.FILTERED ? filtered : committed).run();
  }
}
