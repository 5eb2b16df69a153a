package dev.lethe.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.registry.Framing;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;

/** A record in Confluent framing, as it is being written. */
public final class AvroBuffer extends OutputStream {
  private static final int LONGEST_NUMBER = 10;
  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

  private byte[] bytes;
  private int size = Framing.HEADER_BYTES;

  public AvroBuffer(int schemaId, int expectedBytes) {
    this.bytes = new byte[Framing.HEADER_BYTES + expectedBytes];
    ByteBuffer.wrap(bytes).putInt(1, schemaId);
  }

  public void number(long number) {
    reserve(LONGEST_NUMBER);
    size += BinaryData.encodeLong(number, bytes, size);
  }

  public void littleEndian(long bits, int length) {
    for (int i = 0; i < length; i++) {
      write((int) (bits >> (8 * i)));
    }
  }

  public void text(byte[] from, int start, int length) {
    number(length);
    write(from, start, length);
  }

  public void hexText(byte[] digest) {
    number(2L * digest.length);
    reserve(2 * digest.length);
    for (byte next : digest) {
      bytes[size++] = HEX[(next >> 4) & 15];
      bytes[size++] = HEX[next & 15];
    }
  }

  @Override
  public void write(int next) {
    reserve(1);
    bytes[size++] = (byte) next;
  }

  @Override
  public void write(byte[] from, int start, int length) {
    reserve(length);
    System.arraycopy(from, start, bytes, size, length);
    size += length;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int length) {
    if (length > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
    }
  }
}
