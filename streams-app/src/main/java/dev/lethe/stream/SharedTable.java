package dev.lethe.stream;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.lethe.broker.Clients;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fault.Backoff;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.record.Rejection;
import dev.lethe.sink.Connections;
import dev.lethe.sink.StreamedTable;
import dev.lethe.table.TableMarks;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One table in a shared masking application. Its checks run in steps of their own, and the
 * application reads its topic only while they pass.
 */
final class SharedTable {
  private static final Duration STEP_EVERY = Duration.ofMillis(100);

  /** Each try of a table that has broken the application may cost the others a restart. */
  private static final Duration FIRST_REST = Duration.ofSeconds(10);

  private static final Duration LONGEST_REST = Duration.ofMinutes(10);

  /** What passing the checks has given. {@code fresh} has the first offsets of new partitions. */
  private record Ready(
      TableMarks marks, TableDefinition definition, Map<TopicPartition, Long> fresh) {}

  private final StreamedTable table;
  private final Connections connections;
  private final String application;

  private final SchemaLookups lookups;
  private final Duration checkEvery;
  private final Supplier<ConsumerGroupMetadata> maskerGroup;
  private final Backoff rests = new Backoff(FIRST_REST, LONGEST_REST);
  private volatile @Nullable Ready ready;
  private volatile @Nullable RecordMasking masking;

  private volatile boolean admitted;
  private volatile boolean standingBy;
  private @Nullable RuntimeException blamedFor;
  private long restEnds = System.nanoTime();
  private long checked;

  SharedTable(
      StreamedTable table, Connections connections, String application, Duration checkEvery) {
    this.table = table;
    this.connections = connections;
    this.application = application;
    this.lookups = new SchemaLookups(table, connections.registry());
    this.checkEvery = checkEvery;
    this.maskerGroup =
        Suppliers.memoize(
            () -> new Clients(table.settings().kafka()).unjoined(table.maskerGroup()));
  }

  StreamedTable table() {
    return table;
  }

  SchemaLookups lookups() {
    return lookups;
  }

  /** The table's own group, as a transaction names it. */
  ConsumerGroupMetadata maskerGroup() {
    return maskerGroup.get();
  }

  Duration step() {
    requireRested();
    Ready now = ready;
    if (now == null && !admitted) {
      prepare();
    } else if (now != null && System.nanoTime() - checked > checkEvery.toNanos()) {
      check(now);
    }
    lookups.ask();
    return standingBy ? Masker.TOPIC_CHECK : STEP_EVERY;
  }

  private void prepare() {
    // Now, so that no transaction waits for it.
    maskerGroup();
    TopicAdmin topics = connections.topics();
    TableMarks marks = table.prepare(topics);
    if (hasOwnMasker()) {
      if (!standingBy) {
        LoggerFactory.getLogger(SharedTable.class)
            .warn(
                "{} stands by, since another stream masks it in the group {}. Stop that stream, and"
                    + " this one takes over.",
                table.name(),
                table.maskerGroup());
      }
      standingBy = true;
      return;
    }
    Map<TopicPartition, Long> committed = new HashMap<>(topics.committed(application));
    committed.putAll(topics.committed(table.maskerGroup()));
    Map<TopicPartition, Long> fresh = StreamPosition.newPartitions(table, topics, committed);
    masking = RecordMasking.connect(table, connections);
    checked = System.nanoTime();
    standingBy = false;
    ready = new Ready(marks, table.definition(), fresh);
  }

  private void check(Ready now) {
    try {
      table.requireUnchanged(now.marks(), now.definition(), connections.topics());
      // A release that knows no shared application does not stand by for it.
      if (hasOwnMasker()) {
        checkAgain();
      }
      checked = System.nanoTime();
    } catch (RuntimeException failure) {
      checkAgain();
      throw failure;
    }
  }

  boolean hasOwnMasker() {
    return connections.topics().hasMembers(table.maskerGroup());
  }

  boolean isReady() {
    return ready != null;
  }

  boolean isStandingBy() {
    return standingBy;
  }

  /** Where to start a partition that the checks found to be new. */
  Optional<Long> firstOffset(TopicPartition partition) {
    return Optional.ofNullable(ready).map(now -> now.fresh().get(partition));
  }

  void checkAgain() {
    ready = null;
  }

  /** Notes whether the running application has been given any of the table's records. */
  void setAdmitted(boolean admitted) {
    this.admitted = admitted;
  }

  /** Streams cannot give records back, so a table that it has taken leaves only by a restart. */
  boolean needsRestart() {
    return admitted && !isReady();
  }

  void forget(TopicPartition partition) {
    Optional.ofNullable(masking).ifPresent(connected -> connected.people().forget(partition));
  }

  void expect(List<ConsumerRecord<byte[], byte[]>> records) {
    try {
      requireNonNull(masking).people().expect(records);
    } catch (RuntimeException failure) {
      blame(failure);
      throw failure;
    }
  }

  Optional<RecordMasking.Masked> mask(RawRecord raw) {
    try {
      return requireNonNull(masking).mask(raw);
    } catch (Rejection rejection) {
      throw rejection;
    } catch (RuntimeException failure) {
      blame(failure);
      throw failure;
    }
  }

  /** Keeps the table out for a while, and makes the failure its problem. */
  synchronized void blame(RuntimeException failure) {
    if (blamedFor == null) {
      if (System.nanoTime() - restEnds > LONGEST_REST.toNanos()) {
        rests.reset();
      }
      blamedFor = failure;
      restEnds = System.nanoTime() + rests.next().toNanos();
    }
    checkAgain();
  }

  private synchronized void requireRested() {
    if (blamedFor != null && System.nanoTime() - restEnds < 0) {
      checkAgain();
      throw blamedFor;
    }
    blamedFor = null;
  }
}
