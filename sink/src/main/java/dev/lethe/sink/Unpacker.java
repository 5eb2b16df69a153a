package dev.lethe.sink;

import dev.lethe.fault.Refusal;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.MaskedFormat;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.table.Schema;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes the records of a masked topic, whichever contract they were masked under. */
final class Unpacker {
  private final StreamedTable table;
  private final RecordDecoder decoder;
  private final RecordShaper shaper;

  Unpacker(StreamedTable table, SchemaRegistry registry) {
    this.table = table;
    this.decoder = new RecordDecoder(registry, table.maskedTopic());
    this.shaper = RecordShaper.storing(table.maskedContract(), table.deployment().keys());
  }

  Change unpack(Packed record) {
    try {
      Map<String, @Nullable Object> decoded = decoder.decode(record.value());
      Map<String, @Nullable Object> row = shaper.shape(decoded);
      row.put(Schema.PARTITION, record.partition());
      row.put(Schema.OFFSET, record.offset());
      return new Change(
          row,
          decoded.get(MaskedFormat.PRODUCED_AT) instanceof Instant time ? time : null,
          record.deleted());
    } catch (Rejection rejection) {
      throw new Refusal(
          "Offset "
              + record.offset()
              + " of "
              + table.maskedTopic()
              + "-"
              + record.partition()
              + " cannot be landed: "
              + rejection.getMessage()
              + ". See 'A table has stopped' in docs/operations.md.");
    }
  }
}
