package dev.lethe.sink;

import dev.lethe.fault.StopSignal;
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
    try (Connections connections = Connections.open(deployment, Clock.systemUTC())) {
      StreamedTable table = new StreamedTable(deployment, name);
      BatchCommitter committer =
          new BatchCommitter(table, TableWriter.APPEND, connections, observer(filtered, () -> {}));
      committer.rewind(Set.of(new TopicPartition(table.maskedTopic(), 0)));
      rows.forEach(row -> committer.batch().add(new Change(row, null, false), 1));
      return committer.flush(partition -> end, new StopSignal(), offsets -> {});
    }
  }

  public static Consumer<Sink.Step> observer(Runnable filtered, Runnable committed) {
    return step -> (step == Sink.Step.FILTERED ? filtered : committed).run();
  }
}
