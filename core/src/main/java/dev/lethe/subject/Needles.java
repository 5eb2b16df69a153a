package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.text.Ascii;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * Tells at little cost that some ASCII text has none of a set of words, and none of some numbers.
 * It looks at only so many of its bytes as the shortest word demands.
 */
final class Needles {
  private static final int GRAM = 4;
  private static final int LAST_DIGITS = 5;
  private static final int GRAM_BITS = 18;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final Hints words = new Hints();
  private final long[] grams;
  private final int mask;
  private final int stride;
  private final BitSet endings = new BitSet();
  private final int endingMask;

  /** A word is lower-case ASCII of at least two letters. A number may be grouped in any way. */
  Needles(Set<String> words, Set<String> numbers) {
    int shortest = words.stream().mapToInt(String::length).min().orElse(GRAM);
    int gram = Math.min(GRAM, shortest);
    this.mask = -1 >>> (Byte.SIZE * (GRAM - gram));
    this.stride = shortest - gram + 1;
    this.grams = new long[words.isEmpty() ? 0 : (1 << GRAM_BITS) / Long.SIZE];
    for (String word : words) {
      byte[] bytes = word.getBytes(UTF_8);
      this.words.add(hash(bytes, 0, bytes.length));
      for (int at = 0; at < stride; at++) {
        int slot = slot(bytes, at);
        grams[slot / Long.SIZE] |= 1L << slot;
      }
    }
    int digits = Math.min(LAST_DIGITS, numbers.stream().mapToInt(String::length).min().orElse(1));
    this.endingMask = (1 << (4 * digits)) - 1;
    numbers.forEach(
        number -> endings.set(HexFormat.fromHexDigits(StringUtils.right(number, digits))));
  }

  boolean mayBeIn(byte[] text, int start, int end) {
    return (grams.length > 0 && hasWord(text, start, end))
        || (!endings.isEmpty() && hasNumber(text, start, end));
  }

  private boolean hasWord(byte[] text, int start, int end) {
    for (int at = start; at < end; at += stride) {
      int slot = slot(text, at);
      if ((grams[slot / Long.SIZE] & (1L << slot)) != 0) {
        int from = at;
        while (from > start && isLetter(text[from - 1])) {
          from--;
        }
        while (at < end && isLetter(text[at])) {
          at++;
        }
        if (words.contains(hash(text, from, at))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean hasNumber(byte[] text, int start, int end) {
    int last = 0;
    for (int at = Ascii.nextDigitOrAt(text, start, end); at < end; at++) {
      if (text[at] >= '0' && text[at] <= '9') {
        last = last << 4 | (text[at] - '0');
        if (endings.get(last & endingMask)) {
          return true;
        }
      }
    }
    return false;
  }

  // What lies past the text's end can only make a slot that no word has, or a needless look.
  private int slot(byte[] text, int at) {
    int gram =
        at + GRAM <= text.length
            ? (int) INTS.get(text, at)
            : (int) INTS.get(Arrays.copyOfRange(text, at, at + GRAM), 0);
    return (((gram | 0x20202020) & mask) * 0x9E3779B1) >>> (Integer.SIZE - GRAM_BITS);
  }

  private static boolean isLetter(byte next) {
    return (next | 0x20) >= 'a' && (next | 0x20) <= 'z';
  }

  private static int hash(byte[] text, int from, int to) {
    int hash = 0;
    for (int at = from; at < to; at++) {
      hash = (hash ^ (text[at] | 0x20)) * 0x9E3779B1 + (hash >>> 15);
    }
    return hash;
  }
}
