package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells from the text around it whether a stretch that equals somebody's number or id reads as one.
 * It is asked only after a match, so it need not be fast.
 */
final class Surroundings {
  private static final int REACH = 48;
  private static final int CARD_GROUP = 4;
  private static final int LONG_NUMBER = 10;

  private static final String YEAR = "(?:19|20)\\d\\d";
  private static final String MONTH = "(?:0?[1-9]|1[0-2])";
  private static final String DAY = "(?:0?[1-9]|[12]\\d|3[01])";
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final String MONEY =
      "(?:\\p{Sc}|(?<!\\p{L})(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|DKK|SEK|NOK|PLN|BRL|kr\\.?"
          + "|euros?|dollars?)(?!\\p{L}))";

  /** Dates, spans of years, times, IP addresses, version numbers, and thousands with dots. */
  private static final Pattern OTHER_NUMBER =
      Pattern.compile(
          String.join(
              "|",
              whole(YEAR + "[-/.]" + MONTH + "[-/.]" + DAY),
              whole(DAY + "[-/.]" + DAY + "[-/.]" + YEAR),
              whole(DAY + "[/.]" + DAY + "[/.]\\d\\d"),
              whole(YEAR + "[-/]" + YEAR),
              "(?<!\\d ?)" + YEAR + " " + MONTH + " " + DAY + "(?!\\d)",
              "(?<!\\d ?)" + DAY + "\\.? " + MONTH + "\\.? " + YEAR + "(?!\\d)",
              "(?<!\\d)[0-2]?\\d:[0-5]\\d(?::[0-5]\\d(?:[.,]\\d+)?)?(?!\\d)",
              whole(OCTET + "(?:\\." + OCTET + "){3}"),
              whole("\\d+(?:\\.\\d+)*\\.\\d(?:\\.\\d+)*"),
              whole("[1-9]\\d?(?:\\.\\d{3})+"),
              whole("[1-9]\\d*\\.\\d{1,2}")));

  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern DIALLED = Pattern.compile("\\(?\\+.*|\\(\\d+\\).*");
  private static final Pattern DECIMAL = Pattern.compile("(?:0|[1-9]\\d*)\\.\\d+");
  private static final Pattern BEGINS_AS_DATE =
      Pattern.compile(YEAR + "(?:0[1-9]|1[0-2])[0-3]\\d.*");
  private static final Pattern GROUP = Pattern.compile("\\d+");
  private static final Pattern LABEL =
      Pattern.compile("(?i).*(?:tel|phone|mobile?|cell|call(?:er)?|fax|sms|whatsapp|msisdn)");

  // What precedes a stretch is matched at its end, and what follows at its beginning.
  private static final Pattern AMOUNT_BEFORE =
      Pattern.compile("(?:(?<!\\d\\h?)" + MONEY + "|\\b(?i:version|build))\\h?\\z");
  private static final Pattern AMOUNT_AFTER =
      Pattern.compile("^(?:\\h?" + MONEY + "(?!\\h?\\d)|\\h?%(?!\\p{XDigit}))");
  private static final Pattern CENTS_AFTER = Pattern.compile("^,\\d\\d(?![\\d,]|[-./:]\\d)");
  private static final Pattern WHOLE_AMOUNT =
      Pattern.compile("[1-9]\\d{0,8}|[1-9]\\d{0,2}(?:\\D\\d{3})+");
  private static final Pattern FRACTION_BEFORE = Pattern.compile("\\d\\.\\z");
  private static final Pattern FRACTION_AFTER = Pattern.compile("^\\.\\d");
  private static final Pattern DIGITS_BEFORE = Pattern.compile("(\\d+)[-.]\\z");
  private static final Pattern DIGITS_AFTER = Pattern.compile("^[-.](\\d+)");
  private static final Pattern WORD_BEFORE = Pattern.compile("([\\p{Alpha}\\d]+)[-_]\\z");
  private static final Pattern WORD_AFTER = Pattern.compile("^[-_]([\\p{Alpha}\\d]+)");
  private static final Pattern GROUPS_BEFORE =
      Pattern.compile("(?<![\\d:./-])(?:[+(]*\\d+\\)?\\h)+\\z");
  private static final Pattern GROUPS_AFTER = Pattern.compile("^(?:\\h\\d+(?![:./-]?\\d))+");

  private final String before;
  private final String stretch;
  private final String after;

  Surroundings(byte[] text, int start, int end, int from, int to) {
    int first = Math.max(start, from - REACH);
    this.before = new String(text, first, from - first, UTF_8);
    this.stretch = new String(text, from, to - from, UTF_8);
    String following = new String(text, to, Math.min(REACH, end - to), UTF_8);
    // A long number that has been through a column of real numbers is still the same one.
    this.after =
        to - from >= LONG_NUMBER ? following.replaceFirst("^\\.0(?![-./]?\\d)", "") : following;
  }

  private static String whole(String number) {
    return "(?<!\\d[-./]?)" + number + "(?![-./]?\\d)";
  }

  boolean readsAs(Candidates.Kind kind) {
    return switch (kind) {
      case EMAIL -> true;
      case PHONE -> readsAsPhone();
      case ID -> readsAsId();
    };
  }

  private boolean readsAsPhone() {
    if (DIALLED.matcher(stretch).matches()) {
      return true;
    }
    return !DECIMAL.matcher(stretch).matches()
        && !overlaps(OTHER_NUMBER)
        && !overlaps(UUID)
        && !isAmount()
        && !isJoinedToDigits()
        && !isJoinedToCode(found(WORD_BEFORE, before))
        && !isJoinedToCode(found(WORD_AFTER, after))
        && !isWithinGroups();
  }

  private boolean readsAsId() {
    if (UUID.matcher(stretch).matches()) {
      return true;
    }
    boolean isNumber = GROUP.matcher(stretch).matches();
    // AB-12-34 begins AB-12-34-5, while user-AB1234 and AB1234-2 are AB1234's.
    boolean goesOn = stretch.contains("-") && DIGITS_AFTER.matcher(after).find();
    return !overlaps(UUID)
        && !goesOn
        && !(isNumber && (isAmount() || FRACTION_BEFORE.matcher(before).find()))
        && !(isNumber && FRACTION_AFTER.matcher(after).find());
  }

  private boolean overlaps(Pattern other) {
    return other
        .matcher(before + stretch + after)
        .results()
        .anyMatch(
            match ->
                match.start() < before.length() + stretch.length()
                    && match.end() > before.length());
  }

  private boolean isAmount() {
    // A comma on both sides parts the cells of a pasted line.
    boolean hasCents =
        WHOLE_AMOUNT.matcher(stretch).matches()
            && !before.endsWith(",")
            && CENTS_AFTER.matcher(after).find();
    return hasCents || AMOUNT_BEFORE.matcher(before).find() || AMOUNT_AFTER.matcher(after).find();
  }

  /** But for North America's 1, and for a dash between two whole numbers. */
  private boolean isJoinedToDigits() {
    String first = found(DIGITS_BEFORE, before);
    boolean dialsOut = first.matches("0*1") && digits(stretch) == LONG_NUMBER;
    return (!dialsOut && isPart(first, FRACTION_BEFORE.matcher(before).find()))
        || isPart(found(DIGITS_AFTER, after), FRACTION_AFTER.matcher(after).find());
  }

  private boolean isPart(String group, boolean byDot) {
    return !group.isEmpty() && (byDot || group.length() != stretch.length());
  }

  /** As in INV-20260314. A long number in a name, such as voicemail_4155550132, is still one. */
  private boolean isJoinedToCode(String word) {
    if (word.isEmpty() || GROUP.matcher(word).matches() || LABEL.matcher(word).matches()) {
      return false;
    }
    boolean bare = GROUP.matcher(stretch).matches();
    return word.matches("[A-Z]+|.*\\d.*")
        || (bare && (stretch.length() < LONG_NUMBER || BEGINS_AS_DATE.matcher(stretch).matches()));
  }

  /** As the end of another phone number is, or some groups of a card's. */
  private boolean isWithinGroups() {
    String leading = found(GROUPS_BEFORE, before);
    boolean dialled = leading.matches("[+(0].*");
    if (dialled
        && digits(leading) < Candidates.LEAST_PHONE_DIGITS
        && digits(stretch) < LONG_NUMBER) {
      return true;
    }
    List<Integer> widths = widths(stretch);
    if (widths.size() < 2 || widths.stream().distinct().count() > 1) {
      return false;
    }
    int width = widths.get(0);
    // A house number or a distance often follows a number, and only a short one can end a longer.
    return width == CARD_GROUP
        ? widths(leading + " " + found(GROUPS_AFTER, after)).contains(CARD_GROUP)
        : digits(stretch) == Candidates.LEAST_PHONE_DIGITS && isBegunBy(widths(leading), width);
  }

  // Enough groups for a number of their own are the one before it in a list.
  private static boolean isBegunBy(List<Integer> groups, int width) {
    return !groups.isEmpty()
        && groups.stream().allMatch(other -> other == width)
        && groups.size() * width < Candidates.LEAST_PHONE_DIGITS;
  }

  private static List<Integer> widths(String text) {
    return GROUP.matcher(text).results().map(MatchResult::group).map(String::length).toList();
  }

  private static int digits(String text) {
    return widths(text).stream().mapToInt(Integer::intValue).sum();
  }

  /** The pattern's group if it has one, or else all that it matches. */
  private static String found(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? matcher.group(matcher.groupCount()) : "";
  }
}
