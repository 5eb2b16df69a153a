package dev.lethe.table;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One commit that erases people from a table.
 *
 * @param id goes into the commit, so that the log can tell afterwards whether it happened
 * @param version the version that it must become
 * @param keys the columns whose values pick the rows
 * @param neverNull the fields that get a stand-in where they would get null
 * @param standIns for an id that is replaced, 64 hex digits that are the same in every table
 */
public record Rewrite(
    String id,
    Place folder,
    long version,
    Contract contract,
    List<FieldPath> keys,
    List<Rows> rows,
    Set<Field> neverNull,
    Function<SubjectRef, String> standIns) {

  /** All the rows that have these values in the key columns. It never prints. */
  public record Rows(List<@Nullable Object> key, Verdict verdict) {
    @Override
    public String toString() {
      return "Rows[hidden]";
    }
  }

  /** The commit's {@code userMetadata}. */
  public static String label(String id) {
    return "lethe rewrite " + id;
  }
}
