package dev.lethe.engine;

import dev.lethe.request.Step;
import java.util.function.Consumer;

/** Ends an eraser at one step. It throws an error, which no handler of failures catches. */
record CrashAt(Step step) implements Consumer<Step> {
  /** The end of the process. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1;
  }

  @Override
  public void accept(Step reached) {
    if (reached == step) {
      throw new Crash();
    }
  }
}
