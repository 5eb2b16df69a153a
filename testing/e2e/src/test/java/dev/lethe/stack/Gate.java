package dev.lethe.stack;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stops the first thread that passes, until the test opens it. */
public final class Gate {
  private final CountDownLatch reached = new CountDownLatch(1);
  private final CompletableFuture<Void> opened = new CompletableFuture<>();
  private final AtomicBoolean armed = new AtomicBoolean(true);

  public void pass() {
    if (armed.getAndSet(false)) {
      reached.countDown();
      // No limit: a failure on an app's thread would halt all the tests. Tests open in a finally.
      opened.join();
    }
  }

  public void awaitArrival() {
    try {
      if (!reached.await(5, TimeUnit.MINUTES)) {
        open();
        throw new AssertionError("Nothing reached the gate");
      }
    } catch (InterruptedException interrupted) {
      open();
      throw new IllegalStateException(interrupted);
    }
  }

  public void open() {
    opened.complete(null);
  }
}
