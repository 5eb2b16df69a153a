package dev.lethe.lake;

import org.jspecify.annotations.Nullable;

/**
 * Lets the work on this thread commit at one version and no other. Spark opens a snapshot of its
 * own and retries past other commits; under this guard it lands directly on the version that was
 * examined, or not at all. That is what stops a paused eraser from committing after its successor.
 */
public final class CommitGuard {
  private static final ThreadLocal<@Nullable String> ALLOWED = new ThreadLocal<>();

  private CommitGuard() {}

  /** Throws {@link CommitConflict}, perhaps as a cause, if the work tries any other version. */
  public static void onlyAt(long version, Runnable work) {
    ALLOWED.set(LakeTable.commitName(version));
    try {
      work.run();
    } finally {
      ALLOWED.remove();
    }
  }

  static void check(String fileName) {
    String allowed = ALLOWED.get();
    if (allowed != null && fileName.matches("\\d{20}\\.json") && !fileName.equals(allowed)) {
      throw new CommitConflict();
    }
  }
}
