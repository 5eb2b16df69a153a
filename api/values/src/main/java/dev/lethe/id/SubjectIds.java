package dev.lethe.id;

import dev.lethe.fault.Limits;
import java.text.Normalizer;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The rules for ids, and for free text that must not hold one. */
public final class SubjectIds {
  private SubjectIds() {}

  /** Why an id cannot be looked for, if that is so. */
  public static Optional<String> fault(String id) {
    if (IdText.visible(id).isBlank()) {
      return Optional.of("is empty");
    }
    if (id.length() > Limits.ID_LENGTH) {
      return Optional.of("is over the limit of 1,024 characters");
    }
    return Placeholders.isOne(id.strip())
        ? Optional.of("is a placeholder that masking or erasure wrote")
        : Optional.empty();
  }

  /** Whether text holds one of the ids as a word, in any letter case. */
  public static boolean occurIn(String text, Collection<String> ids) {
    String folded = fold(text);
    return ids.stream()
        .flatMap(id -> Stream.of(id, IdText.plain(IdText.canonical(id))))
        .map(SubjectIds::fold)
        .filter(id -> !id.isEmpty())
        .anyMatch(id -> hasWord(folded, id));
  }

  private static boolean hasWord(String text, String word) {
    for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      if (isBoundary(text, at) && isBoundary(text, at + word.length())) {
        return true;
      }
    }
    return false;
  }

  private static boolean isBoundary(String text, int at) {
    return at == 0
        || at == text.length()
        || !Character.isLetterOrDigit(text.codePointBefore(at))
        || !Character.isLetterOrDigit(text.codePointAt(at));
  }

  private static String fold(String text) {
    return Normalizer.normalize(text.strip(), Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }
}
