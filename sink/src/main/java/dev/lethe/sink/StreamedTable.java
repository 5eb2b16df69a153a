package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import dev.lethe.change.ChangeColumns;
import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.masking.ClearFields;
import dev.lethe.masking.RecordShaper;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.TableMarks;
import dev.lethe.topic.Topics;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A table with a raw topic: its names, its checks and its counters. */
public final class StreamedTable {
  public final LongAdder masked = new LongAdder();
  public final LongAdder rejected = new LongAdder();
  public final LongAdder suppressed = new LongAdder();
  public final LongAdder landed = new LongAdder();
  public final LongAdder commits = new LongAdder();
  public final LongAdder commitNanos = new LongAdder();

  private final Deployment deployment;
  private final TableScope scope;
  private final RowKey key;
  private final RowOrder order;
  private final boolean changeData;
  private final RecordShaper masking;
  private final PersonColumns personColumns;

  /** Refuses a table that must not be streamed into, and writes nothing. */
  public StreamedTable(Deployment deployment, String name) {
    this.deployment = deployment;
    this.scope = deployment.table(name);
    this.key = new RowKey(scope);
    this.order = new RowOrder(contract().orderField().map(Field::name));
    this.changeData = !ChangeColumns.of(settings(), contract()).isEmpty();
    String strategy = contract().materialization();
    if (!strategy.equals("append") && !strategy.equals("merge")) {
      throw contract()
          .location()
          .mistake(
              name
                  + " is materialized by "
                  + strategy
                  + ", and a stream only adds rows. Take it out of"
                  + " 'streams' (erasure still covers it), or make it an append table.");
    }
    this.personColumns = new PersonColumns(deployment, scope);
    this.masking =
        RecordShaper.masking(contract(), deployment.keys()).leavingUnsealed(personColumns.paths());
    definition().checkFit();
  }

  /** Why nothing may land in this table as the settings stand. It stops no other table. */
  public Optional<Mistake> obstacle() {
    return Optional.ofNullable(settings().streams().get(name()))
        .flatMap(stream -> new ClearFields(contract(), stream).obstacle());
  }

  public void requireNoObstacle() {
    Optional<Mistake> obstacle = obstacle();
    if (obstacle.isPresent()) {
      throw obstacle.get();
    }
  }

  public Deployment deployment() {
    return deployment;
  }

  public Settings settings() {
    return deployment.settings();
  }

  public Contract contract() {
    return scope.contract();
  }

  public TableScope scope() {
    return scope;
  }

  public String name() {
    return scope.name();
  }

  public String rawTopic() {
    return deployment.rawTopic(name());
  }

  public boolean isKeyed() {
    return contract().isKeyed();
  }

  public Settings.Source source() {
    return requireNonNull(settings().streams().get(name()));
  }

  public boolean isChangeData() {
    return changeData;
  }

  /** The contract, with the fields that the masked records of change data have as well. */
  public Contract maskedContract() {
    return contract().plus(ChangeColumns.of(settings(), contract()));
  }

  /** Reads the raw topic's records. */
  public RecordDecoder rawDecoder(SchemaRegistry registry) {
    List<FieldPath> paths = new ArrayList<>();
    scope.keyColumns().forEach(column -> paths.add(column.field().steps()));
    deployment.linkSources(scope).forEach(column -> paths.add(column.field().steps()));
    scope.textColumns().forEach(field -> paths.add(field.steps()));
    return new RecordDecoder(registry, rawTopic()).identifyingBy(paths);
  }

  public RowKey key() {
    return key;
  }

  public RowOrder order() {
    return order;
  }

  public String maskedTopic() {
    return names().masked(name());
  }

  public PersonColumns personColumns() {
    return personColumns;
  }

  /** It leaves the {@link #personColumns} unsealed. */
  public RecordShaper masking() {
    return masking;
  }

  public Topics names() {
    return Topics.of(settings());
  }

  public String maskerGroup() {
    return names().client("mask-" + name());
  }

  public String sinkGroup() {
    return names().client("sink-" + name());
  }

  public TableDefinition definition() {
    return new TableDefinition(deployment, scope);
  }

  /** Makes the table and its topics ready, and refuses topics other than those that fed it. */
  public synchronized TableMarks prepare(TopicAdmin topics) {
    String rawTopic = rawTopic();
    Optional<Mistake> obstacle = obstacle();
    if (obstacle.isPresent()) {
      // Its records need somewhere to wait.
      topics.ensureRaw(rawTopic);
      throw obstacle.get();
    }
    TableDefinition definition = definition();
    definition.fit(() -> maskedEnds(topics));
    Snapshot snapshot = definition.table().require();
    TableMarks marks = TableMarks.of(DeltaSnapshot.of(snapshot)).orElseThrow();
    if (!marks.streamed()) {
      topics.ensureStream(name(), rawTopic);
      TableMarks claimed =
          marks.claimedBy(
              topics.id(rawTopic), topics.id(maskedTopic()), !TableScan.files(snapshot).isEmpty());
      try {
        definition.table().setProperties(snapshot, claimed.asProperties());
      } catch (CommitConflict anotherProcessWasFirst) {
        return prepare(topics);
      }
      return claimed;
    }
    requireSameTopics(marks, topics);
    topics.ensureStream(name(), rawTopic);
    return marks;
  }

  private Map<Integer, Long> maskedEnds(TopicAdmin topics) {
    Map<Integer, Long> ends = new HashMap<>();
    if (topics.exists(maskedTopic())) {
      topics.endOffsets(maskedTopic()).forEach((part, end) -> ends.put(part.partition(), end));
    }
    return ends;
  }

  /** What a masker checks for as long as it runs. */
  public void requireUnchanged(TableMarks marks, TableDefinition definition, TopicAdmin topics) {
    requireSameTopics(marks, topics);
    // Another instance may have started with a newer contract, which masks more.
    definition.checkFit();
  }

  public void requireSameTopics(TableMarks marks, TopicAdmin topics) {
    requireSame(rawTopic(), marks.rawTopicId(), topics);
    requireSame(maskedTopic(), marks.maskedTopicId(), topics);
  }

  /** Whether a topic is still the one that had this id. */
  public static boolean isSame(String topic, @Nullable String id, TopicAdmin topics) {
    return topics.exists(topic) && topics.id(topic).equals(id);
  }

  private void requireSame(String topic, @Nullable String id, TopicAdmin topics) {
    if (!isSame(topic, id, topics)) {
      throw gap(
          topic
              + " is not the topic that fed this table: it was deleted, re-created or changed in"
              + " the settings");
    }
  }

  /** The error for a break in the stream, which only a person can accept. */
  public Refusal gap(String what) {
    return new Refusal(
        what
            + ". Records may be lost or doubled; run 'lethe table resume "
            + name()
            + "' to see the way on.");
  }

  public Refusal offsetsGone(String topicOrPartition) {
    return gap(topicOrPartition + " no longer has the offsets that the table needs next");
  }

  public Counts counts() {
    return new Counts(
        masked.sum(), rejected.sum(), suppressed.sum(), masking.droppedFields(), landed.sum());
  }

  /** Such a table's records wait as bytes, and only the last of each key is then kept as a row. */
  boolean lastOneCounts() {
    return isKeyed() && !isChangeData() && contract().orderColumn().isEmpty();
  }
}
