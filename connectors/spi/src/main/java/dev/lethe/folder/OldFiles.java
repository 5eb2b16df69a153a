package dev.lethe.folder;

import dev.lethe.fault.Refusal;

/** The replaced files of a folder that its purge has not yet removed. */
public interface OldFiles {
  /** A purge has to wait for the writer of a replaced file. */
  final class InUse extends Refusal {
    private static final long serialVersionUID = 1;

    public InUse(String message) {
      super(message);
    }
  }

  /**
   * Carries over what their writers have appended since, and answers whether there was anything.
   * Lines pass through each later rewrite of their file. One file's fault does not stop the others.
   */
  boolean carryOver();

  /** Throws {@link InUse} if some have to stay, after removing the rest. */
  void remove();
}
