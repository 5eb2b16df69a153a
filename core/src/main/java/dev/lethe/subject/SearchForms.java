package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.json.Json;
import dev.lethe.masking.CanonicalText;
import dev.lethe.text.Ascii;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The other ways in which people and programs write one id or address. The canonical text is
 * frozen, so these are searched beside it. None of them may stand for someone else: 007 is not 7.
 */
public final class SearchForms {
  // Between letters of other scripts, the two joiners are a part of the spelling.
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "[\\p{Cf}&&[^\\u200C\\u200D]]|(?<!\\P{ASCII})[\\u200C\\u200D]|[\\u200C\\u200D](?!\\P{ASCII})");
  private static final Pattern ADDRESS =
      Pattern.compile("(?i)(?:[^<>@]{0,200}<(?:mailto:)?([^<>]{1,320})>|mailto:([^?]{1,320}))");
  private static final Pattern WHOLE_AS_REAL =
      Pattern.compile("-?(0|[1-9]\\d{0,38})\\.0{1,38}|[1-9]\\.\\d{1,15}E\\d{1,2}");
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,76}(\\.\\d{1,38})?");
  private static final Pattern UUID_FORMS =
      Pattern.compile(
          "(?i)(?:urn:uuid:|\\{)?(\\p{XDigit}{8})(-?)(\\p{XDigit}{4})\\2(\\p{XDigit}{4})\\2(\\p{XDigit}{4})\\2(\\p{XDigit}{12})}?");

  private SearchForms() {}

  /** The canonical text and, where that differs, the form on which all spellings agree. */
  public static List<String> of(Object value) {
    String canonical = CanonicalText.of(value);
    if (!(value instanceof String) || isItsOwnForm(canonical)) {
      return List.of(canonical);
    }
    String plain = dashed(forLedger(canonical));
    return plain.equals(canonical) || plain.isEmpty()
        ? List.of(canonical)
        : List.of(canonical, plain);
  }

  public static String plain(Object value) {
    List<String> forms = of(value);
    return forms.get(forms.size() - 1);
  }

  /** As {@link #plain}, but 32 hex digits stay: released ledgers know many people by those. */
  public static String forLedger(String id) {
    String text = CanonicalText.of(visible(id));
    Matcher address = ADDRESS.matcher(text);
    if (address.matches()) {
      String inner = CanonicalText.of(requireNonNullElse(address.group(1), address.group(2)));
      return CanonicalText.isEmail(inner) ? inner : text;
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

  /** The number that an id would be in a column of numbers, if it can be one. */
  public static Optional<BigDecimal> number(String id) {
    return Optional.of(plain(id))
        .filter(text -> NUMBER.matcher(text).matches())
        .map(text -> new BigDecimal(text).stripTrailingZeros());
  }

  /** What else a column that is hashed may have received for this id. */
  public static Stream<String> beforeHashing(String id) {
    String plain = plain(id);
    // An earlier Lethe hashed Avro's JSON form of a union as it stood.
    Stream<String> any = Stream.of(plain + "\u00A0", Json.write(Map.of("string", plain)));
    return plain.matches("0|-?[1-9]\\d{0,18}")
        ? Stream.concat(
            any, Stream.of(plain + ".0", "{\"long\":" + plain + "}", "{\"int\":" + plain + "}"))
        : any;
  }

  /** False only for printable ASCII that has no form but its canonical one. It is cheap to ask. */
  public static boolean mayHaveAnother(byte[] text, int start, int length) {
    byte last = text[start + length - 1];
    if (length == 32
        || last == '>'
        || last == '}'
        || text[start] == '{'
        || (length > 8 && (text[start + 3] == ':' || text[start + 6] == ':'))) {
      return true;
    }
    int next = start;
    while (next < start + length - 1
        && (text[next] == '-' || (text[next] >= '0' && text[next] <= '9'))) {
      next++;
    }
    return next > start && text[next] == '.';
  }

  private static boolean isItsOwnForm(String canonical) {
    byte[] text = canonical.getBytes(UTF_8);
    return text.length == 0
        || ((Ascii.kinds(text, 0, text.length) & Ascii.ODD) == 0
            && !mayHaveAnother(text, 0, text.length));
  }

  private static String dashed(String text) {
    Matcher uuid = UUID_FORMS.matcher(text);
    return uuid.matches() ? uuid.replaceFirst("$1-$3-$4-$5-$6").toLowerCase(Locale.ROOT) : text;
  }
}
