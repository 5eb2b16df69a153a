package dev.lethe.fault;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Tries something a bounded number of times. A job that must never give up has a Supervisor. */
public final class Retry {
  private Retry() {}

  /** Runs work again at once after each failure of one type, and throws the last such failure. */
  public static <T> T on(
      Class<? extends RuntimeException> curable, int attempts, Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return work.get();
      } catch (RuntimeException failure) {
        if (attempt == attempts || !curable.isInstance(failure)) {
          throw failure;
        }
      }
    }
  }

  /**
   * Asks until the answer is yes. False if the time runs out first, or the thread is interrupted.
   */
  public static boolean until(Duration patience, Duration pause, BooleanSupplier done) {
    return until(patience, new Backoff(pause, pause), done);
  }

  /** The same with pauses that grow. */
  public static boolean until(Duration patience, Backoff pauses, BooleanSupplier done) {
    long began = System.nanoTime();
    while (!done.getAsBoolean()) {
      Duration waited = Duration.ofNanos(System.nanoTime() - began);
      if (waited.compareTo(patience) >= 0 || !new StopSignal().pause(pauses.next())) {
        return false;
      }
    }
    return true;
  }
}
