package dev.lethe.ledger;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Why a request must not be read as a plain erasure. The names are published, in lower case. */
public enum Caveat {
  NOBODY_MATCHED(
      "Nobody matched: no table that was searched has a row for this request. Check the ids and"
          + " their type."),
  WAIVED("Waived: the person's data may remain in the places that a waiver covers."),
  NO_DEEP_SEARCH(
      "No deep search is on record: the person may remain wherever the contracts do not look.");

  private final String sentence;

  Caveat(String sentence) {
    this.sentence = sentence;
  }

  /** A request's notes begin with these. */
  public String sentence() {
    return sentence;
  }

  public static boolean isOne(String note) {
    return Stream.of(values()).anyMatch(caveat -> caveat.sentence.equals(note));
  }

  /** A request's first line, which is empty for a plain erasure. */
  public static String sentences(List<Caveat> caveats) {
    return caveats.stream().map(Caveat::sentence).collect(joining(" "));
  }

  /** A status for a list, as in "waived; applied". */
  public static String before(List<Caveat> caveats, String status) {
    return caveats.stream()
        .map(caveat -> caveat.name().toLowerCase(Locale.ROOT).replace('_', ' ') + "; ")
        .collect(joining("", "", status));
  }
}
