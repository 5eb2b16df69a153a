package dev.lethe.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;

/** Values of one type in Parquet's plain encoding. */
final class PlainValues {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[256];
  private int size;
  private int bits;

  /** The low 4 or 8 bytes of a number. */
  void number(long number, int width) {
    reserve(Long.BYTES);
    LONGS.set(bytes, size, number);
    size += width;
  }

  /** Answers where the text now starts. */
  int text(byte[] from, int start, int length) {
    number(length, Integer.BYTES);
    encoded(from, start, length);
    return size - length;
  }

  /** Values that are in this encoding already. */
  void encoded(byte[] from, int start, int length) {
    reserve(length);
    System.arraycopy(from, start, bytes, size, length);
    size += length;
  }

  void bit(long bit) {
    if (bits % Byte.SIZE == 0) {
      number(0, 1);
    }
    bytes[size - 1] |= (byte) (bit << (bits++ % Byte.SIZE));
  }

  byte[] bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  /** Lent until the next value is added. */
  BytesInput take() {
    BytesInput all = BytesInput.from(bytes, 0, size);
    size = 0;
    bits = 0;
    return all;
  }

  private void reserve(int length) {
    if (length > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
    }
  }
}
