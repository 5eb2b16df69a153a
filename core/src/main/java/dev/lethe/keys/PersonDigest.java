package dev.lethe.keys;

import java.nio.ByteBuffer;

/** The 96 bits by which a person's key is found: the digest that a suppression has of their id. */
public record PersonDigest(long high, int low) implements Comparable<PersonDigest> {
  /** From the first 12 bytes. */
  public static PersonDigest of(byte[] digest) {
    ByteBuffer bits = ByteBuffer.wrap(digest);
    return new PersonDigest(bits.getLong(), bits.getInt());
  }

  public byte[] bytes() {
    return ByteBuffer.allocate(12).putLong(high).putInt(low).array();
  }

  /** As their bytes compare. */
  @Override
  public int compareTo(PersonDigest other) {
    return high == other.high
        ? Integer.compareUnsigned(low, other.low)
        : Long.compareUnsigned(high, other.high);
  }
}
