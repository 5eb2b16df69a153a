package dev.lethe.adopt;

import dev.lethe.subject.TableScope;
import java.util.Collection;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * A declaration for one site, which has yet to be tried.
 *
 * @param sentence says what it does, and names no place but the site's columns
 * @param write makes the changes, and leaves the given spots unmarked
 */
record Proposal(String sentence, BiConsumer<Declarations, Set<Spot>> write) {
  /** For a copy, which needs no field for a column that the settings name. */
  static Proposal mentions(
      Trial trial, Sightings seen, TableScope copy, Collection<String> columns) {
    return new Proposal(
        cutFrom(columns),
        (files, spared) -> new SubjectEdits(trial, files, copy.name()).mentions(columns, seen));
  }

  static String cutFrom(Collection<String> columns) {
    return "The person's values are cut from " + String.join(", ", columns) + ".";
  }
}
