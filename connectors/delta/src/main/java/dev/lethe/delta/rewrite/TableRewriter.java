package dev.lethe.delta.rewrite;

import dev.lethe.table.CommitConflict;
import dev.lethe.table.Rewrite;
import java.util.Map;

/** Replaces the rows of erased people in a Delta table. Every rewriter gives the same rows. */
public interface TableRewriter {
  /** A rewriter whose commit can also be the table's fence, which saves one. */
  interface Fencing extends TableRewriter {
    /** Like {@link #erase(MatchedFiles, Rewrite)}, and sets these table properties with it. */
    void erase(MatchedFiles files, Rewrite rewrite, Map<String, String> properties);

    @Override
    default void erase(MatchedFiles files, Rewrite rewrite) {
      erase(files, rewrite, Map.of());
    }
  }

  /** What the evidence calls it. */
  String name();

  /** Whether this rewriter can make this change correctly. */
  boolean takes(MatchedFiles files, Rewrite rewrite);

  /** Does what is slow to start, so that it is not done while a sink is paused. */
  default void prepare() {}

  /**
   * Commits under the rewrite's label, at its version or past appends that have taken it. After any
   * other commit it throws {@link CommitConflict}.
   */
  void erase(MatchedFiles files, Rewrite rewrite);
}
