package dev.lethe.fault;

/** Ends all of an eraser's work at hand, and not just one target's. */
public class Interrupted extends Refusal {
  /** Another eraser has taken over, so this one must commit nothing more. */
  public static final class Deposed extends Interrupted {
    public Deposed() {
      super("Another eraser has taken over.");
    }
  }

  /** The holds or links on which the work was decided have changed, so it starts again. */
  public static final class Outdated extends Interrupted {
    public Outdated() {
      super("The work must be decided again");
    }
  }

  public Interrupted(String message) {
    super(message);
  }

  /**
   * Every handler of one target's failure calls this first, so that it swallows no interruption.
   */
  public static void rethrow(RuntimeException failure) {
    if (failure instanceof Interrupted) {
      throw failure;
    }
  }
}
