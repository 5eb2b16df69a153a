package dev.lethe.sink;

import dev.lethe.settings.Settings;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads on which many tables take their turns. */
public final class SharedThreads {
  /** More than there are cores, since a step mostly waits, and a table that hangs holds one. */
  private static final int THREADS = Math.max(12, 2 * Runtime.getRuntime().availableProcessors());

  private SharedThreads() {}

  public static boolean areUsed(Settings settings) {
    return settings.streams().size() >= settings.scale().shareFromTables();
  }

  public static ScheduledExecutorService start(String job) {
    AtomicInteger count = new AtomicInteger();
    return Executors.newScheduledThreadPool(
        THREADS, work -> new Thread(work, "lethe-" + job + "-" + count.incrementAndGet()));
  }
}
