package dev.lethe.scan;

import static java.util.stream.Collectors.groupingBy;

import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.Year;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Recognises birth dates and coordinates, which only their spread tells from other dates and
 * numbers.
 */
final class Measures {
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)([T ]\\d\\d:.*)?");
  private static final Pattern YEAR_LAST =
      Pattern.compile(
          "(?:\\d\\d?[-/. ]+(?:\\d\\d?|\\p{L}{3,10})|\\p{L}{3,10}\\.? \\d\\d?)[-/., ]+(\\d{4})");
  private static final Pattern POINT =
      Pattern.compile("(?i)(point ?)?\\(?(-?\\d{1,3}\\.\\d{3,})[,; ] ?(-?\\d{1,3}\\.\\d{3,})\\)?");

  private static final DateTimeFormatter UNAMBIGUOUS =
      DateTimeFormatter.ofPattern(
          "[uuuu-MM-dd][uuuu/MM/dd][MMM d[,] uuuu][d MMM uuuu][d.M.uuuu]", Locale.ENGLISH);

  private Measures() {}

  static Optional<Guess> birthDate(Column column, Year thisYear) {
    List<String> dates = column.spelt().distinct().toList();
    int[] ages =
        dates.stream()
            .flatMap(text -> year(text).stream())
            .mapToInt(year -> thisYear.getValue() - year)
            .sorted()
            .toArray();
    if (ages.length < 5 || ages.length < 0.9 * dates.size() || isASeries(dates)) {
      return Optional.empty();
    }
    int young = ages[ages.length / 10];
    int middle = ages[ages.length / 2];
    int old = ages[ages.length - 1 - ages.length / 10];
    // The dates of events crowd into some years, or towards the present.
    boolean spread =
        young >= 3 && middle >= 28 && old <= 120 && old - young >= (middle >= 48 ? 10 : 20);
    double confidence = ages.length < 30 ? 0.55 : 0.7;
    return spread ? Optional.of(new Guess(Kind.BIRTH_DATE, confidence)) : Optional.empty();
  }

  static boolean areDates(Column column) {
    return column
        .spelt()
        .anyMatch(text -> year(text).isPresent() || text.matches("[\\d/.-]{4,10}"));
  }

  private static Optional<Integer> year(String text) {
    return Stream.of(YEAR_FIRST, YEAR_LAST)
        .map(form -> form.matcher(text))
        .filter(Matcher::matches)
        .map(date -> Integer.valueOf(date.group(1)))
        .findFirst();
  }

  /**
   * Measurements come in order, or on the first of a month, and releases on one day of the week.
   */
  private static boolean isASeries(List<String> texts) {
    List<LocalDate> dates = texts.stream().flatMap(text -> date(text).stream()).toList();
    Predicate<Function<LocalDate, Object>> crowds =
        part ->
            dates.stream().collect(groupingBy(part, Collectors.counting())).values().stream()
                .anyMatch(same -> same > 4 + 0.4 * dates.size());
    long rises =
        IntStream.range(1, dates.size())
            .filter(i -> dates.get(i).isAfter(dates.get(i - 1)))
            .count();
    return crowds.test(LocalDate::getDayOfMonth)
        || crowds.test(LocalDate::getDayOfWeek)
        || (dates.size() >= 8 && rises > 0.9 * dates.size());
  }

  private static Optional<LocalDate> date(String text) {
    try {
      return Optional.of(LocalDate.from(UNAMBIGUOUS.parse(text, new ParsePosition(0))));
    } catch (DateTimeException otherSpelling) {
      return Optional.empty();
    }
  }

  static Optional<Guess> point(Column column) {
    return Guess.of(Kind.COORDINATES, column.share(Measures::isPoint), 0.8, 0.8, 0.9);
  }

  private static boolean isPoint(String text) {
    Matcher point = POINT.matcher(text);
    return point.matches()
        && Math.abs(Double.parseDouble(point.group(2))) <= 180
        && Math.abs(Double.parseDouble(point.group(3))) <= 180;
  }

  /** Whether two columns side by side can be a latitude and a longitude, in either order. */
  static boolean arePair(Column first, Column second) {
    double one = largestDegree(first);
    double other = largestDegree(second);
    return Math.min(one, other) > 0
        && Math.min(one, other) <= 90
        && Math.max(one, other) > 10
        && Math.max(one, other) <= 180;
  }

  /** Zero unless the values are as fine as a position needs, and no finer than a device gives. */
  private static double largestDegree(Column column) {
    List<BigDecimal> numbers =
        column
            .spelt()
            .filter(text -> text.matches("-?\\d{1,3}(\\.\\d{1,20})?"))
            .map(BigDecimal::new)
            .toList();
    long fine =
        numbers.stream()
            .map(number -> number.stripTrailingZeros().scale())
            .filter(scale -> scale >= 4 && scale <= 9)
            .count();
    if (numbers.size() < 3
        || numbers.size() != column.values().size()
        || fine < 0.7 * numbers.size()) {
      return 0;
    }
    return numbers.stream().mapToDouble(number -> number.abs().doubleValue()).max().orElse(0);
  }
}
