package dev.lethe.id;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Brings the spellings of an id or an address to one. Tokens and ledgers store the results, so
 * these rules are frozen.
 */
public final class IdText {
  private static final Pattern EMAIL =
      Pattern.compile("[^@\\s]{1,256}@[^@\\s.]{1,256}\\.[^@\\s]{1,256}");
  private static final Pattern UUID_SHAPE =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern INTERNATIONAL_PHONE =
      Pattern.compile("\\+[0-9][0-9 ()./\\u00A0-]{6,39}");
  private static final Pattern SIGNED_DECIMAL = Pattern.compile("\\+\\d{1,3}\\.\\d{1,8}");
  // Between letters of other scripts, the two joiners are a part of the spelling.
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "[\\p{Cf}&&[^\\u200C\\u200D]]|(?<!\\P{ASCII})[\\u200C\\u200D]|[\\u200C\\u200D](?!\\P{ASCII})");
  private static final Pattern ADDRESS =
      Pattern.compile("(?i)(?:[^<>@]{0,200}<(?:mailto:)?([^<>]{1,320})>|mailto:([^?]{1,320}))");
  private static final Pattern WHOLE_AS_REAL =
      Pattern.compile("-?(0|[1-9]\\d{0,38})\\.0{1,38}|[1-9]\\.\\d{1,15}E\\d{1,2}");
  private static final Pattern UUID_FORMS =
      Pattern.compile(
          "(?i)(?:urn:uuid:|\\{)?(\\p{XDigit}{8})(-?)(\\p{XDigit}{4})\\2(\\p{XDigit}{4})\\2(\\p{XDigit}{4})\\2(\\p{XDigit}{12})}?");

  private IdText() {}

  /** The text that is hashed. */
  public static String canonical(String written) {
    String text = Normalizer.normalize(written.strip(), Normalizer.Form.NFC);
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

  /** The form on which all spellings of a canonical text agree. */
  public static String plain(String canonical) {
    String plain = dashed(forLedger(canonical));
    return plain.isEmpty() ? canonical : plain;
  }

  /** As {@link #plain}, but 32 hex digits stay: released ledgers know many people by those. */
  public static String forLedger(String id) {
    String text = canonical(visible(id));
    Matcher address = ADDRESS.matcher(text);
    if (address.matches()) {
      String inner = canonical(requireNonNullElse(address.group(1), address.group(2)));
      return isEmail(inner) ? inner : text;
    }
    if (WHOLE_AS_REAL.matcher(text).matches()) {
      BigDecimal number = new BigDecimal(text).stripTrailingZeros();
      return number.scale() <= 0 ? number.toPlainString() : text;
    }
    return text;
  }

  /** Text without the characters that nobody can see in it. */
  public static String visible(String text) {
    String shown = INVISIBLE.matcher(text).replaceAll("");
    StringBuilder spaced = new StringBuilder(shown.length());
    shown.chars().forEach(next -> spaced.append(Character.isSpaceChar(next) ? ' ' : (char) next));
    return spaced.toString().trim();
  }

  private static String dashed(String text) {
    Matcher uuid = UUID_FORMS.matcher(text);
    return uuid.matches() ? uuid.replaceFirst("$1-$3-$4-$5-$6").toLowerCase(Locale.ROOT) : text;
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
