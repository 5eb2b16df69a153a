package dev.lethe.subject;

import dev.lethe.contract.Field;
import java.util.Map;
import java.util.Set;

/**
 * What an erasure does to one row.
 *
 * @param subjects the wanted people whom the row is about
 * @param erase the columns that get the table's strategy
 * @param unlink the id columns that get a person's stand-in
 * @param stillFound those of the subjects by whose id the row can be found afterwards
 * @param newText the columns that keep their text, but for what it said of the people
 */
public record Verdict(
    Set<SubjectRef> subjects,
    Set<Field> erase,
    Map<Field, SubjectRef> unlink,
    boolean delete,
    Set<SubjectRef> stillFound,
    Map<Field, String> newText) {
  public Verdict(
      Set<SubjectRef> subjects,
      Set<Field> erase,
      Map<Field, SubjectRef> unlink,
      boolean delete,
      Set<SubjectRef> stillFound) {
    this(subjects, erase, unlink, delete, stillFound, Map.of());
  }

  Verdict with(Map<Field, String> otherText) {
    return new Verdict(subjects, erase, unlink, delete, stillFound, otherText);
  }

  @Override
  public String toString() {
    return "Verdict[" + subjects.size() + " subjects]";
  }
}
