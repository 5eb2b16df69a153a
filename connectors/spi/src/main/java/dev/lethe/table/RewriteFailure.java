package dev.lethe.table;

import dev.lethe.fault.Refusal;

/** A rewrite failed. It keeps no cause, because a store's messages can quote the row. */
public final class RewriteFailure extends Refusal {
  private final boolean byConstraint;

  public RewriteFailure(boolean byConstraint, String message) {
    super(message);
    this.byConstraint = byConstraint;
  }

  /** If so, nothing was committed. After any other failure, a commit may still land. */
  public boolean byConstraint() {
    return byConstraint;
  }
}
