package dev.lethe.masking;

import dev.lethe.id.IdText;
import dev.lethe.record.Values;
import dev.lethe.text.Ascii;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * The text that is hashed for a value. Tokens are stored, so these rules are frozen: a change would
 * make old tokens unreachable.
 */
public final class CanonicalText {

  private CanonicalText() {}

  public static String of(Object value) {
    if (value instanceof Number number) {
      return Values.decimal(number)
          .map(exact -> exact.stripTrailingZeros().toPlainString())
          .orElseGet(number::toString);
    }
    if (value instanceof LocalDateTime local) {
      return local.toInstant(ZoneOffset.UTC).toString();
    }
    return IdText.canonical(Values.text(value));
  }

  /** True only for UTF-8 text that is its own canonical form, as most ids and addresses are. */
  public static boolean isPlain(byte[] text, int start, int length) {
    return isPlain(Ascii.kinds(text, start, length), text, start, length);
  }

  /** The same, where the kinds of its characters are known. */
  public static boolean isPlain(int kinds, byte[] text, int start, int length) {
    boolean mayBeFolded = (kinds & Ascii.CAPITAL) != 0 && ((kinds & Ascii.AT) != 0 || length == 36);
    return length > 0 && (kinds & Ascii.ODD) == 0 && !mayBeFolded && text[start] != '+';
  }
}
