package dev.lethe.keys;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Unwrapped keys by their digests or ids, in flat arrays: a million take 64 MB, where objects would
 * take three times that. It starts afresh when it is full. One thread at a time may use it.
 */
final class KeyCache {
  /** With no id, the key has been deleted. It never prints. */
  @SuppressWarnings("ArrayRecordComponent")
  record Key(long id, byte[] secret) {
    static final Key ERASED = new Key(0, new byte[SECRET_BYTES]);

    boolean isErased() {
      return id == 0;
    }
  }

  private static final int SECRET_BYTES = 32;
  private static final int ENTRY_BYTES = Long.BYTES + SECRET_BYTES;
  private static final int PER_CHUNK = 4096;

  /** A sixth of the heap, and two million keys at most. */
  private static final long MOST = Math.min(1 << 21, Runtime.getRuntime().maxMemory() / 6 / 64);

  private final List<ByteBuffer> chunks = new ArrayList<>();

  private DigestTable entries = new DigestTable();

  private int size;

  @Nullable Key get(long high, int low) {
    int entry = entries.get(high, spread(high, low));
    if (entry == DigestTable.ABSENT) {
      return null;
    }
    byte[] secret = new byte[SECRET_BYTES];
    chunk(entry).get(offset(entry) + Long.BYTES, secret);
    return new Key(chunk(entry).getLong(offset(entry)), secret);
  }

  boolean has(long high, int low) {
    return entries.get(high, spread(high, low)) != DigestTable.ABSENT;
  }

  void put(long high, int low, Key key) {
    if (size == MOST) {
      clear();
    }
    int entry = entries.get(high, spread(high, low));
    if (entry == DigestTable.ABSENT) {
      if (size % PER_CHUNK == 0) {
        chunks.add(ByteBuffer.allocate(PER_CHUNK * ENTRY_BYTES));
      }
      entry = size++;
      entries.put(high, spread(high, low), entry);
    }
    chunk(entry).putLong(offset(entry), key.id()).put(offset(entry) + Long.BYTES, key.secret());
  }

  void clear() {
    chunks.forEach(chunk -> chunk.put(0, new byte[chunk.capacity()]));
    chunks.clear();
    entries = new DigestTable();
    size = 0;
  }

  // The table picks a slot by the low bits, and an id has none.
  private static int spread(long high, int low) {
    return low ^ (int) ((high * 0x9E3779B97F4A7C15L) >>> 32);
  }

  private ByteBuffer chunk(int entry) {
    return chunks.get(entry / PER_CHUNK);
  }

  private static int offset(int entry) {
    return entry % PER_CHUNK * ENTRY_BYTES;
  }
}
