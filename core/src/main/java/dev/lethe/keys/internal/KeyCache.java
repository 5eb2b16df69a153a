package dev.lethe.keys.internal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Unwrapped keys by 96 random bits, in flat arrays: a million take 64 MB, where objects would take
 * three times that. It starts afresh when it is full. One thread at a time may use it.
 */
final class KeyCache {
  /** With no id, the key has been deleted. It never prints. */
  @SuppressWarnings("ArrayRecordComponent")
  record Key(long id, byte[] secret) {
    static final Key ERASED = new Key(WrappedKey.NO_ID, new byte[SECRET_BYTES]);

    boolean isErased() {
      return id == WrappedKey.NO_ID;
    }
  }

  private static final int SECRET_BYTES = 32;
  private static final int ENTRY_BYTES = 20 + SECRET_BYTES;
  private static final int PER_CHUNK = 4096;

  /** A sixth of the heap, and two million keys at most. */
  private static final long MOST = Math.min(1 << 21, Runtime.getRuntime().maxMemory() / 6 / 64);

  private final List<ByteBuffer> chunks = new ArrayList<>();

  /** Each entry's number plus one, by open addressing. */
  private int[] slots = new int[16];

  private int size;

  @Nullable Key get(long high, int low) {
    int entry = slots[slot(high, low)] - 1;
    if (entry < 0) {
      return null;
    }
    byte[] secret = new byte[SECRET_BYTES];
    chunk(entry).get(offset(entry) + 20, secret);
    return new Key(chunk(entry).getLong(offset(entry) + 12), secret);
  }

  boolean has(long high, int low) {
    return slots[slot(high, low)] > 0;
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
      slots[slot] = ++size;
    }
    int entry = slots[slot] - 1;
    int at = offset(entry);
    chunk(entry)
        .putLong(at, high)
        .putInt(at + 8, low)
        .putLong(at + 12, key.id())
        .put(at + 20, key.secret());
  }

  void clear() {
    chunks.forEach(chunk -> Arrays.fill(chunk.array(), (byte) 0));
    chunks.clear();
    slots = new int[16];
    size = 0;
  }

  private void grow() {
    slots = new int[slots.length * 2];
    for (int entry = 0; entry < size; entry++) {
      slots[slot(chunk(entry).getLong(offset(entry)), chunk(entry).getInt(offset(entry) + 8))] =
          entry + 1;
    }
  }

  private int slot(long high, int low) {
    int slot = (int) high & (slots.length - 1);
    while (slots[slot] > 0 && !matches(slots[slot] - 1, high, low)) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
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
