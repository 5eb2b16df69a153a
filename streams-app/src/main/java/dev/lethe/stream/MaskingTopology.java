package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.record.Rejection;
import dev.lethe.sink.StreamedTable;
import java.time.Clock;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** One raw topic in, and each record out on the masked topic or the rejected one. */
final class MaskingTopology implements Processor<byte[], byte[], byte[], byte[]> {
  private static final String RAW = "raw";
  private static final String MASK = "mask";
  private static final String MASKED = "masked";
  private static final String REJECTED = "rejected";

  private final StreamedTable table;
  private final RecordMasking masking;
  private final Clock clock;
  private @Nullable ProcessorContext<byte[], byte[]> context;

  private MaskingTopology(StreamedTable table, RecordMasking masking, Clock clock) {
    this.table = table;
    this.masking = masking;
    this.clock = clock;
  }

  static Topology build(StreamedTable table, RecordMasking masking, Clock clock) {
    ByteArrayDeserializer in = new ByteArrayDeserializer();
    ByteArraySerializer out = new ByteArraySerializer();
    ProcessorSupplier<byte[], byte[], byte[], byte[]> processors =
        () -> new MaskingTopology(table, masking, clock);
    return new Topology()
        .addSource(
            AutoOffsetReset.none(),
            RAW,
            (record, last) -> Math.max(0, record.timestamp()),
            in,
            in,
            table.rawTopic())
        .addProcessor(MASK, processors, RAW)
        .addSink(MASKED, table.maskedTopic(), out, out, MASK)
        .addSink(REJECTED, table.names().rejected(table.name()), out, out, MASK);
  }

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    this.context = context;
  }

  /** Any failure but a rejection aborts the transaction, and the record is read again. */
  @Override
  public void process(Record<byte[], byte[]> record) {
    ProcessorContext<byte[], byte[]> next = requireNonNull(context);
    RecordMetadata source = next.recordMetadata().orElseThrow();
    RawRecord raw =
        new RawRecord(
            source.topic(),
            source.partition(),
            source.offset(),
            record.timestamp(),
            record.key(),
            record.value(),
            record.headers());
    // Not the raw record's time: an old one would let retention remove it before the sink came.
    long now = clock.millis();
    try {
      masking
          .mask(raw)
          .ifPresent(
              masked ->
                  next.forward(
                      new Record<>(masked.key(), masked.value(), now, masked.headers()), MASKED));
      table.masked.increment();
    } catch (Rejection rejection) {
      RejectedRecord rejected = RejectedRecord.of(raw, rejection);
      next.forward(new Record<>(rejected.key().getBytes(UTF_8), rejected.encode(), now), REJECTED);
      table.rejected.increment();
    }
  }
}
