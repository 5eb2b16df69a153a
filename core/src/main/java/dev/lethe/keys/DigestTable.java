package dev.lethe.keys;

/** Maps 96-bit digests to numbers in 16 bytes a slot, so that millions fit in a stream's heap. */
public final class DigestTable {
  public static final int ABSENT = -1;

  // Many small tables, so that growing never needs room for a second copy of everything.
  private static final int SHARDS = 1024;

  private final long[][] shards = new long[SHARDS][8];
  private final int[] sizes = new int[SHARDS];

  public int get(long high, int low) {
    long[] slots = shards[shard(high)];
    return (int) slots[find(slots, high, low) + 1] - 1;
  }

  public void put(long high, int low, int number) {
    int shard = shard(high);
    // Well filled: the hints keep nearly every look-up away from here.
    if (sizes[shard] >= shards[shard].length / 2 * 7L / 8) {
      shards[shard] = grown(shards[shard]);
    }
    long[] slots = shards[shard];
    int slot = find(slots, high, low);
    sizes[shard] += slots[slot + 1] == 0 ? 1 : 0;
    slots[slot] = high;
    slots[slot + 1] = ((long) low << 32) | (number + 1L);
  }

  private static long[] grown(long[] old) {
    long[] slots = new long[2 * (old.length / 2 + old.length / 16 + 1)];
    for (int i = 0; i < old.length; i += 2) {
      if (old[i + 1] != 0) {
        int slot = find(slots, old[i], (int) (old[i + 1] >> 32));
        slots[slot] = old[i];
        slots[slot + 1] = old[i + 1];
      }
    }
    return slots;
  }

  private static int find(long[] slots, long high, int low) {
    int slot = 2 * Math.floorMod(low, slots.length / 2);
    while (slots[slot + 1] != 0 && (slots[slot] != high || (int) (slots[slot + 1] >> 32) != low)) {
      slot = slot + 2 == slots.length ? 0 : slot + 2;
    }
    return slot;
  }

  private static int shard(long high) {
    return (int) high & (SHARDS - 1);
  }
}
