package dev.lethe.search;

import dev.lethe.contract.Field;
import dev.lethe.subject.Verdict;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a wanted person that are alike. It never prints.
 *
 * @param holding the personal fields in which they still have values
 * @param mayHold those, and the fields whose values could be stand-ins as well as real
 */
public record Match(List<@Nullable Object> key, Set<Field> holding, long rows, Set<Field> mayHold) {
  public Match(List<@Nullable Object> key, Set<Field> holding, long rows) {
    this(key, holding, rows, holding);
  }

  /** These rows, with each value taken for a real one that could be. */
  public Match doubted() {
    return new Match(key, mayHold, rows);
  }

  /** Whether carrying out the verdict would change these rows. */
  public boolean needs(Verdict verdict) {
    return verdict.delete()
        || !verdict.newText().isEmpty()
        || !verdict.unlink().isEmpty()
        || !Collections.disjoint(verdict.erase(), holding);
  }

  @Override
  public String toString() {
    return "Match[" + rows + " rows]";
  }
}
