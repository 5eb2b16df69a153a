package dev.lethe.keys;

import dev.lethe.digest.Hmac;
import java.nio.ByteBuffer;

/**
 * A row of the store: one person's key, or the marker that its deletion has left.
 *
 * @param id by which ciphertexts name the key. It is negative, and a marker's is not
 * @param generation of the wrapping key
 */
@SuppressWarnings("ArrayRecordComponent")
public record WrappedKey(PersonDigest digest, long id, int generation, byte[] wrapped) {
  static WrappedKey marker(PersonDigest digest) {
    return new WrappedKey(digest, randomBits() & Long.MAX_VALUE, 0, new byte[0]);
  }

  /**
   * The first of so many ids. Keys that are made together count up from it, and so lie together in
   * the store: scattered, each would cost a page of its own to write.
   */
  static long firstId(int keys) {
    return Long.MIN_VALUE + Math.floorMod(randomBits(), Long.MAX_VALUE - keys) + 1;
  }

  private static long randomBits() {
    return ByteBuffer.wrap(Hmac.randomSecret()).getLong();
  }

  public boolean isMarker() {
    return id >= 0;
  }
}
