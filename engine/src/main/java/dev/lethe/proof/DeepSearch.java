package dev.lethe.proof;

import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Job;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks for people in every table of the lake, declared or not, and changes nothing. */
public interface DeepSearch {
  DeepSearch OFF = jobs -> new Result(List.of(), Map.of(), List.of());

  Result search(List<Job> jobs);

  /**
   * Rows of one column that hold a person's identifier.
   *
   * @param scope null for a table with no contract
   * @param declared whether an erasure from that table is meant to clear the column
   */
  record Hit(
      String table,
      @Nullable TableScope scope,
      String column,
      boolean declared,
      SubjectRef subject,
      long rows) {}

  /**
   * What a search came to.
   *
   * @param unsearched for each table or folder that could not be read, why
   * @param withoutContract the tables that were read, and have no contract
   */
  record Result(List<Hit> hits, Map<String, String> unsearched, List<String> withoutContract) {}
}
