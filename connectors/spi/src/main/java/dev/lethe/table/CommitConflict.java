package dev.lethe.table;

/** Someone else committed first, and nothing of ours was committed. Read again and decide anew. */
public final class CommitConflict extends RuntimeException {
  public CommitConflict() {
    super("Another writer committed first");
  }
}
