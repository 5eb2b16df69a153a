package dev.lethe.fault;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Tells loops to end, and cuts their waits short. Interrupts would break file writes instead. */
public final class StopSignal {
  private final CountDownLatch stopped = new CountDownLatch(1);

  public void stop() {
    stopped.countDown();
  }

  public boolean isStopped() {
    return stopped.getCount() == 0;
  }

  /** Waits, and answers whether to go on. */
  public boolean pause(Duration time) {
    try {
      return !stopped.await(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      stop();
      return false;
    }
  }

  /** Waits until something holds, or this is stopped. */
  public void await(BooleanSupplier done) {
    boolean waiting = true;
    while (waiting && !done.getAsBoolean()) {
      waiting = pause(Duration.ofMillis(50));
    }
  }
}
