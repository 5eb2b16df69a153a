package dev.lethe.stream;

import static java.util.Objects.requireNonNull;

import dev.lethe.broker.Clients;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.record.Rejection;
import dev.lethe.sink.Connections;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Masks rejected records again. Each goes to the masked topic in one transaction with a mark on
 * {@code <table>.redriven}, so no later run, and no run at the same time, sends it twice.
 */
public final class Redrive {
  static final int RECORDS_PER_TRANSACTION = 1000;
  private static final int ATTEMPTS = 50;

  /**
   * What a run did.
   *
   * @param gone the records that the raw topic no longer has
   * @param superseded how many of the redriven records change nothing, since their rows are newer
   */
  public record Report(
      String table,
      long redriven,
      List<RejectedRecord> stillRejected,
      List<RejectedRecord> gone,
      long superseded) {}

  private record Mended(RawRecord raw, RejectedRecord rejected) {}

  private final StreamedTable table;
  private final RecordMasking masking;
  private final @Nullable LateRecords late;
  private final KafkaProducer<byte[], byte[]> producer;
  private final TopicAdmin topics;
  private final TopicReader laterReader;
  private final Set<String> open = new HashSet<>();
  private final Map<TopicPartition, TreeMap<Long, RejectedRecord>> pending = new HashMap<>();
  private final Map<TopicPartition, Long> metUpTo = new HashMap<>();
  private final List<Mended> outbox = new ArrayList<>();
  private final List<RejectedRecord> stillRejected = new ArrayList<>();
  private final List<RejectedRecord> gone = new ArrayList<>();
  private long outboxBytes;
  private long redriven;
  private long superseded;

  private Redrive(
      StreamedTable table,
      Connections connections,
      KafkaProducer<byte[], byte[]> producer,
      TopicReader laterReader) {
    this.table = table;
    this.masking = RecordMasking.connect(table, connections);
    this.producer = producer;
    this.topics = connections.topics();
    this.laterReader = laterReader;
    if (!table.isKeyed()) {
      this.late = null;
    } else if (table.isChangeData()) {
      this.late = new LateChanges(table, masking, connections.filters().forTable(table));
    } else {
      this.late = new LateUpserts(table, masking);
    }
  }

  public static Report run(Deployment deployment, String name, Clock clock) {
    return run(deployment, name, clock, () -> {});
  }

  /** {@code beforeSending} lets a test change the raw topic once it has been read. */
  static Report run(Deployment deployment, String name, Clock clock, Runnable beforeSending) {
    StreamedTable table = new StreamedTable(deployment, name);
    try (Connections connections = Connections.open(deployment, clock);
        TopicReader reader = new TopicReader(deployment.settings());
        TopicReader laterReader = new TopicReader(deployment.settings())) {
      table.prepare(connections.topics());
      connections.topics().ensureRedriven(name);
      try (KafkaProducer<byte[], byte[]> producer = producer(table)) {
        return new Redrive(table, connections, producer, laterReader).run(reader, beforeSending);
      }
    }
  }

  /** Once it has been made, an earlier run is over. */
  static KafkaProducer<byte[], byte[]> producer(StreamedTable table) {
    KafkaProducer<byte[], byte[]> producer =
        new Clients(table.settings().kafka())
            .producer(
                Map.of(
                    ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                    table.names().client("redrive-" + table.name())));
    try {
      producer.initTransactions();
      return producer;
    } catch (RuntimeException failure) {
      producer.close();
      throw failure;
    }
  }

  private Report run(TopicReader reader, Runnable beforeSending) {
    new Rejections(table.deployment(), table.name(), topics, reader).forEachOpen(this::expect);
    if (late != null && !pending.isEmpty()) {
      readPending(reader, this::watch);
      if (late instanceof LateUpserts upserts) {
        upserts.meetRowsFromFiles();
      }
      meetLaterRecords();
    }
    beforeSending.run();
    gone.addAll(readPending(reader, this::take));
    send();
    return new Report(table.name(), redriven, stillRejected, gone, superseded);
  }

  private void expect(RejectedRecord rejected) {
    if (open.add(rejected.key())) {
      TopicPartition partition = new TopicPartition(rejected.topic(), rejected.partition());
      // An earlier one at the same offset was on a topic that has been made again.
      RejectedRecord earlier =
          pending
              .computeIfAbsent(partition, key -> new TreeMap<>())
              .put(rejected.offset(), rejected);
      if (earlier != null) {
        gone.add(earlier);
      }
    }
  }

  /** Answers those that the raw topic no longer has. */
  private List<RejectedRecord> readPending(TopicReader reader, Consumer<Mended> action) {
    Map<TopicPartition, Long> starts = topics.startOffsets(table.rawTopic());
    Map<TopicPartition, Long> ends = topics.endOffsets(table.rawTopic());
    List<RejectedRecord> missing = new ArrayList<>();
    pending.forEach(
        (partition, all) -> {
          Map<Long, RejectedRecord> wanted = new TreeMap<>(all);
          reader.read(
              partition,
              Math.max(all.firstKey(), starts.getOrDefault(partition, 0L)),
              Math.min(all.lastKey() + 1, ends.getOrDefault(partition, 0L)),
              record -> {
                RawRecord raw = RawRecord.of(record);
                RejectedRecord rejected = wanted.get(raw.offset());
                if (rejected != null && rejected.timestamp() == raw.timestamp()) {
                  wanted.remove(raw.offset());
                  action.accept(new Mended(raw, rejected));
                }
                return !wanted.isEmpty();
              });
          missing.addAll(wanted.values());
        });
    return missing;
  }

  private void watch(Mended record) {
    Integer epoch = record.rejected().epoch();
    try {
      masking.change(record.raw(), record.rejected());
    } catch (Rejection again) {
      // It will not land, so it overtakes nothing.
      return;
    }
    // The keeper puts a change of an earlier epoch before all of this one's.
    if (epoch == null || epoch == table.source().epoch()) {
      requireNonNull(late).add(record.raw());
    }
  }

  /** Reads the raw topic on to its end, and answers whether there was anything new. */
  private boolean meetLaterRecords() {
    if (late == null) {
      return false;
    }
    Map<TopicPartition, Long> before = Map.copyOf(metUpTo);
    do {
      Map<TopicPartition, Long> ends = topics.endOffsets(table.rawTopic());
      Map<TopicPartition, Long> from = new HashMap<>(topics.startOffsets(table.rawTopic()));
      metUpTo.forEach((partition, offset) -> from.merge(partition, offset, Math::max));
      RawRecord.read(
          laterReader,
          from,
          ends,
          raw -> {
            if (!open.contains(RejectedRecord.keyOf(raw))) {
              late.meet(raw);
            }
          });
      metUpTo.putAll(ends);
      if (late.takeRestart()) {
        metUpTo.clear();
      }
    } while (metUpTo.isEmpty());
    return !metUpTo.equals(before);
  }

  private void take(Mended record) {
    outbox.add(record);
    outboxBytes += record.raw().value() == null ? 0 : record.raw().value().length;
    if (outbox.size() >= RECORDS_PER_TRANSACTION || outboxBytes > Limits.RECORD_BYTES) {
      send();
    }
  }

  /**
   * A raw record that comes once ours have their offsets lands after them. So the raw topic is read
   * to its end before the commit, and if that changes what may be sent, all is sent again.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Committing fails if any send did.
  private void send() {
    for (int attempt = 1; !outbox.isEmpty(); attempt++) {
      if (attempt > ATTEMPTS) {
        throw new Refusal(
            "The rows of the rejected records keep changing. Pause their producer, and run this"
                + " again.");
      }
      List<ProducerRecord<byte[], byte[]>> records = mask();
      List<Optional<Object>> relied = outbox.stream().map(this::verdict).toList();
      producer.beginTransaction();
      records.forEach(producer::send);
      producer.flush();
      if (meetLaterRecords() && !relied.equals(outbox.stream().map(this::verdict).toList())) {
        producer.abortTransaction();
      } else {
        producer.commitTransaction();
        redriven += outbox.size();
        superseded += relied.stream().filter(Optional::isEmpty).count();
        outbox.clear();
      }
    }
    outboxBytes = 0;
  }

  private Optional<Object> verdict(Mended record) {
    return late == null ? Optional.of(record) : late.basis(record.raw());
  }

  /** Takes out of the outbox what is still rejected. */
  private List<ProducerRecord<byte[], byte[]>> mask() {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (Iterator<Mended> waiting = outbox.iterator(); waiting.hasNext(); ) {
      Mended record = waiting.next();
      RejectedRecord rejected = record.rejected();
      try {
        masking
            .mask(record.raw(), rejected, late)
            .ifPresent(masked -> records.add(masked.on(table.maskedTopic())));
        records.add(rejected.on(table.names().redriven(table.name())));
      } catch (Rejection again) {
        stillRejected.add(RejectedRecord.of(record.raw(), again, rejected.epoch()));
        waiting.remove();
      }
    }
    return records;
  }
}
