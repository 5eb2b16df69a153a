package dev.lethe.input;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Refusal;
import dev.lethe.id.IdText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers with group separators, decimal commas and other minus signs. */
public final class NumberSpelling {
  /** The character between the whole part and the fraction. */
  public enum Mark {
    POINT,
    COMMA
  }

  private static final Pattern EITHER_WAY = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern PARTS =
      Pattern.compile("([+-]?)([\\d.,' ]{1,400})([eE][+-]?\\d{1,3})?");

  private final @Nullable Mark given;
  private boolean commasLikely;
  private boolean guessedPoint;

  NumberSpelling(@Nullable Mark given) {
    this.given = given;
  }

  /** After this, 1.234 is in doubt too. */
  void expectCommas() {
    commasLikely = true;
  }

  /** Plain decimal text, or the text as it was if it is no number. */
  String plain(String field, String text) {
    Matcher parts =
        PARTS.matcher(
            text.replaceAll("[\\u00A0\\u202F\\u2009]", " ")
                .strip()
                .replace('\u2212', '-')
                .replace('\u2019', '\'')
                .replaceFirst("^\\((.*)\\)$", "-$1")
                .replaceFirst("^([^-]+)-$", "-$1"));
    if (!parts.matches()) {
      return text;
    }
    String digits = parts.group(2);
    char mark = mark(field, digits) == Mark.COMMA ? ',' : '.';
    int at = digits.indexOf(mark);
    String whole = at < 0 ? digits : digits.substring(0, at);
    String fraction = at < 0 ? "" : digits.substring(at + 1);
    boolean grouped = whole.matches("[1-9]\\d{0,2}([.,' ]\\d{3})+|[1-9]\\d?(,\\d\\d)+,\\d{3}");
    if (!(grouped || whole.matches("\\d*"))
        || !fraction.matches("\\d*")
        || (whole + fraction).isEmpty()) {
      return text;
    }
    commasLikely |= given == null && mark == ',' && !digits.matches("[\\d' ]*");
    if (commasLikely && guessedPoint) {
      throw new Refusal(
          "The file has decimal commas, and an earlier number whose point could mark thousands."
              + " Give --decimal-mark point or --decimal-mark comma.");
    }
    return parts.group(1)
        + (whole.isEmpty() ? "0" : IdText.digits(whole))
        + (fraction.isEmpty() ? "" : "." + fraction)
        + requireNonNullElse(parts.group(3), "");
  }

  private Mark mark(String field, String digits) {
    if (given != null) {
      return given;
    }
    int comma = digits.lastIndexOf(',');
    int point = digits.lastIndexOf('.');
    if (EITHER_WAY.matcher(digits).matches() && (comma >= 0 || commasLikely)) {
      throw new BadValue(
          "'"
              + field
              + "' is ambiguous: its separator could mark thousands or decimals. Give"
              + " --decimal-mark point or --decimal-mark comma");
    }
    guessedPoint |= EITHER_WAY.matcher(digits).matches();
    boolean commaLast = comma > point;
    boolean repeated = digits.indexOf(commaLast ? ',' : '.') != Math.max(comma, point);
    return commaLast != repeated ? Mark.COMMA : Mark.POINT;
  }
}
