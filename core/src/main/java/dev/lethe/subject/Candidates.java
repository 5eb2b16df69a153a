package dev.lethe.subject;

import dev.lethe.text.Ascii;
import java.util.Arrays;

/**
 * Splits one UTF-8 text into the stretches that could be an email address, a phone number or an id.
 */
public final class Candidates {
  public static final int LEAST_PHONE_DIGITS = 8;

  private static final int MOST_PHONE_DIGITS = 18;
  private static final int LONGEST_ADDRESS_PART = 255;
  private static final int ALPHANUMERIC = 1;
  private static final int ENDS_WORD = 2;
  private static final int IN_LOCAL_PART = 4;
  private static final int IN_DOMAIN = 8;
  private static final int IN_PHONE = 16;
  private static final int AT = 32;
  private static final int NOT_PLAIN = 64;
  private static final byte[] CLASSES = new byte[256];

  static {
    for (int next = 0; next < 128; next++) {
      CLASSES[next] =
          (byte)
              ((Character.isLetterOrDigit(next) ? ALPHANUMERIC : 0)
                  | (next <= ' ' || "\",;<>()[]{}\\`".indexOf(next) >= 0 ? ENDS_WORD : 0)
                  | ("._+-'".indexOf(next) >= 0 ? IN_LOCAL_PART : 0)
                  | (".-".indexOf(next) >= 0 ? IN_DOMAIN : 0)
                  | (" .-/()".indexOf(next) >= 0 ? IN_PHONE : 0)
                  | (next == '@' ? AT : 0)
                  | (Character.isUpperCase(next) ? NOT_PLAIN : 0));
    }
    Arrays.fill(CLASSES, 128, 256, (byte) NOT_PLAIN);
  }

  /** What a stretch looks like. */
  public enum Kind {
    EMAIL,
    PHONE,
    ID
  }

  /** Gets each stretch. They may overlap. */
  public interface Visitor {
    /** With {@code plain}, the stretch is known to be printable ASCII with no capital. */
    void visit(Kind kind, int from, int to, boolean plain);
  }

  private final byte[] text;
  private final int start;
  private final int end;
  private final Visitor visitor;

  /** Of the word at hand. */
  private boolean plain;

  /**
   * Where the digits begin that follow a country's code. They are that country's number, and no
   * other's.
   */
  private int afterCountry = -1;

  public Candidates(byte[] text, int start, int length, Visitor visitor) {
    this.text = text;
    this.start = start;
    this.end = start + length;
    this.visitor = visitor;
  }

  /**
   * Visits the email addresses, the phone numbers, and the ids that have one of these rising
   * lengths.
   */
  public void visit(int firstDigitOrAt, int[] idLengths) {
    boolean oneWord = false;
    for (int at = firstDigitOrAt; at < end; at = Ascii.nextDigitOrAt(text, at, end)) {
      int from = at;
      int classes = 0;
      while (from > start && !is(from - 1, ENDS_WORD)) {
        classes |= CLASSES[text[--from] & 0xFF];
      }
      int to = at;
      for (int next; to < end && ((next = CLASSES[text[to] & 0xFF]) & ENDS_WORD) == 0; to++) {
        classes |= next;
      }
      plain = (classes & NOT_PLAIN) == 0;
      if ((classes & AT) != 0) {
        addresses(from, to);
      }
      ids(from, to, idLengths);
      phones(at, to);
      oneWord = to - from == end - start;
      at = to;
    }
    // An id with a space or a comma in it is found only as a whole value.
    if (!oneWord
        && Arrays.binarySearch(idLengths, end - start) >= 0
        && isAlphanumeric(start)
        && isAlphanumeric(end - 1)) {
      visitor.visit(Kind.ID, start, end, false);
    }
  }

  private void addresses(int from, int to) {
    for (int at = from; at < to; at++) {
      if (text[at] == '@') {
        address(at, at + 1);
      }
    }
  }

  private void ids(int from, int to, int[] lengths) {
    for (int first = from; lengths.length > 0 && first + lengths[0] <= to; first++) {
      if (isAlphanumeric(first) && beginsWord(first)) {
        for (int i = 0; i < lengths.length && first + lengths[i] <= to; i++) {
          int last = first + lengths[i];
          if (isAlphanumeric(last - 1) && !isAlphanumeric(last)) {
            visitor.visit(Kind.ID, first, last, plain);
          }
        }
      }
    }
  }

  // The longest address counts, so that ann@example.com is not found in mary.ann@example.com.
  private void address(int sign, int domain) {
    int from = sign;
    while (from > start
        && sign - from < LONGEST_ADDRESS_PART
        && (isAlphanumeric(from - 1) || is(from - 1, IN_LOCAL_PART))
        && !isEllipsis(from - 2)) {
      from--;
    }
    int to = domain;
    while (to - domain < LONGEST_ADDRESS_PART
        && to < end
        && (isAlphanumeric(to) || is(to, IN_DOMAIN))
        && !isEllipsis(to)) {
      to++;
    }
    while (to > domain && !isAlphanumeric(to - 1)) {
      to--;
    }
    int dot = to - 1;
    while (dot > domain && text[dot] != '.') {
      dot--;
    }
    // A sentence may follow with no space: ann@example.com.Thanks
    boolean runsOn =
        dot > domain
            && dot + 2 < to
            && Character.isUpperCase(text[dot + 1])
            && Character.isLowerCase(text[dot + 2]);
    for (; from < sign && to > domain; from++) {
      visitor.visit(Kind.EMAIL, from, to, plain);
      if (runsOn) {
        visitor.visit(Kind.EMAIL, from, dot, plain);
      }
      if (isAlphanumeric(from)) {
        return;
      }
    }
  }

  private boolean isEllipsis(int at) {
    return at >= start && at + 1 < end && text[at] == '.' && text[at + 1] == '.';
  }

  /**
   * Visits each run of whole groups of digits that begins in this word and is as long as a phone
   * number.
   */
  private void phones(int from, int to) {
    for (int at = from; at < to && at + LEAST_PHONE_DIGITS <= end; at++) {
      if (isDigit(at) && at != afterCountry && beginsWord(at)) {
        int groupEnd = endOfDigits(at);
        boolean international = at > start && text[at - 1] == '+';
        afterCountry = international && groupEnd - at <= 3 ? nextGroup(groupEnd) : afterCountry;
        if (groupEnd - at >= LEAST_PHONE_DIGITS || nextGroup(groupEnd) > 0) {
          phonesFrom(international ? at - 1 : at, at);
        }
      }
      // No number begins inside a run of letters and digits.
      while (at < to && is(at, ALPHANUMERIC)) {
        at++;
      }
    }
  }

  private void phonesFrom(int from, int firstDigit) {
    int digits = 0;
    int opened =
        from > start
                && text[from - 1] == '('
                && endOfDigits(firstDigit) < end
                && text[endOfDigits(firstDigit)] == ')'
            ? from - 1
            : from;
    for (int at = firstDigit; at >= 0 && digits <= MOST_PHONE_DIGITS; at = nextGroup(at)) {
      int groupEnd = endOfDigits(at);
      digits += groupEnd - at;
      at = groupEnd;
      // An x begins an extension.
      if (digits >= LEAST_PHONE_DIGITS
          && digits <= MOST_PHONE_DIGITS
          && (!isAlphanumeric(at) || text[at] == 'x')) {
        visitor.visit(Kind.PHONE, opened, at, false);
      }
    }
  }

  /** Where the next digits of the same number begin, or -1. */
  private int nextGroup(int groupEnd) {
    int at = groupEnd;
    while (at < end && at - groupEnd < 3 && (is(at, IN_PHONE) || isSpaceOrDash(at))) {
      at += text[at] >= 0 ? 1 : text[at] == (byte) 0xC2 ? 2 : 3;
    }
    return at < end && isDigit(at) ? at : -1;
  }

  // The no-break space, and the spaces and dashes of Unicode's general punctuation.
  private boolean isSpaceOrDash(int at) {
    return at + 2 < end
        && ((text[at] == (byte) 0xC2 && text[at + 1] == (byte) 0xA0)
            || (text[at] == (byte) 0xE2 && text[at + 1] == (byte) 0x80));
  }

  private int endOfDigits(int from) {
    int at = from;
    while (at < end && isDigit(at)) {
      at++;
    }
    return at;
  }

  private boolean beginsWord(int at) {
    return at == start || !isAlphanumeric(at - 1);
  }

  /** Letters of scripts that have no spaces between words, such as Chinese, end a word instead. */
  private boolean isAlphanumeric(int at) {
    if (at >= end || text[at] >= 0) {
      return at < end && is(at, ALPHANUMERIC);
    }
    int lead = at;
    while (lead > start && at - lead < 3 && (text[lead] & 0xC0) == 0x80) {
      lead--;
    }
    int first = text[lead] & 0xFF;
    return (first >= 0xC3 && first <= 0xDF) || first == 0xE1;
  }

  private boolean isDigit(int at) {
    return text[at] >= '0' && text[at] <= '9';
  }

  private boolean is(int at, int kind) {
    return (CLASSES[text[at] & 0xFF] & kind) != 0;
  }
}
