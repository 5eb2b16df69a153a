package dev.lethe.rewrite;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;

/** A rewrite failed. It keeps no cause, because Spark's messages quote the row. */
public final class RewriteFailure extends Refusal {
  private final boolean byConstraint;

  RewriteFailure(boolean byConstraint, Throwable cause) {
    super("Spark could not rewrite the table (" + Faults.describe(cause) + ").");
    this.byConstraint = byConstraint;
  }

  public boolean byConstraint() {
    return byConstraint;
  }
}
