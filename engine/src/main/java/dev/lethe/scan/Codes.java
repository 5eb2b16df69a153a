package dev.lethe.scan;

import com.google.i18n.phonenumbers.NumberParseException;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.i18n.phonenumbers.Phonenumber;
import dev.lethe.id.IdText;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.validator.routines.ISBNValidator;
import org.apache.commons.validator.routines.InetAddressValidator;
import org.apache.commons.validator.routines.checkdigit.EAN13CheckDigit;
import org.apache.commons.validator.routines.checkdigit.IBANCheckDigit;
import org.apache.commons.validator.routines.checkdigit.LuhnCheckDigit;

/**
 * Recognises the kinds that have a fixed form: addresses of mail and machines, and numbers of many
 * sorts.
 */
final class Codes {
  static final Pattern EMAIL =
      Pattern.compile(
          "[\\p{L}\\p{N}._%+'-]{1,64}@[\\p{L}\\p{N}-]{1,63}(\\.[\\p{L}\\p{N}-]{1,63}){0,6}\\.\\p{L}{2,24}");

  private static final Pattern MAC =
      Pattern.compile(
          "\\p{XDigit}{2}([:-])(\\p{XDigit}{2}\\1){4}\\p{XDigit}{2}|(\\p{XDigit}{4}\\.){2}\\p{XDigit}{4}");
  private static final Pattern CARD = Pattern.compile("\\d([ -]?\\d){11,18}");
  private static final Pattern IBAN = Pattern.compile("[A-Z]{2}\\d\\d( ?[A-Z\\d]){11,30}");
  private static final Pattern PHONE =
      Pattern.compile("(?i)(tel:)?\\(?\\+?[\\d ()./-]{7,24}( ?(x|ext\\.?) ?\\d{1,6})?");
  private static final Pattern NO_PHONE =
      Pattern.compile(
          "\\d{4}([-/.])\\d\\d?\\1\\d\\d?.*|\\d\\d?([-/.])\\d\\d?\\2\\d{2,4}|-.*|\\d+\\.\\d+|\\d{5}-\\d{4}|\\d+(\\.\\d{1,3}){3}|(19|20)\\d\\d-\\d+");
  private static final Pattern LICENCE =
      Pattern.compile(
          "[A-Z9]{5}\\d[0156]\\d[0-3]\\d\\d[A-Z9]{2}\\d[A-Z\\d]{2}|[A-Z]\\d{7}|[A-Z]\\d{11,14}|[A-Z]\\d{3,4}(-\\d{2,5}){2,4}");
  private static final Pattern PASSPORT =
      Pattern.compile(
          "[A-Z]\\d{8}|[A-Z]{2}\\d{7}|\\d\\d[A-Z]{2}\\d{5}|[CFGHJK](?=.*\\d)[CFGHJKLMNPRTVWXYZ\\d]{8}");
  private static final List<String> REGIONS =
      List.of(
          "US GB DE FR IT ES NL BE CH AT SE PL PT IE CZ RO TR RU UA BR MX AR CO IN CN JP KR ID AU NZ ZA NG"
              .split(" "));

  private Codes() {}

  static Stream<Guess> of(Column column) {
    return Stream.of(
            Guess.of(Kind.EMAIL, column.share(Codes::isEmail), 0.5, 0.9, 0.99),
            Guess.of(Kind.MAC, column.share(text -> MAC.matcher(text).matches()), 0.6, 0.85, 0.99),
            Guess.of(Kind.IBAN, column.share(Codes::isIban), 0.5, 0.9, 0.99),
            Guess.of(
                Kind.CARD, column.distinct() < 2 ? 0 : column.share(Codes::isCard), 0.7, 0.8, 0.98),
            // A version such as 1.2.3.4 has only small numbers.
            Guess.of(Kind.IP, column.share(Codes::isIp), 0.6, 0.8, 0.98)
                .filter(any -> column.share(text -> text.matches(".*(:|\\b\\d{3}\\b).*")) >= 0.4),
            phone(column),
            document(column, Kind.PASSPORT, PASSPORT),
            document(column, Kind.LICENCE, LICENCE))
        .flatMap(Optional::stream);
  }

  private static boolean isEmail(String text) {
    return text.contains("@") && EMAIL.matcher(IdText.forLedger(text)).matches();
  }

  static boolean isIban(String text) {
    return IBAN.matcher(text).matches()
        && IBANCheckDigit.IBAN_CHECK_DIGIT.isValid(text.replace(" ", ""));
  }

  static boolean isCard(String text) {
    return CARD.matcher(text).matches()
        && LuhnCheckDigit.LUHN_CHECK_DIGIT.isValid(IdText.digits(text));
  }

  static boolean isIp(String text) {
    return text.length() >= 7
        && text.length() <= 49
        && InetAddressValidator.getInstance().isValid(text.replaceFirst("/\\d{1,3}$", ""));
  }

  static boolean looksLikeAPhone(String text) {
    return PHONE.matcher(text).matches()
        && !NO_PHONE.matcher(text).matches()
        && IdText.digits(text.replaceFirst("(?i)[xe].*", "")).length() >= 7;
  }

  private static Optional<Guess> phone(Column column) {
    double shaped = column.share(Codes::looksLikeAPhone);
    if (shaped < 0.6 || (column.distinct() >= 3 && column.share(Codes::isArticleNumber) >= 0.8)) {
      return Optional.empty();
    }
    if (column.share(text -> text.matches("(?i).*([+(]|\\dx\\d).*")) >= 0.1) {
      return Guess.of(Kind.PHONE, shaped, 0.6, 0.8, 0.97);
    }
    // Any row of digits is a number in some country, so these must fit one country well, and not
    // count up.
    boolean grouped = column.share(text -> !text.matches("[1-9]\\d*")) >= 0.5;
    if (column.distinct() < 5 || countsUp(column)) {
      return Optional.empty();
    }
    double needed = grouped ? 0.5 : 0.9;
    for (String region : REGIONS) {
      double valid = column.share(text -> isValid(text, region, grouped));
      if (valid >= needed) {
        return Guess.of(Kind.PHONE, valid, needed, 0.55, grouped ? 0.85 : 0.65);
      }
    }
    return Optional.empty();
  }

  private static boolean isValid(String text, String region, boolean grouped) {
    PhoneNumberUtil phones = PhoneNumberUtil.getInstance();
    try {
      Phonenumber.PhoneNumber number = phones.parse(text, region);
      // As it is dialled there: with the leading zero, where that country has one.
      boolean dialled =
          IdText.digits(phones.format(number, PhoneNumberUtil.PhoneNumberFormat.NATIONAL))
                  .equals(IdText.digits(text))
              || IdText.digits(text)
                  .matches("(00)?" + number.getCountryCode() + "0?" + number.getNationalNumber());
      return dialled
          && phones.isValidNumber(number)
          && (grouped
              || (text.length() >= 9
                  && !text.matches("1[0-8]\\d{8}(\\d{3})?")
                  && phones.getNumberType(number).name().contains("MOBILE")));
    } catch (NumberParseException notOne) {
      return false;
    }
  }

  private static boolean isArticleNumber(String text) {
    return ISBNValidator.getInstance().isValid(text)
        || EAN13CheckDigit.EAN13_CHECK_DIGIT.isValid(IdText.digits(text));
  }

  /** Orders and invoices have codes of these forms too, but with one prefix, or in a sequence. */
  private static Optional<Guess> document(Column column, Kind kind, Pattern form) {
    return Guess.of(kind, column.share(text -> form.matcher(text).matches()), 0.4, 0.5, 0.65)
        .filter(
            any ->
                column.distinct() >= 5
                    && !countsUp(column)
                    && column.texts().stream().map(text -> text.charAt(0)).distinct().count() >= 3
                    && column.share(text -> text.length() <= 19 && !text.contains(" ")) > 0.95);
  }

  private static boolean countsUp(Column column) {
    long[] numbers =
        column.texts().stream()
            .map(text -> StringUtils.right(IdText.digits(text), 18))
            .filter(digits -> !digits.isEmpty())
            .mapToLong(Long::parseLong)
            .distinct()
            .sorted()
            .toArray();
    return IntStream.range(1, numbers.length).filter(i -> numbers[i] - numbers[i - 1] <= 20).count()
            * 2
        > numbers.length;
  }
}
