package dev.lethe.scan;

import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Recognises free text that has personal values in it. */
final class Prose {
  private static final Pattern PHONE =
      Pattern.compile(
          "(?<![\\w.-])(\\+\\d[\\d ().-]{7,20}\\d|\\(\\d{2,4}\\) ?\\d[\\d .-]{5,12}\\d|\\d{3}["
              + " .-]\\d{3}[ .-]\\d{4}|0\\d{1,4}[ -]\\d{2,4}([ -]?\\d{2,4}){1,3}(?<=\\d{4}|"
              + " \\d\\d))(?![\\d-])");
  private static final Pattern CODE =
      Pattern.compile(
          "\\b([A-Z]{2}\\d\\d( ?[A-Z\\d]{4}){2,7}( ?[A-Z\\d]{1,3})?|[3-6]\\d{3}(["
              + " -]?\\d{4}){3}|\\d{2,3}(\\.\\d{1,3}){3}(?<!\\.0)|\\d{3}-\\d\\d-\\d{4})\\b");

  private Prose() {}

  static Optional<Guess> of(Column column) {
    // One address in a thousand texts is somebody's, so every value counts here.
    long withAddress =
        column.texts().stream()
            .filter(text -> text.contains("@") && Codes.EMAIL.matcher(text).find())
            .count();
    if (withAddress > 0) {
      return Optional.of(new Guess(Kind.FREE_TEXT, withAddress > 2 ? 0.85 : 0.6));
    }
    if (!isProse(column)) {
      return Optional.empty();
    }
    return Guess.of(Kind.FREE_TEXT, column.share(PHONE.asPredicate()), 0.01, 0.6, 0.9)
        .or(() -> Guess.of(Kind.FREE_TEXT, column.share(Prose::holdsACode), 0.12, 0.55, 0.8))
        .or(() -> Guess.of(Kind.FREE_TEXT, column.share(Prose::holdsAName), 0.15, 0.5, 0.75));
  }

  private static boolean holdsACode(String text) {
    return CODE.matcher(text).results().anyMatch(code -> isSomeonesCode(code.group()));
  }

  private static boolean holdsAName(String text) {
    return text.matches("(?s).*\\b\\p{Ll}+ \\p{Ll}+\\b.*") && PeopleAndPlaces.holdsAName(text);
  }

  private static boolean isSomeonesCode(String text) {
    return Codes.isIban(text)
        || Codes.isCard(text)
        || Codes.isIp(text)
        || text.matches("\\d{3}-\\d\\d-\\d{4}");
  }

  static boolean isProse(Column column) {
    return column.share(
            text ->
                StringUtils.countMatches(text, ' ') >= 3
                    && text.chars().anyMatch(Character::isLetter))
        >= 0.3;
  }
}
