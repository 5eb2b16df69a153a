package dev.lethe.keys.internal;

/**
 * A row of the store: one person's key, or the marker that its deletion has left.
 *
 * @param id by which ciphertexts name the key. It is random, and zero in a marker
 * @param generation of the wrapping key
 */
@SuppressWarnings("ArrayRecordComponent")
public record WrappedKey(PersonDigest digest, long id, int generation, byte[] wrapped) {
  static final long NO_ID = 0;

  static WrappedKey marker(PersonDigest digest) {
    return new WrappedKey(digest, NO_ID, 0, new byte[0]);
  }

  public boolean isMarker() {
    return id == NO_ID;
  }
}
