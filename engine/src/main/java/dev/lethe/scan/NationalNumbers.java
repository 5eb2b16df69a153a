package dev.lethe.scan;

import static org.apache.commons.validator.routines.checkdigit.EAN13CheckDigit.EAN13_CHECK_DIGIT;
import static org.apache.commons.validator.routines.checkdigit.LuhnCheckDigit.LUHN_CHECK_DIGIT;
import static org.apache.commons.validator.routines.checkdigit.VerhoeffCheckDigit.VERHOEFF_CHECK_DIGIT;

import dev.lethe.id.IdText;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The forms of many countries' personal numbers. Where the form is only digits, a check digit must
 * hold.
 */
final class NationalNumbers {
  private static final String MONTH_DAY = "(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])";
  private static final String DAY_MONTH = "(0[1-9]|[12]\\d|3[01])(0[1-9]|1[0-2])";

  /** The test gets the number's digits alone. */
  private record Form(String country, Pattern written, Predicate<String> checks) {
    boolean fits(String text) {
      return written.matcher(text).matches() && checks.test(IdText.digits(text));
    }
  }

  private static final List<Form> FORMS =
      List.of(
          form("United States", "(?!000|666|9)\\d{3}[- ](?!00)\\d{2}[- ](?!0000)\\d{4}"),
          form("United Kingdom", "[A-Z]{2} ?\\d\\d ?\\d\\d ?\\d\\d ?[A-DT]"),
          form("Italy", "[A-Z]{6}\\d\\d[A-EHLMPRST]\\d\\d[A-Z]\\d{3}[A-Z]"),
          form("Spain", "(\\d{8}|[XYZ]\\d{7})-?[TRWAGMYFPDXBNJZSQVHLCKE]"),
          form("Mexico", "[A-Z]{4}\\d\\d" + MONTH_DAY + "[HM][A-Z]{5}\\w\\d"),
          form("Finland", DAY_MONTH + "\\d\\d[-+A-F]\\d{3}[0-9A-Y]"),
          form("Denmark", DAY_MONTH + "\\d\\d-\\d{4}"),
          form("South Korea", "\\d\\d" + MONTH_DAY + "-[1-8]\\d{6}"),
          form("China", "[1-8]\\d{5}(19|20)\\d\\d" + MONTH_DAY + "\\d{3}[\\dX]"),
          form("India, for tax", "[A-Z]{3}P[A-Z]\\d{4}[A-Z]"),
          form("Singapore", "[STFGM]\\d{7}[A-Z]"),
          form("Chile", "\\d{1,2}\\.\\d{3}\\.\\d{3}-[\\dkK]"),
          form("Czechia", "\\d\\d[0156]\\d[0-3]\\d/\\d{3,4}"),
          form("Brazil", "\\d{3}\\.\\d{3}\\.\\d{3}-\\d\\d"),
          form(
              "Brazil",
              "\\d{11}",
              digits -> sum(digits, 10, 9, 8, 7, 6, 5, 4, 3, 2) * 10 % 11 % 10 == at(digits, 9)),
          form("Canada", "\\d{3}[- ]?\\d{3}[- ]?\\d{3}", LUHN_CHECK_DIGIT::isValid),
          form(
              "Sweden",
              "(19|20)?\\d\\d" + MONTH_DAY + "[-+]?\\d{4}",
              digits -> LUHN_CHECK_DIGIT.isValid(digits.substring(digits.length() - 10))),
          form("South Africa", "\\d\\d" + MONTH_DAY + "\\d{7}", LUHN_CHECK_DIGIT::isValid),
          form("India", "[2-9]\\d{3} ?\\d{4} ?\\d{4}", VERHOEFF_CHECK_DIGIT::isValid),
          form("Switzerland", "756\\.?\\d{4}\\.?\\d{4}\\.?\\d\\d", EAN13_CHECK_DIGIT::isValid),
          form("France", "[12]( ?\\d){14}", NationalNumbers::passesMod97),
          form(
              "Belgium",
              "\\d\\d\\.?\\d\\d\\.?\\d\\d-?\\d{3}\\.?\\d\\d",
              digits -> passesMod97(digits) || passesMod97("2" + digits)),
          form(
              "Netherlands", "\\d{9}", digits -> sum(digits, 9, 8, 7, 6, 5, 4, 3, 2, -1) % 11 == 0),
          form(
              "Australia",
              "\\d{3} ?\\d{3} ?\\d{3}",
              digits -> sum(digits, 1, 4, 3, 7, 5, 8, 6, 9, 10) % 11 == 0),
          form(
              "Poland",
              "\\d{11}",
              digits -> sum(digits, 1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1) % 10 == 0),
          form(
              "Norway",
              "\\d{6} ?\\d{5}",
              digits -> sum(digits, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2, 1) % 11 == 0),
          form(
              "Turkey",
              "[1-9]\\d{10}",
              digits -> sum(digits, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1) % 10 == at(digits, 10)),
          form(
              "Russia",
              "\\d{12}",
              digits -> sum(digits, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8) % 11 % 10 == at(digits, 10)),
          form("Germany", "[1-9]\\d ?\\d{3} ?\\d{3} ?\\d{3}", NationalNumbers::passesIso7064));

  private NationalNumbers() {}

  static Optional<Guess> of(Column column) {
    if (column.share(
            text ->
                text.length() >= 8
                    && text.length() <= 21
                    && text.chars().filter(Character::isDigit).count() >= 4)
        < 0.7) {
      return Optional.empty();
    }
    // Among few values, a check digit holds by chance.
    double needed = column.distinct() < 3 ? 2 : 0.7;
    // An American number has no check digit. Its rules leave out a ninth of all numbers, which many
    // values can show.
    if (column.distinct() >= 50
        && column.share(text -> text.startsWith("0")) > 0.03
        && column.share(text -> text.matches("(?!000|666|9)\\d{3}(?!00)\\d{2}(?!0000)\\d{4}")) == 1
        && column.share(text -> text.charAt(0) >= '5') > 0.2) {
      return Optional.of(new Guess(Kind.NATIONAL_ID, 0.6));
    }
    double best = FORMS.stream().mapToDouble(form -> column.share(form::fits)).max().orElseThrow();
    return Guess.of(Kind.NATIONAL_ID, best, needed, 0.7, 0.95);
  }

  private static Form form(String country, String written) {
    return form(country, written, digits -> true);
  }

  private static Form form(String country, String written, Predicate<String> checks) {
    return new Form(country, Pattern.compile(written), checks);
  }

  private static int at(String digits, int place) {
    return digits.charAt(place) - '0';
  }

  private static int sum(String digits, int... weights) {
    return IntStream.range(0, weights.length)
        .map(place -> weights[place] * at(digits, place))
        .sum();
  }

  private static boolean passesMod97(String digits) {
    long number = Long.parseLong(digits);
    return 97 - number / 100 % 97 == number % 100;
  }

  private static boolean passesIso7064(String digits) {
    int product = 10;
    for (int place = 0; place < digits.length() - 1; place++) {
      product = 2 * ((at(digits, place) + product + 9) % 10 + 1) % 11;
    }
    return (product + at(digits, digits.length() - 1)) % 10 == 1;
  }
}
