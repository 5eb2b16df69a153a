package dev.lethe.stream;

import dev.lethe.fault.Refusal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.record.Rejection;
import dev.lethe.sink.Connections;
import dev.lethe.sink.StreamedTable;
import java.time.Clock;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads a keyed table's raw topic again from its start. The masker would take each row back through
 * all its old states, so only the records that still count are sent.
 */
final class Replay {
  private final StreamedTable table;
  private final TopicAdmin topics;

  /** Refuses a topic that cannot be replayed. */
  Replay(StreamedTable table, TopicAdmin topics) {
    if (table.isChangeData() && table.source().epoch() > 1) {
      throw new Refusal(
          table.rawTopic()
              + " may hold changes from before the source's log started anew, which would pass for"
              + " newer ones. Choose --from end, and have the connector take a new snapshot.");
    }
    this.table = table;
    this.topics = topics;
  }

  String description() {
    return "Read " + table.rawTopic() + " from its start. No record replaces a newer row.";
  }

  /** Answers the offsets from which the masker is to go on. */
  Map<TopicPartition, Long> run() {
    Map<TopicPartition, Long> starts = topics.startOffsets(table.rawTopic());
    if (table.isChangeData()) {
      return starts;
    }
    // Kafka refuses this while a stream runs, and then nothing has been sent.
    Map<TopicPartition, Long> committed = topics.committed(table.maskerGroup());
    topics.moveGroup(table.maskerGroup(), committed.isEmpty() ? starts : committed);
    table.prepare(topics);
    Map<TopicPartition, Long> ends = topics.endOffsets(table.rawTopic());
    try (Connections connections = Connections.open(table.deployment(), Clock.systemUTC());
        TopicReader reader = new TopicReader(table.settings());
        KafkaProducer<byte[], byte[]> producer = Redrive.producer(table)) {
      RecordMasking masking = RecordMasking.connect(table, connections);
      Set<String> rejected = new HashSet<>();
      new Rejections(table.deployment(), table.name(), topics, reader)
          .forEachOpen(one -> rejected.add(one.key()));
      LateUpserts late = new LateUpserts(table, masking);
      RawRecord.read(
          reader,
          starts,
          ends,
          raw -> {
            if (!rejected.contains(RejectedRecord.keyOf(raw))) {
              late.meet(raw);
            }
            late.add(raw);
          });
      late.meetRowsFromFiles();
      send(producer, masking, late, action -> RawRecord.read(reader, starts, ends, action));
    }
    return ends;
  }

  // Committing fails if any send did.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void send(
      KafkaProducer<byte[], byte[]> producer,
      RecordMasking masking,
      LateUpserts late,
      Consumer<Consumer<RawRecord>> records) {
    int[] read = {0};
    producer.beginTransaction();
    records.accept(
        raw -> {
          try {
            if (late.basis(raw).isPresent()) {
              masking.mask(raw).ifPresent(masked -> producer.send(masked.on(table.maskedTopic())));
            }
          } catch (Rejection rejection) {
            producer.send(
                RejectedRecord.of(raw, rejection, null).on(table.names().rejected(table.name())));
          }
          if (++read[0] % Redrive.RECORDS_PER_TRANSACTION == 0) {
            producer.commitTransaction();
            producer.beginTransaction();
          }
        });
    producer.commitTransaction();
  }
}
