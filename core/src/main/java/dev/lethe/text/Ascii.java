package dev.lethe.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Tells at little cost which kinds of character some UTF-8 text has. */
public final class Ascii {
  /** White space, control characters and all that is not ASCII. */
  public static final int ODD = 1;

  public static final int CAPITAL = 2;
  public static final int AT = 4;
  public static final int STAR = 8;

  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private static final byte[] KINDS = new byte[256];
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  static {
    for (int next = 0; next < KINDS.length; next++) {
      KINDS[next] =
          (byte)
              ((next <= ' ' || next >= 0x7F ? ODD : 0)
                  | (next >= 'A' && next <= 'Z' ? CAPITAL : 0)
                  | (next == '@' ? AT : 0)
                  | (next == '*' ? STAR : 0));
    }
  }

  private Ascii() {}

  /** The union of the kinds above. */
  public static int kinds(byte[] text, int start, int length) {
    int kinds = 0;
    for (int i = start; i < start + length; i++) {
      kinds |= KINDS[text[i] & 0xFF];
    }
    return kinds;
  }

  /**
   * It may answer false for a short text with white space, and never true for one that is not
   * ASCII.
   */
  public static boolean isAscii(byte[] text, int start, int length) {
    long bits = 0;
    int end = start + length;
    if (end < Long.BYTES || length == 0) {
      return (kinds(text, start, length) & ODD) == 0;
    }
    // The last word may begin before the text; what does not belong is shifted out.
    bits |=
        (long) LONGS.get(text, end - Long.BYTES) >>> (Byte.SIZE * Math.max(0, Long.BYTES - length));
    for (int next = start; next + Long.BYTES < end; next += Long.BYTES) {
      bits |= (long) LONGS.get(text, next);
    }
    return (bits & HIGH_BITS) == 0;
  }

  /** Where the next quote, backslash or control character is, or else the length. */
  public static int endOfPlainJson(byte[] text, int start) {
    int next = start;
    for (; next + Long.BYTES <= text.length; next += Long.BYTES) {
      long word = (long) LONGS.get(text, next);
      long found =
          ~word
              & HIGH_BITS
              & (between(word, '\0', '\37') | between(word, '"', '"') | between(word, '\\', '\\'));
      if (found != 0) {
        return next + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    while (next < text.length
        && (text[next] & 0xFF) >= ' '
        && text[next] != '"'
        && text[next] != '\\') {
      next++;
    }
    return next;
  }

  /** Where the next digit or at sign is, or else the end. */
  public static int nextDigitOrAt(byte[] text, int start, int end) {
    int next = start;
    // The last word may reach past the end, and what lies there does not count.
    for (; next < end && next + Long.BYTES <= text.length; next += Long.BYTES) {
      long word = (long) LONGS.get(text, next);
      long found = ~word & HIGH_BITS & (between(word, '0', '9') | between(word, '@', '@'));
      if (found != 0) {
        return Math.min(end, next + Long.numberOfTrailingZeros(found) / Byte.SIZE);
      }
    }
    while (next < end && text[next] != '@' && (text[next] < '0' || text[next] > '9')) {
      next++;
    }
    return Math.min(end, next);
  }

  /** Whether the text has a sign with which an escape of a URL, of HTML or of JSON begins. */
  public static boolean hasEscapeSign(byte[] text, int start, int end) {
    long found = 0;
    int next = start;
    for (; next + Long.BYTES <= end; next += Long.BYTES) {
      long word = (long) LONGS.get(text, next);
      found |= ~word & (between(word, '%', '&') | between(word, '\\', '\\'));
    }
    for (; next < end; next++) {
      found |= text[next] == '%' || text[next] == '&' || text[next] == '\\' ? HIGH_BITS : 0;
    }
    return (found & HIGH_BITS) != 0;
  }

  /** Whether these are the 64 lower-case hex digits of a digest. */
  public static boolean isDigest(byte[] text, int start, int length) {
    long digits = length == 64 ? HIGH_BITS : 0;
    for (int next = start; next < start + length && digits != 0; next += Long.BYTES) {
      long word = (long) LONGS.get(text, next);
      digits &= ~word & (between(word, '0', '9') | between(word, 'a', 'f'));
    }
    return digits == HIGH_BITS;
  }

  /** For tables in which a collision costs only time. It is weak, and is never stored. */
  public static int quickHash(byte[] text, int start, int length) {
    long hash = length;
    int end = start + length;
    if (length < Long.BYTES) {
      for (int next = start; next < end; next++) {
        hash = hash << Byte.SIZE | (text[next] & 0xFF);
      }
    } else {
      for (int next = start; next + Long.BYTES < end; next += Long.BYTES) {
        hash = Long.rotateLeft((hash ^ (long) LONGS.get(text, next)) * 0x9E3779B97F4A7C15L, 23);
      }
      hash += (long) LONGS.get(text, end - Long.BYTES);
    }
    return (int) (((hash ^ (hash >>> Integer.SIZE)) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
  }

  /** Sets the high bit of each ASCII byte that lies in a range. */
  private static long between(long word, char first, char last) {
    long low = word & ~HIGH_BITS;
    return (low + (0x80 - first) * LOW_BITS) & ~(low + (0x7F - last) * LOW_BITS);
  }
}
