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

  /** All but the lower-case hex digits. */
  public static final int NOT_HEX = 16;

  private static final byte[] KINDS = new byte[256];
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  static {
    for (int next = 0; next < KINDS.length; next++) {
      KINDS[next] =
          (byte)
              ((next <= ' ' || next >= 0x7F ? ODD : 0)
                  | (next >= 'A' && next <= 'Z' ? CAPITAL : 0)
                  | (next == '@' ? AT : 0)
                  | (next == '*' ? STAR : 0)
                  | ("0123456789abcdef".indexOf(next) < 0 ? NOT_HEX : 0));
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

  public static boolean isAscii(byte[] text, int start, int length) {
    long bits = 0;
    int next = start;
    for (; next + Long.BYTES <= start + length; next += Long.BYTES) {
      bits |= (long) LONGS.get(text, next);
    }
    for (; next < start + length; next++) {
      bits |= text[next];
    }
    return (bits & 0x8080808080808080L) == 0;
  }
}
