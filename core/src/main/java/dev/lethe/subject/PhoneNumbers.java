package dev.lethe.subject;

import com.google.i18n.phonenumbers.NumberParseException;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.i18n.phonenumbers.Phonenumber;
import dev.lethe.id.IdText;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Compares phone numbers by key. Two international numbers agree only in full. A national number
 * does not tell its country, so it agrees with any number that has the same national digits.
 */
final class PhoneNumbers {
  private static final int LEAST_DIGITS = 7;
  private static final int MOST_CHARACTERS = 64;

  private static final Pattern GROUP = Pattern.compile("\\d+");

  private static final Pattern STAND_IN = Pattern.compile(StandIns.PREFIX + ".*|-\\d+");

  private PhoneNumbers() {}

  /** The keys under which a stored number is looked up. */
  static List<String> keys(String text) {
    Optional<Phonenumber.PhoneNumber> number = international(text);
    if (number.isPresent()) {
      return List.of(full(number.get()), "national-part:" + number.get().getNationalNumber());
    }
    return national(text).map(digits -> List.of("national:" + digits)).orElse(List.of());
  }

  /** The keys that find this number in any spelling. */
  static List<String> wantedKeys(String text) {
    Optional<Phonenumber.PhoneNumber> number = international(text);
    if (number.isPresent()) {
      String full = full(number.get());
      return List.of(
          full, "national:" + number.get().getNationalNumber(), "national:" + full.substring(1));
    }
    return national(text)
        .map(digits -> List.of("national:" + digits, "national-part:" + digits, "+" + digits))
        .orElse(List.of());
  }

  /** The usual ways to write a number, for columns that hold a hash of its spelling. */
  static List<String> spellings(String text) {
    String shown = IdText.forLedger(text);
    // Of all countries, only North America's numbers are usually written with no sign of it.
    Optional<Phonenumber.PhoneNumber> number = international(shown).or(() -> northAmerican(shown));
    return Stream.concat(regrouped(shown), number.stream().flatMap(PhoneNumbers::spellings))
        .distinct()
        .toList();
  }

  private static Stream<String> spellings(Phonenumber.PhoneNumber number) {
    PhoneNumberUtil phones = PhoneNumberUtil.getInstance();
    String national = phones.format(number, PhoneNumberUtil.PhoneNumberFormat.NATIONAL);
    String spaced = phones.format(number, PhoneNumberUtil.PhoneNumberFormat.INTERNATIONAL);
    String withoutCountry = spaced.substring(spaced.indexOf(' ') + 1);
    return Stream.of(
            Stream.of(
                full(number),
                spaced,
                national,
                national.replace(") ", ")"),
                national.replace('-', ' ')),
            Stream.of(
                "00" + full(number).substring(1),
                "00" + spaced.substring(1),
                number.getCountryCode() + " " + national,
                "tel:" + full(number)),
            regrouped(national),
            regrouped(withoutCountry),
            regrouped(spaced))
        .flatMap(some -> some);
  }

  private static Stream<String> regrouped(String text) {
    List<String> groups = GROUP.matcher(text).results().map(MatchResult::group).toList();
    return national(text).isEmpty()
        ? Stream.empty()
        : Stream.of("", " ", "-", ".").map(between -> String.join(between, groups));
  }

  private static Optional<Phonenumber.PhoneNumber> northAmerican(String text) {
    return national(text)
        .map(digits -> digits.replaceFirst("^1", ""))
        .filter(digits -> digits.length() == 10)
        .flatMap(digits -> international("+1" + digits))
        .filter(PhoneNumberUtil.getInstance()::isValidNumber);
  }

  private static String full(Phonenumber.PhoneNumber number) {
    return "+"
        + number.getCountryCode()
        + PhoneNumberUtil.getInstance().getNationalSignificantNumber(number);
  }

  private static Optional<Phonenumber.PhoneNumber> international(String text) {
    String dialled = text.strip().replaceFirst("^00", "+");
    if (dialled.indexOf('+') < 0 || national(text).isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(PhoneNumberUtil.getInstance().parse(dialled, "ZZ"));
    } catch (NumberParseException unknownCountry) {
      return Optional.empty();
    }
  }

  private static Optional<String> national(String text) {
    // A stand-in has digits too, and they could be anybody's number.
    String digits =
        text.length() > MOST_CHARACTERS || STAND_IN.matcher(text).matches()
            ? ""
            : PhoneNumberUtil.normalizeDigitsOnly(text).replaceFirst("^0+", "");
    return digits.length() < LEAST_DIGITS ? Optional.empty() : Optional.of(digits);
  }
}
