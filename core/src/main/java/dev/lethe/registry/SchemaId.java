package dev.lethe.registry;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How a record names its schema: a zero and a number, or a one and a GUID. */
public record SchemaId(int number, @Nullable UUID guid) {
  /** Newer clients put the id in these Kafka headers, and leave the key and the value unframed. */
  public static final String VALUE_HEADER = "__value_schema_id";

  public static final String KEY_HEADER = "__key_schema_id";
  private static final int NUMBER_BYTES = 5;
  private static final int GUID_BYTES = 17;

  public static SchemaId of(int number) {
    return new SchemaId(number, null);
  }

  /** The id that these bytes start with, if they are long enough for one. */
  public static @Nullable SchemaId at(byte[] framed) {
    ByteBuffer in = ByteBuffer.wrap(framed);
    if (framed.length >= NUMBER_BYTES && framed[0] == 0) {
      return of(in.getInt(1));
    }
    return framed.length >= GUID_BYTES && framed[0] == 1
        ? new SchemaId(0, new UUID(in.getLong(1), in.getLong(1 + Long.BYTES)))
        : null;
  }

  /** The id of a Kafka key or value, from its header if it has one. */
  public static @Nullable SchemaId of(byte[] bytes, byte @Nullable [] header) {
    return header != null ? at(header) : bytes.length > 0 && bytes[0] == 0 ? at(bytes) : null;
  }

  public int length() {
    return guid == null ? NUMBER_BYTES : GUID_BYTES;
  }

  public String path() {
    return (guid == null ? "/schemas/ids/" : "/schemas/guids/") + this;
  }

  @Override
  public String toString() {
    return guid == null ? Integer.toString(number) : guid.toString();
  }
}
