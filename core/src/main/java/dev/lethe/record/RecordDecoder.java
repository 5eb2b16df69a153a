package dev.lethe.record;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Limits;
import dev.lethe.registry.SchemaId;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.registry.WriterSchema;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes Kafka values, each in whichever {@link RecordFormat} recognises it first. */
public final class RecordDecoder {
  private final RegistryFormat values;
  private final RegistryFormat keys;
  private final List<RecordFormat> formats;

  public RecordDecoder(SchemaRegistry registry) {
    this(registry, registry, Map.of());
  }

  /** For the records of one topic, whose subjects say which context their ids belong to. */
  public RecordDecoder(SchemaRegistry registry, String topic) {
    this(registry.forSubject(topic + "-value"), registry.forSubject(topic + "-key"), Map.of());
  }

  private RecordDecoder(
      SchemaRegistry ofValues, SchemaRegistry ofKeys, Map<String, String> compared) {
    this.values = new RegistryFormat(ofValues, compared);
    this.keys = new RegistryFormat(ofKeys, compared);
    this.formats = List.of(values, new JsonFormat());
  }

  /**
   * The same for records in which these fields say who a person is. It rejects a record whose
   * schema has the producer encrypt one of them, since its ciphertext would match nobody.
   */
  public RecordDecoder identifyingBy(List<FieldPath> paths) {
    Map<String, String> compared = new HashMap<>();
    for (FieldPath path : paths) {
      compared.put(path.lastName(), path.steps().stream().reduce("", FieldPath::join));
    }
    return new RecordDecoder(values.registry(), keys.registry(), compared);
  }

  /** Throws {@link Rejection} for a bad record, and {@link SchemaRegistry.Unavailable} to wait. */
  public Map<String, @Nullable Object> decode(byte[] value) {
    return decode(value, null);
  }

  /** The same for a record that may name its schema in the header {@code __value_schema_id}. */
  public Map<String, @Nullable Object> decode(byte[] value, byte @Nullable [] header) {
    if (value.length > Limits.RECORD_BYTES) {
      throw new Rejection(Rejection.Code.TOO_LARGE);
    }
    if (header != null) {
      return values.read(framed(value, header));
    }
    for (RecordFormat format : formats) {
      if (format.recognises(value)) {
        return format.read(value);
      }
    }
    throw new IllegalStateException("The last format must recognise every value");
  }

  /** A key or a value with its framing in front, also where that came in a header. */
  public static byte[] framed(byte[] bytes, byte @Nullable [] header) {
    if (header == null) {
      return bytes;
    }
    if (SchemaId.at(header) == null) {
      throw new Rejection(Rejection.Code.UNKNOWN_SCHEMA);
    }
    return ByteBuffer.allocate(header.length + bytes.length).put(header).put(bytes).array();
  }

  /** What a Kafka key holds: a record, a bare value, or null if it is in no form that is known. */
  public @Nullable Object readKey(byte[] key, byte @Nullable [] header) {
    if (SchemaId.of(key, header) != null) {
      return keys.readKey(framed(key, header));
    }
    String text =
        Values.utf8(key, 0, key.length).orElseThrow(() -> new Rejection(Rejection.Code.BAD_KEY));
    return text.matches("(?s)\\s*\\{\\s*\".*") ? JsonRecords.read(key) : bare(text);
  }

  /** The fields in a Kafka key: a record in any format or, for one field, its bare value. */
  public Map<String, @Nullable Object> decodeKey(
      byte[] key, byte @Nullable [] header, List<Field> fields) {
    Object value = readKey(key, header);
    Map<String, @Nullable Object> named = new HashMap<>();
    for (Field field : fields) {
      Object part =
          value instanceof Map<?, ?> record
              ? record.get(field.name())
              : fields.size() == 1 ? value : null;
      if (part == null) {
        throw new Rejection(Rejection.Code.BAD_KEY);
      }
      named.put(field.name(), part);
    }
    return named;
  }

  // A key that is taken for what it is not would delete nothing, and nobody would know.
  private static @Nullable Object bare(String key) {
    if (key.matches("(?s)\\s*\".*\"\\s*")) {
      return JsonRecords.readValue(key);
    }
    boolean serialized =
        key.matches("(?s)Struct\\{.*}|\\[\\s*\".*]")
            || key.chars().anyMatch(Character::isISOControl);
    return serialized || key.isEmpty() ? null : key;
  }

  /** The layout of the records that are framed as this one is, if they can have one. */
  public Optional<FlatLayout> layout(byte[] framed) {
    WriterSchema schema = values.schema(framed);
    int start = RegistryFormat.id(framed).length();
    if (schema instanceof WriterSchema.Protobuf protobuf) {
      return ProtobufLayout.of(protobuf.file(), framed, start);
    }
    return schema instanceof WriterSchema.Avro avro && avro.schema().getType() == Schema.Type.RECORD
        ? Optional.of(new AvroLayout(avro.schema(), start))
        : Optional.empty();
  }
}
