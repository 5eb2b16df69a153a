package dev.lethe.monitor;

import dev.lethe.kafka.TopicAdmin;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.Deployment;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** How many offsets each table's masker and sink are behind, over all instances. */
public final class Lag {
  private record Stage(String table, String name, String topic, String group) {
    static Stage mask(StreamedTable table) {
      return new Stage(table.name(), "mask", table.rawTopic(), table.maskerGroup());
    }

    static Stage sink(StreamedTable table) {
      return new Stage(table.name(), "sink", table.maskedTopic(), table.sinkGroup());
    }
  }

  private final Map<Stage, Number> behind = new ConcurrentHashMap<>();

  private final Deployment deployment;
  private final List<Stage> stages = new ArrayList<>();

  Lag(Deployment deployment, List<StreamedTable> tables, boolean masks, MeterRegistry meters) {
    this.deployment = deployment;
    for (StreamedTable table : tables) {
      if (masks) {
        stages.add(Stage.mask(table));
      }
      // A keyed table's sink is the keeper's.
      if (masks != table.isKeyed()) {
        stages.add(Stage.sink(table));
      }
    }
    for (Stage stage : stages) {
      Gauge.builder("lethe.lag.offsets", () -> behind.getOrDefault(stage, Double.NaN))
          .tags("table", stage.table(), "stage", stage.name())
          .register(meters);
    }
  }

  void follow(BooleanSupplier goOn) {
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      do {
        stages.stream()
            .filter(stage -> topics.exists(stage.topic()))
            .forEach(stage -> behind.put(stage, measure(topics, stage)));
      } while (goOn.getAsBoolean());
    } finally {
      // An old figure would pass for a current one.
      behind.clear();
    }
  }

  /** The sum for a table's masker and sink, now. */
  public static long of(StreamedTable table, TopicAdmin topics) {
    return Stream.of(Stage.mask(table), Stage.sink(table))
        .filter(stage -> topics.exists(stage.topic()))
        .mapToLong(stage -> measure(topics, stage))
        .sum();
  }

  private static long measure(TopicAdmin topics, Stage stage) {
    Map<TopicPartition, Long> done = new HashMap<>(topics.startOffsets(stage.topic()));
    topics
        .committed(stage.group())
        .forEach((partition, offset) -> done.merge(partition, offset, Math::max));
    return topics.endOffsets(stage.topic()).entrySet().stream()
        .mapToLong(end -> Math.max(0, end.getValue() - done.getOrDefault(end.getKey(), 0L)))
        .sum();
  }
}
