package dev.lethe.text;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The words that users type for our keys and choices. */
public final class Words {
  private Words() {}

  /** How a constant is spelt in files and output. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  public static <E extends Enum<E>> List<String> all(Class<E> type) {
    return Arrays.stream(type.getEnumConstants()).map(Words::of).toList();
  }

  public static <E extends Enum<E>> Optional<E> parse(Class<E> type, String word) {
    return Arrays.stream(type.getEnumConstants())
        .filter(constant -> constant.name().equalsIgnoreCase(word.strip()))
        .findFirst();
  }

  /** The candidate that a word is most likely a slip for. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    String typed = word.toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = new LevenshteinDistance(Math.min(6, 2 + typed.length() / 6));
    ToIntFunction<String> edits = other -> distance.apply(typed, other.toLowerCase(Locale.ROOT));
    return candidates.stream()
        .filter(candidate -> edits.applyAsInt(candidate) >= 0)
        .min(Comparator.comparingInt(edits).thenComparing(Comparator.naturalOrder()));
  }

  /** A sentence that offers the nearest candidate, or else the choices. */
  public static String suggest(String word, Collection<String> candidates) {
    if (candidates.isEmpty()) {
      return "None is defined.";
    }
    String choices = candidates.stream().sorted().limit(30).collect(joining(", "));
    return nearest(word, candidates)
        .map(near -> "Did you mean '" + near + "'?")
        .orElse("Use one of: " + choices + (candidates.size() > 30 ? ", ..." : "."));
  }

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
