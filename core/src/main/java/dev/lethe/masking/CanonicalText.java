package dev.lethe.masking;

import dev.lethe.record.Values;
import dev.lethe.text.Ascii;
import java.text.Normalizer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The text that is hashed for a value. Tokens are stored, so these rules are frozen: a change would
 * make old tokens unreachable.
 */
public final class CanonicalText {
  private static final Pattern EMAIL =
      Pattern.compile("[^@\\s]{1,256}@[^@\\s.]{1,256}\\.[^@\\s]{1,256}");
  private static final Pattern UUID_SHAPE =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern INTERNATIONAL_PHONE =
      Pattern.compile("\\+[0-9][0-9 ()./\\u00A0-]{6,39}");
  private static final Pattern SIGNED_DECIMAL = Pattern.compile("\\+\\d{1,3}\\.\\d{1,8}");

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
    String text = Normalizer.normalize(Values.text(value).strip(), Normalizer.Form.NFC);
    if (isEmail(text) || (text.length() == 36 && UUID_SHAPE.matcher(text).matches())) {
      return text.toLowerCase(Locale.ROOT);
    }
    if (text.startsWith("+") && INTERNATIONAL_PHONE.matcher(text).matches()) {
      String digits = digits(text);
      if (digits.length() >= 7
          && digits.length() <= 15
          && !SIGNED_DECIMAL.matcher(text).matches()) {
        return "+" + digits;
      }
    }
    return text;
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

  public static boolean isEmail(String text) {
    return text.indexOf('@') > 0 && EMAIL.matcher(text).matches();
  }

  public static String digits(String text) {
    StringBuilder digits = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= '0' && text.charAt(i) <= '9') {
        digits.append(text.charAt(i));
      }
    }
    return digits.toString();
  }
}
