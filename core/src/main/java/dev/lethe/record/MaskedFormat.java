package dev.lethe.record;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.FieldType.Primitive;
import dev.lethe.wire.Framing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** The Avro form of a table's masked records, derived from its contract. */
public final class MaskedFormat {
  /** The raw record's Kafka timestamp, which tells a replayed record from a new one. */
  public static final String PRODUCED_AT = "_lethe_produced_at";

  private final List<Field> fields;
  private final Schema schema;

  public MaskedFormat(Contract contract) {
    Field producedAt = Field.plain(PRODUCED_AT, Primitive.TIMESTAMP, contract.location());
    this.fields = Stream.concat(contract.storedFields().stream(), Stream.of(producedAt)).toList();
    this.schema = record("dev.lethe.masked", "table_" + avroName(contract.table()), fields);
    schema.addProp("lethe.format", 1);
  }

  public Schema schema() {
    return schema;
  }

  public byte[] encode(int schemaId, Map<String, @Nullable Object> row) {
    return Framing.frame(schemaId, encoder -> writeFields(fields, row, encoder));
  }

  private static Schema record(String namespace, String name, List<Field> fields) {
    Set<String> taken =
        fields.stream().map(Field::name).collect(Collectors.toCollection(HashSet::new));
    List<Schema.Field> members = new ArrayList<>();
    for (Field field : fields) {
      String member = avroName(field.name());
      boolean renamed = !member.equals(field.name());
      while (renamed && !taken.add(member)) {
        member += "_";
      }
      Schema type = nullable(namespace + "." + name, member + "_record", field);
      Schema.Field avro = new Schema.Field(member, type, null, Schema.Field.NULL_DEFAULT_VALUE);
      if (renamed) {
        avro.addAlias(field.name());
      }
      members.add(avro);
    }
    return Schema.createRecord(name, null, namespace, false, members);
  }

  private static Schema nullable(String namespace, String name, Field field) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), type(namespace, name, field.type()));
  }

  private static Schema type(String namespace, String name, FieldType type) {
    if (type instanceof FieldType.Struct struct) {
      return record(namespace, name, struct.fields());
    }
    if (type instanceof FieldType.ListOf list) {
      return Schema.createArray(nullable(namespace, name, list.element()));
    }
    if (type instanceof FieldType.MapOf map) {
      return Schema.createMap(nullable(namespace, name, map.value()));
    }
    if (type instanceof FieldType.Decimal decimal) {
      return LogicalTypes.decimal(decimal.precision(), decimal.scale())
          .addToSchema(Schema.create(Schema.Type.BYTES));
    }
    return switch ((Primitive) type) {
      case STRING, JSON -> Schema.create(Schema.Type.STRING);
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP -> LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
    };
  }

  private static String avroName(String name) {
    return name.replaceAll("[^A-Za-z0-9_]", "_").replaceFirst("^(?=\\d)", "_");
  }

  /** Writes one field of a masked record. */
  public static void write(FieldType type, @Nullable Object value, AvroBuffer out) {
    try {
      write(type, value, EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void writeFields(List<Field> fields, Map<?, ?> row, Encoder out)
      throws IOException {
    for (Field field : fields) {
      write(field.type(), row.get(field.name()), out);
    }
  }

  private static void write(FieldType type, @Nullable Object value, Encoder out)
      throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value == null) {
      return;
    }
    if (type instanceof FieldType.Struct struct) {
      writeFields(struct.fields(), (Map<?, ?>) value, out);
    } else if (type instanceof FieldType.ListOf list) {
      out.setItemCount(((List<?>) value).size());
      for (Object item : (List<?>) value) {
        write(list.element().type(), item, out);
      }
      out.writeArrayEnd();
    } else if (type instanceof FieldType.MapOf map) {
      out.setItemCount(((Map<?, ?>) value).size());
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        out.writeString((String) entry.getKey());
        write(map.value().type(), entry.getValue(), out);
      }
      out.writeMapEnd();
    } else if (type instanceof FieldType.Decimal) {
      out.writeBytes(((BigDecimal) value).unscaledValue().toByteArray());
    } else {
      writePrimitive((Primitive) type, value, out);
    }
  }

  private static void writePrimitive(Primitive type, Object value, Encoder out) throws IOException {
    switch (type) {
      case STRING, JSON -> out.writeString((String) value);
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case INT, LONG -> out.writeLong(((Number) value).longValue());
      case FLOAT -> out.writeFloat((Float) value);
      case DOUBLE -> out.writeDouble((Double) value);
      case BINARY -> out.writeBytes((byte[]) value);
      case DATE -> out.writeLong(((LocalDate) value).toEpochDay());
      case TIMESTAMP -> out.writeLong(Values.micros((Instant) value));
    }
  }
}
