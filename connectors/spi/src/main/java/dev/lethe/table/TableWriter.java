package dev.lethe.table;

import dev.lethe.subject.TableScope;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Changes one table. A commit that loses to another writer throws {@link CommitConflict}. */
public interface TableWriter {
  /** A rewrite that has not been committed. Making one changes nothing. */
  interface PlannedRewrite {
    /** What the evidence calls the way in which it is made. */
    String method();

    /** Does what is slow to start, so that it is not done while a sink is paused. */
    void prepare();

    /** Whether its commit can also be the table's fence, which saves one. */
    boolean canFence();

    /** Commits under the rewrite's label, at its version or past appends that have taken it. */
    void commit();

    /** The same, with a fence in that commit. */
    void commitWith(Fence fence);
  }

  /** Does what is slow to start before a deletion by age or a purge. */
  void prepare();

  /** Commits a fence directly on a snapshot, with other properties of the table beside it. */
  void fence(Snapshot on, Fence fence, Map<String, String> beside);

  /**
   * Plans a rewrite of the rows that a search has found.
   *
   * @param rows for each split, the numbers of the rows that have each key
   * @param addsNobody whether the append at a later version is free of the people who are erased
   */
  PlannedRewrite plan(
      Snapshot on,
      TableScope scope,
      Map<? extends Split, Map<List<@Nullable Object>, int[]>> rows,
      LongPredicate addsNobody,
      Rewrite rewrite);

  /** Commits at the expiry's very version, under the label that a rewrite of its id would have. */
  void deleteExpired(Expiry expiry);

  /** Commits past appends. {@code beforeCommit} can still stop it, by throwing a conflict. */
  void mask(Snapshot on, ColumnMasking masking, Runnable beforeCommit);

  OldData oldData(TableScope scope);

  LogRepair log(TableScope scope);
}
