package dev.lethe.sink;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Undecoded records, end to end in buffers that serve batch after batch. Kept as an object each,
 * they are copied by every collection while their batch fills.
 */
final class PackedRecords {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int PREFIX_BYTES = 2 * Integer.BYTES + Long.BYTES + 1;

  private final List<ByteBuffer> filled = new ArrayList<>();
  private final Deque<ByteBuffer> spare = new ArrayDeque<>();

  void add(Packed record) {
    roomFor(PREFIX_BYTES + record.value().length)
        .putInt(record.value().length)
        .put(record.value())
        .putInt(record.partition())
        .putLong(record.offset())
        .put((byte) (record.deleted() ? 1 : 0));
  }

  private ByteBuffer roomFor(int bytes) {
    if (filled.isEmpty() || filled.get(filled.size() - 1).remaining() < bytes) {
      filled.add(
          spare.isEmpty() || bytes > BUFFER_BYTES
              ? ByteBuffer.allocate(Math.max(bytes, BUFFER_BYTES))
              : spare.pop());
    }
    return filled.get(filled.size() - 1);
  }

  void forEach(Consumer<Packed> action) {
    for (ByteBuffer buffer : filled) {
      for (ByteBuffer in = buffer.duplicate().flip(); in.hasRemaining(); ) {
        byte[] value = new byte[in.getInt()];
        in.get(value);
        action.accept(new Packed(value, in.getInt(), in.getLong(), in.get() == 1));
      }
    }
  }

  /** Keeps the buffers for the next batch. After an empty batch none is kept. */
  void clear() {
    if (filled.isEmpty()) {
      spare.clear();
    }
    // One is let go each time, so that a table that has calmed down gives its memory back.
    spare.poll();
    filled.removeIf(buffer -> buffer.capacity() > BUFFER_BYTES);
    filled.forEach(buffer -> spare.push(buffer.clear()));
    filled.clear();
  }
}
