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
  private static final int ENTRY_BYTES = 20 + SECRET_BYTES;
  private static final int PER_CHUNK = 4096;

  /** A sixth of the heap, and two million keys at most. */
  private static final long MOST = Math.min(1 << 21, Runtime.getRuntime().maxMemory() / 6 / 64);

  private final List<ByteBuffer> chunks = new ArrayList<>();

  private static final int ENTRY_BITS = 22;
  private static final int ENTRY_MASK = (1 << ENTRY_BITS) - 1;

  /**
   * Each entry's number plus one, by open addressing, under ten more bits of its hash. Those spare
   * most reads of other entries.
   */
  private int[] slots = new int[16];

  private int size;

  @Nullable Key get(long high, int low) {
    int entry = entryIn(slot(high, low));
    if (entry < 0) {
      return null;
    }
    byte[] secret = new byte[SECRET_BYTES];
    chunk(entry).get(offset(entry) + 20, secret);
    return new Key(chunk(entry).getLong(offset(entry) + 12), secret);
  }

  boolean has(long high, int low) {
    return slots[slot(high, low)] != 0;
  }

  void put(long high, int low, Key key) {
    if (size == MOST) {
      clear();
    } else if (size == slots.length / 2) {
      grow();
    }
    int slot = slot(high, low);
    if (slots[slot] == 0) {
      if (size % PER_CHUNK == 0) {
        chunks.add(ByteBuffer.allocate(PER_CHUNK * ENTRY_BYTES));
      }
      slots[slot] = tag(high) | ++size;
    }
    int entry = entryIn(slot);
    int at = offset(entry);
    chunk(entry)
        .putLong(at, high)
        .putInt(at + 8, low)
        .putLong(at + 12, key.id())
        .put(at + 20, key.secret());
  }

  void clear() {
    chunks.forEach(chunk -> chunk.put(0, new byte[chunk.capacity()]));
    chunks.clear();
    slots = new int[16];
    size = 0;
  }

  private void grow() {
    slots = new int[slots.length * 2];
    for (int entry = 0; entry < size; entry++) {
      long high = chunk(entry).getLong(offset(entry));
      slots[slot(high, chunk(entry).getInt(offset(entry) + 8))] = tag(high) | (entry + 1);
    }
  }

  private int slot(long high, int low) {
    int slot = hash(high) & (slots.length - 1);
    while (slots[slot] != 0
        && ((slots[slot] & ~ENTRY_MASK) != tag(high) || !matches(entryIn(slot), high, low))) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  // Ids count up, and would fill one long run of slots.
  private static int hash(long high) {
    return (int) ((high * 0x9E3779B97F4A7C15L) >>> 32);
  }

  private static int tag(long high) {
    return hash(high) & ~ENTRY_MASK;
  }

  private int entryIn(int slot) {
    return (slots[slot] & ENTRY_MASK) - 1;
  }

  private boolean matches(int entry, long high, int low) {
    return chunk(entry).getLong(offset(entry)) == high
        && chunk(entry).getInt(offset(entry) + 8) == low;
  }

  private ByteBuffer chunk(int entry) {
    return chunks.get(entry / PER_CHUNK);
  }

  private static int offset(int entry) {
    return entry % PER_CHUNK * ENTRY_BYTES;
  }
}
