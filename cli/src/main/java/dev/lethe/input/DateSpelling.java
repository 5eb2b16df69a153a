package dev.lethe.input;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and times in the usual spellings, and gives them in ISO 8601. */
public final class DateSpelling {
  /** Which of day and month comes first, where the year comes last. */
  public enum Order {
    DMY,
    MDY
  }

  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(.*?),?[ T]+(\\d{1,2}):(\\d\\d)(:\\d\\d(?:[.,]\\d{1,9})?)? ?([AP]M)?"
              + " ?(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})|(\\d{4})(\\d\\d)(\\d\\d)");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d{1,2})[-/.] ?(\\d{1,2})[-/.] ?(\\d{4}|\\d\\d)");
  private static final List<DateTimeFormatter> NAMED =
      Stream.of("d MMM uuuu", "d MMMM uuuu", "MMM d uuuu", "MMMM d uuuu")
          .flatMap(pattern -> Stream.of(pattern, "EEE " + pattern, "EEEE " + pattern))
          .map(
              pattern ->
                  new DateTimeFormatterBuilder()
                      .parseCaseInsensitive()
                      .appendPattern(pattern)
                      .toFormatter(Locale.US)
                      .withResolverStyle(ResolverStyle.STRICT))
          .toList();

  private final @Nullable Order given;
  private final Map<String, Order> seen = new HashMap<>();

  DateSpelling(@Nullable Order given) {
    this.given = given;
  }

  /** ISO text, or the text as it was if it is no date. */
  String iso(String field, String text) {
    if (text.length() > 64) {
      return text;
    }
    String clean = text.replaceAll("[\\u00A0\\u202F]", " ").strip();
    Matcher time = TIME.matcher(clean);
    boolean timed = time.matches();
    return date(field, timed ? time.group(1) : clean)
        .map(day -> timed ? day + "T" + time(time) : day)
        .orElse(text);
  }

  private static String time(Matcher time) {
    int hour = Integer.parseInt(time.group(2));
    if (time.group(5) != null && hour <= 12) {
      hour = hour % 12 + (time.group(5).equalsIgnoreCase("PM") ? 12 : 0);
    }
    String zone = requireNonNullElse(time.group(6), "").replaceFirst("(?i)UTC|GMT", "Z");
    return String.format(
        Locale.ROOT,
        "%02d:%s%s%s",
        hour,
        time.group(3),
        requireNonNullElse(time.group(4), "").replace(',', '.'),
        zone);
  }

  private Optional<String> date(String field, String text) {
    Matcher first = YEAR_FIRST.matcher(text);
    if (first.matches()) {
      int from = first.group(1) == null ? 4 : 1;
      return Optional.of(iso(first.group(from), first.group(from + 1), first.group(from + 2)));
    }
    Matcher last = YEAR_LAST.matcher(text);
    if (last.matches()) {
      if (last.group(3).length() == 2) {
        throw new BadValue(
            "'" + field + "' has a year of two digits, which is ambiguous. Save it with four");
      }
      boolean dayFirst =
          order(field, Integer.parseInt(last.group(1)), Integer.parseInt(last.group(2)))
              == Order.DMY;
      return Optional.of(
          iso(last.group(3), last.group(dayFirst ? 2 : 1), last.group(dayFirst ? 1 : 2)));
    }
    String words =
        text.replaceAll("(?<=\\d)(st|nd|rd|th)\\b", "")
            .replaceAll("[-/.,\\s]+", " ")
            .replaceFirst("(?i)\\bsept\\b", "Sep");
    return NAMED.stream().flatMap(format -> parse(words, format).stream()).findFirst();
  }

  private Order order(String field, int first, int second) {
    if (given != null || first == second) {
      return requireNonNullElse(given, Order.DMY);
    }
    Order shown = first > 12 ? Order.DMY : Order.MDY;
    if ((first <= 12 && second <= 12) || seen.computeIfAbsent(field, name -> shown) != shown) {
      throw new BadValue(
          "'"
              + field
              + "' is ambiguous: the day or the month could come first. Give --date-order dmy or"
              + " --date-order mdy");
    }
    return shown;
  }

  private static String iso(String year, String month, String day) {
    return String.format(
        Locale.ROOT, "%s-%02d-%02d", year, Integer.parseInt(month), Integer.parseInt(day));
  }

  private static Optional<String> parse(String text, DateTimeFormatter format) {
    try {
      return Optional.of(LocalDate.parse(text, format).toString());
    } catch (DateTimeParseException another) {
      return Optional.empty();
    }
  }
}
