package dev.lethe.record;

import dev.lethe.wire.Framing;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A record in Confluent framing, as it is being written. */
public final class AvroBuffer extends OutputStream {
  private static final int LONGEST_NUMBER = 10;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Text up to this long is copied as two words, which costs less than a call to copy it. */
  private static final int SHORT_TEXT = 2 * Long.BYTES;

  private byte[] bytes;
  private int size = Framing.HEADER_BYTES;

  public AvroBuffer(int schemaId, int expectedBytes) {
    this.bytes = new byte[Framing.HEADER_BYTES + expectedBytes];
    ByteBuffer.wrap(bytes).putInt(1, schemaId);
  }

  public void number(long number) {
    reserve(LONGEST_NUMBER);
    long rest = (number << 1) ^ (number >> 63);
    if (rest >>> 56 == 0) {
      // With no loop, since the processor cannot guess a number's length.
      int more = (63 - Long.numberOfLeadingZeros(rest | 1)) / 7;
      long goesOn = 0x8080808080808080L & ((1L << (Byte.SIZE * more)) - 1);
      WORDS.set(bytes, size, sevenBitsToAByte(rest) | goesOn);
      size += more + 1;
      return;
    }
    int end = size;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[end++] = (byte) (rest | 0x80);
    }
    bytes[end] = (byte) rest;
    size = end + 1;
  }

  private static long sevenBitsToAByte(long bits) {
    long spread = (bits & 0xFFFFFFFL) | (bits >>> 28 << 32);
    spread = (spread & 0x00003FFF00003FFFL) | ((spread & 0x0FFFC0000FFFC000L) << 2);
    return (spread & 0x007F007F007F007FL) | ((spread & 0x3F803F803F803F80L) << 1);
  }

  /** Says that an optional field has a value. */
  public void present() {
    write(2);
  }

  public void littleEndian(long bits, int length) {
    for (int i = 0; i < length; i++) {
      write((int) (bits >> (8 * i)));
    }
  }

  public void text(byte[] from, int start, int length) {
    if (length <= SHORT_TEXT && start + SHORT_TEXT <= from.length) {
      // What is copied beyond the text is overwritten, or cut off by toBytes.
      reserve(1 + SHORT_TEXT);
      bytes[size] = (byte) (2 * length);
      WORDS.set(bytes, size + 1, (long) WORDS.get(from, start));
      WORDS.set(bytes, size + 1 + Long.BYTES, (long) WORDS.get(from, start + Long.BYTES));
      size += 1 + length;
    } else {
      number(length);
      write(from, start, length);
    }
  }

  /** For a digest whose length is a multiple of eight. */
  public void hexText(byte[] digest) {
    number(2L * digest.length);
    reserve(2 * digest.length);
    for (int i = 0; i < digest.length; i += Long.BYTES) {
      long word = (long) LONGS.get(digest, i);
      LONGS.set(bytes, size + 2 * i, hex(word >>> Integer.SIZE));
      LONGS.set(bytes, size + 2 * i + Long.BYTES, hex(word & 0xFFFFFFFFL));
    }
    size += 2 * digest.length;
  }

  /** Spreads eight nibbles over eight bytes, and makes a digit of each, all at once. */
  private static long hex(long nibbles) {
    long spread = (nibbles | (nibbles << 16)) & 0x0000FFFF0000FFFFL;
    spread = (spread | (spread << 8)) & 0x00FF00FF00FF00FFL;
    spread = (spread | (spread << 4)) & 0x0F0F0F0F0F0F0F0FL;
    long letters = ((spread + 0x0606060606060606L) >> 4) & 0x0101010101010101L;
    return spread + 0x3030303030303030L + letters * ('a' - '9' - 1);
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
