package dev.lethe.stream;

import dev.lethe.delta.Append;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.FenceMark;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.sink.StreamedTable;
import dev.lethe.sink.TableOffsets;
import dev.lethe.subject.Deployment;
import dev.lethe.table.TableMarks;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The way on for a table whose stream has a break in it: what would be accepted, and doing so. */
public final class Resume implements AutoCloseable {
  /** Where to read a raw topic from when its offsets are gone, or a replay is wanted. */
  public enum From {
    START,
    END
  }

  private record Step(String description, Runnable action) {}

  private final StreamedTable table;
  private final TopicAdmin topics;
  private final LakeTable lakeTable;
  private final List<Step> steps = new ArrayList<>();

  /** Looks, and changes nothing. */
  public Resume(Deployment deployment, String name, @Nullable From from) {
    this.table = new StreamedTable(deployment, name);
    this.lakeTable = table.definition().table();
    this.topics = new TopicAdmin(deployment.settings());
    StreamPosition.streamedMarks(lakeTable).ifPresent(marks -> plan(marks, from));
  }

  public List<String> steps() {
    return steps.stream().map(Step::description).toList();
  }

  public void apply() {
    if (!steps.isEmpty()) {
      // Kafka refuses to move a group that has members, but a shared masker is in another group.
      if (SharedPresence.isSeen(topics)
          || StreamPosition.isReadByShared(topics, "mask", table.rawTopic())) {
        throw new Refusal(
            "A stream is still reading "
                + table.rawTopic()
                + ". Stop every 'lethe stream', and run this again.");
      }
      topics.ensureStream(table.name(), table.rawTopic());
      steps.forEach(step -> step.action().run());
    }
  }

  private void plan(TableMarks marks, @Nullable From from) {
    String raw = table.rawTopic();
    boolean sameRaw = StreamedTable.isSame(raw, marks.rawTopicId(), topics);
    boolean sameMasked = StreamedTable.isSame(table.maskedTopic(), marks.maskedTopicId(), topics);
    if (from == From.END) {
      moveMasker("Skip all that " + raw + " holds now.", () -> topics.endOffsets(raw));
    } else if (from == From.START && sameRaw && sameMasked && table.isKeyed()) {
      Replay replay = new Replay(table, topics);
      moveMasker(replay.description(), replay::run);
    } else if (from == From.START || !sameRaw) {
      moveMasker(
          "Read " + raw + " from its start. Records that the table already has are doubled.",
          () -> topics.startOffsets(raw));
    } else {
      planRawGaps(raw);
    }
    if (sameMasked) {
      planMaskedGaps(new TableOffsets(table, topics, topics.id(table.maskedTopic())));
    }
    if (!sameRaw || !sameMasked) {
      step(
          "Accept the topics as they are now. What the old ones had not delivered is lost.",
          this::claim);
    }
    planLostSuppressions();
  }

  private void planLostSuppressions() {
    String topic = table.names().suppressions();
    long left =
        topics.exists(topic)
            ? topics.endOffsets(topic).values().stream().mapToLong(end -> end).sum()
            : 0;
    FenceMark fence = FenceMark.of(lakeTable.require()).orElse(null);
    if (fence != null && fence.suppressions() > left) {
      FenceMark lowered = FenceMark.fresh(fence.epoch(), left, null);
      step(
          "Accept that suppressions were lost. Those people can return until they are erased"
              + " again.",
          () -> lakeTable.setProperties(lakeTable.require(), lowered.asProperties()));
    }
  }

  private void planRawGaps(String raw) {
    Map<TopicPartition, Long> committed = topics.committed(table.maskerGroup());
    if (committed.keySet().stream().noneMatch(partition -> partition.topic().equals(raw))) {
      throw new Refusal(
          "Kafka has no offsets for "
              + table.name()
              + ". Choose --from start, which doubles the records that"
              + " the table has, or --from end, which skips those that it lacks.");
    }
    Map<TopicPartition, Long> ends = topics.endOffsets(raw);
    topics
        .startOffsets(raw)
        .forEach(
            (partition, start) -> {
              long offset = committed.getOrDefault(partition, start);
              long inRange =
                  Math.min(Math.max(offset, start), ends.getOrDefault(partition, offset));
              if (inRange != offset) {
                moveMasker(skip(partition, offset, inRange), () -> Map.of(partition, inRange));
              }
            });
  }

  private void planMaskedGaps(TableOffsets offsets) {
    Map<TopicPartition, Long> ends = topics.endOffsets(table.maskedTopic());
    Map<TopicPartition, Long> vanished = offsets.vanished(lakeTable.require(), ends.keySet());
    for (Map.Entry<TopicPartition, Long> start :
        topics.startOffsets(table.maskedTopic()).entrySet()) {
      TopicPartition partition = start.getKey();
      long offset =
          offsets
              .stored(lakeTable.require(), partition)
              .orElse(vanished.getOrDefault(partition, 0L));
      long end = ends.getOrDefault(partition, start.getValue());
      long inRange = Math.min(Math.max(offset, start.getValue()), end);
      Runnable move = () -> store(offsets.asProgress(Map.of(partition, inRange)));
      if (inRange != offset) {
        step(skip(partition, offset, inRange), move);
      } else if (vanished.containsKey(partition)) {
        step(
            "Go on from offset "
                + offset
                + " of "
                + partition
                + ", where the table's newest row and the sink's group say it stood.",
            move);
      }
    }
  }

  private static String skip(TopicPartition partition, long from, long to) {
    return "Move "
        + partition
        + " from offset "
        + from
        + " to "
        + to
        + ". The records between are gone from Kafka.";
  }

  private void moveMasker(String description, Supplier<Map<TopicPartition, Long>> offsets) {
    step(description, () -> topics.moveGroup(table.maskerGroup(), offsets.get()));
  }

  private void step(String description, Runnable action) {
    steps.add(new Step(description, action));
  }

  private void store(Map<String, Long> offsets) {
    new Append(lakeTable, lakeTable.require(), List.of(), List.of()).commit(offsets);
  }

  private void claim() {
    String topicId = topics.id(table.maskedTopic());
    TableOffsets offsets = new TableOffsets(table, topics, topicId);
    // Or the old topic's rows would pass for a sign that this one's offsets have vanished.
    store(
        offsets.asProgress(
            offsets.next(lakeTable.require(), topics.partitions(table.maskedTopic()))));
    Snapshot snapshot = lakeTable.require();
    TableMarks marks = TableMarks.of(DeltaSnapshot.of(snapshot)).orElseThrow();
    lakeTable.setProperties(
        snapshot, marks.claimedBy(topics.id(table.rawTopic()), topicId, false).asProperties());
  }

  @Override
  public void close() {
    topics.close();
  }
}
