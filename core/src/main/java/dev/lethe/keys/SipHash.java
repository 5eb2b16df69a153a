package dev.lethe.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * SipHash-2-4: a keyed hash that costs a tenth of an HMAC. Guava's allocates for each call, which
 * took 5% of the stream's time.
 */
public final class SipHash {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final long key0;
  private final long key1;

  /** Takes the first 16 bytes. */
  public SipHash(byte[] key) {
    this.key0 = (long) LONGS.get(key, 0);
    this.key1 = (long) LONGS.get(key, Long.BYTES);
  }

  /** The low 32 bits of the hash of text in UTF-8. */
  public int hint(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return (int) hash(bytes, 0, bytes.length);
  }

  public long hash(byte[] bytes, int start, int length) {
    long v0 = key0 ^ 0x736f6d6570736575L;
    long v1 = key1 ^ 0x646f72616e646f6dL;
    long v2 = key0 ^ 0x6c7967656e657261L;
    long v3 = key1 ^ 0x7465646279746573L;
    int words = length / Long.BYTES;
    // The whole words, the last word, and then two empty ones for the four closing rounds.
    for (int i = 0; i < words + 3; i++) {
      long word =
          i < words
              ? (long) LONGS.get(bytes, start + i * Long.BYTES)
              : i == words ? lastWord(bytes, start, length) : 0;
      v2 ^= i == words + 1 ? 0xFF : 0;
      v3 ^= word;
      for (int round = 0; round < 2; round++) {
        v0 += v1;
        v2 += v3;
        v1 = Long.rotateLeft(v1, 13) ^ v0;
        v3 = Long.rotateLeft(v3, 16) ^ v2;
        v0 = Long.rotateLeft(v0, 32) + v3;
        v2 += v1;
        v1 = Long.rotateLeft(v1, 17) ^ v2;
        v3 = Long.rotateLeft(v3, 21) ^ v0;
        v2 = Long.rotateLeft(v2, 32);
      }
      v0 ^= word;
    }
    return v0 ^ v1 ^ v2 ^ v3;
  }

  private static long lastWord(byte[] bytes, int start, int length) {
    long word = (long) length << 56;
    for (int i = length & ~7; i < length; i++) {
      word |= (bytes[start + i] & 0xFFL) << (8 * (i & 7));
    }
    return word;
  }
}
