package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.id.IdText;
import dev.lethe.json.Json;
import dev.lethe.masking.CanonicalText;
import dev.lethe.text.Ascii;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The other ways in which people and programs write one id or address. The canonical text is
 * frozen, so these are searched beside it. None of them may stand for someone else: 007 is not 7.
 */
public final class SearchForms {
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,76}(\\.\\d{1,38})?");

  private SearchForms() {}

  /** The canonical text and, where that differs, the form on which all spellings agree. */
  public static List<String> of(Object value) {
    String canonical = CanonicalText.of(value);
    if (!(value instanceof String) || isItsOwnForm(canonical)) {
      return List.of(canonical);
    }
    String plain = IdText.plain(canonical);
    return plain.equals(canonical) ? List.of(canonical) : List.of(canonical, plain);
  }

  public static String plain(Object value) {
    List<String> forms = of(value);
    return forms.get(forms.size() - 1);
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
}
