package dev.lethe.record;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Timestamp;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a message of single values. A property test holds it to {@link ProtobufRecords}.
 */
final class ProtobufLayout implements FlatLayout {
  private static final int HIGHEST_NUMBER = 4096;
  private static final long MOST_SECONDS = 1L << 38;

  private final byte[] prefix;
  private final Schema schema;
  private final AvroLayout.Kind[] kinds;
  private final FieldDescriptor[] fields;
  private final FieldDescriptor.Type[] types;
  private final int[] tags;
  private final int[] placeOfNumber;
  private final int[] withDefaults;

  private ProtobufLayout(byte[] prefix, Descriptor type, List<Schema.Field> asAvro) {
    this.prefix = prefix;
    this.schema = Schema.createRecord("Message", null, null, false, asAvro);
    this.kinds = new AvroLayout(schema).kinds();
    this.fields = type.getFields().toArray(FieldDescriptor[]::new);
    this.types =
        Arrays.stream(fields).map(FieldDescriptor::getType).toArray(FieldDescriptor.Type[]::new);
    this.tags =
        Arrays.stream(fields)
            .mapToInt(field -> field.getNumber() << 3 | field.getLiteType().getWireType())
            .toArray();
    this.placeOfNumber = new int[HIGHEST_NUMBER];
    Arrays.stream(fields).forEach(field -> placeOfNumber[field.getNumber()] = field.getIndex());
    this.withDefaults =
        Arrays.stream(fields)
            .filter(field -> !field.hasPresence())
            .mapToInt(FieldDescriptor::getIndex)
            .toArray();
  }

  /** For the records that are framed as this one is. */
  static Optional<FlatLayout> of(FileDescriptor file, byte[] framed, int start) {
    CodedInputStream in = CodedInputStream.newInstance(framed, start, framed.length - start);
    Descriptor type;
    try {
      type = ProtobufRecords.messageType(file, in);
    } catch (IOException malformed) {
      throw new Rejection(Rejection.Code.MALFORMED_PROTOBUF);
    }
    List<Schema.Field> asAvro = new ArrayList<>();
    for (FieldDescriptor field : type.getFields()) {
      boolean isSingle = !field.isRepeated() && field.getRealContainingOneof() == null;
      boolean isPlain = !field.isRequired() && !field.hasDefaultValue();
      Schema held =
          isSingle && isPlain && field.getNumber() < HIGHEST_NUMBER ? asAvro(field) : null;
      if (held != null) {
        asAvro.add(new Schema.Field(field.getName(), held));
      }
    }
    byte[] prefix = Arrays.copyOf(framed, start + in.getTotalBytesRead());
    return asAvro.isEmpty() || asAvro.size() < type.getFields().size()
        ? Optional.empty()
        : Optional.of(new ProtobufLayout(prefix, type, asAvro));
  }

  private static @Nullable Schema asAvro(FieldDescriptor field) {
    return switch (field.getType()) {
      case STRING -> Schema.create(Schema.Type.STRING);
      case INT32, SINT32 -> Schema.create(Schema.Type.INT);
      case INT64, SINT64, UINT32 -> Schema.create(Schema.Type.LONG);
      case BOOL -> Schema.create(Schema.Type.BOOLEAN);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      // Any type will do whose values are decoded.
      case ENUM -> field.legacyEnumFieldTreatedAsClosed() ? null : Schema.create(Schema.Type.BYTES);
      case MESSAGE ->
          field.getMessageType().equals(Timestamp.getDescriptor())
              ? LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG))
              : null;
      default -> null;
    };
  }

  @Override
  public Schema asAvro() {
    return schema;
  }

  @Override
  public @Nullable AvroCells read(byte[] value) {
    if (value.length < prefix.length
        || !Arrays.equals(prefix, 0, prefix.length, value, 0, prefix.length)) {
      return null;
    }
    AvroCells cells = new AvroCells(kinds, value, kinds.length);
    CodedInputStream in =
        CodedInputStream.newInstance(value, prefix.length, value.length - prefix.length);
    try {
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        int number = WireFormat.getTagFieldNumber(tag);
        int field = number < HIGHEST_NUMBER ? placeOfNumber[number] : 0;
        if (tag != tags[field] || !cells.isNull(field) || !locate(in, field, cells)) {
          return null;
        }
      }
    } catch (IOException malformed) {
      return null;
    }
    for (int field : withDefaults) {
      if (cells.isNull(field) && types[field] == FieldDescriptor.Type.ENUM) {
        cells.setOther(field, ProtobufRecords.symbol(fields[field], 0));
      } else if (cells.isNull(field)) {
        cells.set(field, 1, 0);
      }
    }
    return cells;
  }

  private boolean locate(CodedInputStream in, int field, AvroCells cells) throws IOException {
    switch (types[field]) {
      case STRING -> {
        int length = in.readRawVarint32();
        int start = prefix.length + in.getTotalBytesRead();
        in.skipRawBytes(length);
        cells.set(field, start, length);
        return Values.isUtf8(cells.bytes(), start, length);
      }
      case INT32 -> cells.set(field, 1, in.readInt32());
      case SINT32 -> cells.set(field, 1, in.readSInt32());
      case UINT32 -> cells.set(field, 1, Integer.toUnsignedLong(in.readUInt32()));
      case INT64 -> cells.set(field, 1, in.readInt64());
      case SINT64 -> cells.set(field, 1, in.readSInt64());
      case BOOL -> cells.set(field, 1, in.readBool() ? 1 : 0);
      case FLOAT -> cells.set(field, 1, in.readFixed32());
      case DOUBLE -> cells.set(field, 1, in.readFixed64());
      case ENUM -> cells.setOther(field, ProtobufRecords.symbol(fields[field], in.readEnum()));
      default -> {
        Timestamp time = Timestamp.parseFrom(in.readBytes());
        cells.set(field, 1, time.getSeconds() * 1_000_000 + time.getNanos() / 1000);
        return time.getNanos() % 1000 == 0
            && time.getSeconds() < MOST_SECONDS
            && time.getSeconds() > -MOST_SECONDS
            && time.getUnknownFields().isEmpty();
      }
    }
    return true;
  }
}
