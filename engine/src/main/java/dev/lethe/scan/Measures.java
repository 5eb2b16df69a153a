package dev.lethe.scan;

import static java.util.stream.Collectors.groupingBy;

import dev.lethe.record.Values;
import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.Year;
import java.time.ZoneOffset;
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

  static Optional<Guess> birthDate(Column column) {
    List<String> dates = column.values().stream().map(Values::text).distinct().toList();
    int[] ages =
        dates.stream()
            .flatMap(text -> year(text).stream())
            .mapToInt(year -> Year.now(ZoneOffset.UTC).getValue() - year)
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
    return Optional.of(new Guess(Kind.BIRTH_DATE, ages.length < 30 ? 0.55 : 0.7))
        .filter(any -> spread);
  }

  static boolean areDates(Column column) {
    return column.values().stream()
        .map(Values::text)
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
    return crowds.test(LocalDate::getDayOfMonth)
        || crowds.test(LocalDate::getDayOfWeek)
        || (dates.size() >= 8
            && IntStream.range(1, dates.size())
                    .filter(i -> dates.get(i).isAfter(dates.get(i - 1)))
                    .count()
                > 0.9 * dates.size());
  }

  private static Optional<LocalDate> date(String text) {
    try {
      return Optional.of(LocalDate.from(UNAMBIGUOUS.parse(text, new ParsePosition(0))));
    } catch (DateTimeException otherSpelling) {
      return Optional.empty();
    }
  }

  static Optional<Guess> point(Column column) {
    return Guess.of(
        Kind.COORDINATES,
        column.share(
            text ->
                Stream.of(POINT.matcher(text))
                    .filter(Matcher::matches)
                    .anyMatch(
                        point ->
                            Math.abs(Double.parseDouble(point.group(2))) <= 180
                                && Math.abs(Double.parseDouble(point.group(3))) <= 180)),
        0.8,
        0.8,
        0.9);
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
        column.values().stream()
            .map(Values::text)
            .filter(text -> text.matches("-?\\d{1,3}(\\.\\d{1,20})?"))
            .map(BigDecimal::new)
            .toList();
    boolean fine =
        numbers.size() >= 3
            && numbers.size() == column.values().size()
            && numbers.stream()
                    .filter(
                        number ->
                            number.stripTrailingZeros().scale() >= 4
                                && number.stripTrailingZeros().scale() <= 9)
                    .count()
                >= 0.7 * numbers.size();
    return fine
        ? numbers.stream().mapToDouble(number -> number.abs().doubleValue()).max().orElse(0)
        : 0;
  }
}
