package dev.lethe.subject;

import java.util.Collection;

/**
 * Something of a person's that stands in a text, between two bytes.
 *
 * @param value tells it from the person's other values of its kind, and never leaves the process
 * @param fills whether the text has nothing else. For a name, one string of JSON will do
 */
public record Trace(
    int from, int to, SubjectRef subject, Fact.Kind kind, Weight weight, int value, boolean fills) {
  /** How far a value tells who is meant. */
  public enum Weight {
    /** A long id, a document's number, or an address or number that is known to be theirs alone. */
    ALONE,
    /** An address or a number that a household may share. */
    UNLESS_SHARED,
    /** A street, a birth date or a short id. */
    WITH_NAME,
    FULL_NAME,
    GIVEN_NAME,
    FAMILY_NAME
  }

  boolean overlaps(Trace other) {
    return from < other.to && other.from < to;
  }

  public boolean isPartOfAName() {
    return weight == Weight.GIVEN_NAME || weight == Weight.FAMILY_NAME;
  }

  /** Whether one person's traces in a record have the full name, in one text or as two cells. */
  public static boolean name(Collection<Trace> traces) {
    return has(traces, Weight.FULL_NAME)
        || (traces.stream().anyMatch(trace -> trace.fills && trace.weight == Weight.GIVEN_NAME)
            && traces.stream()
                .anyMatch(trace -> trace.fills && trace.weight == Weight.FAMILY_NAME));
  }

  /** Whether they tell that person from a namesake, a neighbour and the rest of a household. */
  public static boolean identify(Collection<Trace> traces) {
    return has(traces, Weight.ALONE)
        || (name(traces) && (has(traces, Weight.WITH_NAME) || has(traces, Weight.UNLESS_SHARED)));
  }

  private static boolean has(Collection<Trace> traces, Weight weight) {
    return traces.stream().anyMatch(trace -> trace.weight == weight);
  }
}
