package dev.lethe.delta.rewrite;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IORunnable;

/** Keeps the columns that all threads have in memory at once within a quarter of the heap. */
final class MemoryBudget {
  private static final int KIB =
      (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 4 / 1024);
  private static final Semaphore FREE = new Semaphore(KIB, true);

  private MemoryBudget() {}

  /** Work that needs more than the whole budget runs alone. */
  static void run(long bytes, IORunnable work) throws IOException {
    int share = (int) Math.min(KIB, bytes / 1024 + 1);
    FREE.acquireUninterruptibly(share);
    try {
      work.run();
    } finally {
      FREE.release(share);
    }
  }
}
