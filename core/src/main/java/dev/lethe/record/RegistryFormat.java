package dev.lethe.record;

import dev.lethe.json.Json;
import dev.lethe.registry.BoundedValidation;
import dev.lethe.registry.SchemaId;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.registry.WriterSchema;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Avro, Protobuf or JSON Schema in Confluent's framing. The registry says which.
 *
 * @param compared the paths of the fields that must not arrive encrypted, by their last names
 */
record RegistryFormat(SchemaRegistry registry, Map<String, String> compared)
    implements RecordFormat {
  @Override
  public boolean recognises(byte[] value) {
    return value.length > 0 && value[0] == 0;
  }

  @Override
  public Map<String, @Nullable Object> read(byte[] framed) {
    int start = id(framed).length();
    WriterSchema schema = schema(framed);
    if (schema instanceof WriterSchema.Avro avro) {
      return AvroRecords.read(avro.schema(), framed, start);
    }
    if (schema instanceof WriterSchema.Protobuf protobuf) {
      return ProtobufRecords.read(protobuf.file(), framed, start);
    }
    return valid(
        JsonRecords.read(Arrays.copyOfRange(framed, start, framed.length)), schema, framed.length);
  }

  /** A key may also be a bare value. */
  @Nullable Object readKey(byte[] framed) {
    int start = id(framed).length();
    WriterSchema schema = schema(framed);
    if (schema instanceof WriterSchema.Avro avro) {
      return AvroRecords.readValue(avro.schema(), framed, start);
    }
    return schema instanceof WriterSchema.Protobuf
        ? read(framed)
        : JsonRecords.readValue(
            Values.utf8(framed, start, framed.length - start)
                .orElseThrow(() -> new Rejection(Rejection.Code.BAD_KEY)));
  }

  private static Map<String, @Nullable Object> valid(
      Map<String, @Nullable Object> record, WriterSchema schema, int bytes) {
    boolean valid;
    try {
      valid =
          BoundedValidation.passes(
              ((WriterSchema.JsonSchema) schema).validator(), Json.tree(record), bytes);
    } catch (BoundedValidation.Exhausted tooLong) {
      throw new Rejection(Rejection.Code.SCHEMA_TOO_SLOW);
    } catch (RuntimeException | StackOverflowError endless) {
      // A $ref can lead nowhere, or back to itself, and that shows only when a record reaches it.
      throw new Rejection(Rejection.Code.UNUSABLE_SCHEMA);
    }
    if (!valid) {
      throw new Rejection(Rejection.Code.SCHEMA_MISMATCH);
    }
    return record;
  }

  static SchemaId id(byte[] framed) {
    SchemaId id = SchemaId.at(framed);
    if (id == null) {
      throw new Rejection(Rejection.Code.MALFORMED_AVRO);
    }
    return id;
  }

  WriterSchema schema(byte[] framed) {
    SchemaId id = id(framed);
    try {
      WriterSchema schema =
          registry.writerSchema(id).orElseThrow(() -> new Rejection(Rejection.Code.UNKNOWN_SCHEMA));
      for (String name : registry.encryptedFields(id)) {
        if (compared.containsKey(name)) {
          throw new Rejection(Rejection.Code.ENCRYPTED_ID, compared.get(name));
        }
      }
      return schema;
    } catch (SchemaRegistry.Unusable broken) {
      throw new Rejection(Rejection.Code.UNUSABLE_SCHEMA);
    }
  }
}
