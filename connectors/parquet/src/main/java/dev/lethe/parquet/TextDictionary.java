package dev.lethe.parquet;

import dev.lethe.text.Ascii;
import java.util.Arrays;

/** Numbers the distinct texts of a column, for as long as they are few. */
final class TextDictionary {
  static final int FULL = -1;
  private static final int MOST_TEXTS = 1024;
  private static final int MOST_BYTES = 128 << 10;

  final PlainValues texts = new PlainValues();
  private final short[] slots = new short[2 * MOST_TEXTS];
  private final int[] starts = new int[MOST_TEXTS];
  private final int[] lengths = new int[MOST_TEXTS];
  private int size;

  int code(byte[] text, int start, int length) {
    int slot = Ascii.quickHash(text, start, length) & (slots.length - 1);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      int code = slots[slot] - 1;
      if (Arrays.equals(
          texts.bytes(), starts[code], starts[code] + lengths[code], text, start, start + length)) {
        return code;
      }
    }
    if (size == MOST_TEXTS || length > MOST_BYTES - texts.size()) {
      return FULL;
    }
    starts[size] = texts.text(text, start, length);
    lengths[size] = length;
    slots[slot] = (short) ++size;
    return size - 1;
  }

  int size() {
    return size;
  }

  int start(int code) {
    return starts[code];
  }

  int length(int code) {
    return lengths[code];
  }
}
