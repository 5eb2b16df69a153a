package dev.lethe.record;

import dev.lethe.fault.Limits;
import dev.lethe.registry.Framing;
import dev.lethe.registry.SchemaRegistry;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes a Kafka value that is Avro in Confluent framing, or a JSON object. */
public final class RecordDecoder {
  private final SchemaRegistry registry;

  public RecordDecoder(SchemaRegistry registry) {
    this.registry = registry;
  }

  /** Throws {@link Rejection} for a bad record, and {@link SchemaRegistry.Unavailable} to wait. */
  public Map<String, @Nullable Object> decode(byte[] value) {
    if (value.length > Limits.RECORD_BYTES) {
      throw new Rejection(Rejection.Code.TOO_LARGE);
    }
    if (value.length == 0 || value[0] != 0) {
      return JsonRecords.read(value);
    }
    if (value.length < Framing.HEADER_BYTES) {
      throw new Rejection(Rejection.Code.MALFORMED_AVRO);
    }
    Schema schema =
        registry
            .schema(Framing.schemaId(value))
            .orElseThrow(() -> new Rejection(Rejection.Code.UNKNOWN_SCHEMA));
    return AvroRecords.read(schema, value, Framing.HEADER_BYTES);
  }
}
