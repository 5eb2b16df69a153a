package dev.lethe.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Confluent's wire format: a zero byte, the schema's id in four bytes, then Avro's binary form. */
public final class Framing {
  public static final int HEADER_BYTES = 5;

  /** Writes a value in Avro's binary form. */
  public interface Body {
    void writeTo(BinaryEncoder encoder) throws IOException;
  }

  private Framing() {}

  public static int schemaId(byte[] framed) {
    return ByteBuffer.wrap(framed).getInt(1);
  }

  public static byte[] frame(int schemaId, Body body) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(256);
    out.writeBytes(ByteBuffer.allocate(HEADER_BYTES).putInt(1, schemaId).array());
    try {
      body.writeTo(EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return out.toByteArray();
  }
}
