package dev.lethe.sink;

import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The supervised jobs of one app, which start and end together. */
public final class Jobs implements AutoCloseable {
  /** More than there are cores, since a step mostly waits, and a table that hangs holds one. */
  private static final int THREADS = Math.max(12, 2 * Runtime.getRuntime().availableProcessors());

  private final StopSignal stop = new StopSignal();
  private final List<Supervisor> all = new ArrayList<>();
  private final Map<String, ScheduledExecutorService> pools = new HashMap<>();

  /** Whether there are so many tables that they take turns on threads and Kafka clients. */
  public static boolean areShared(Settings settings) {
    return settings.streams().size() >= settings.scale().shareFromTables();
  }

  public StopSignal stop() {
    return stop;
  }

  /** Adds a job with a thread of its own. */
  public Supervisor add(String name, Runnable job) {
    return add(new Supervisor(name, stop, job));
  }

  /** Adds a job that goes in steps, on the threads that all jobs of its pool share. */
  public Supervisor add(String name, String pool, Supplier<Duration> step) {
    return add(new Supervisor(name, stop, pools.computeIfAbsent(pool, Jobs::threads), step));
  }

  private Supervisor add(Supervisor job) {
    all.add(job);
    return job;
  }

  private static ScheduledExecutorService threads(String pool) {
    AtomicInteger count = new AtomicInteger();
    return Executors.newScheduledThreadPool(
        THREADS, work -> new Thread(work, "lethe-" + pool + "-" + count.incrementAndGet()));
  }

  public List<Supervisor> all() {
    return List.copyOf(all);
  }

  @Override
  public void close() {
    stop.stop();
    all.forEach(Supervisor::join);
    pools.values().forEach(ScheduledExecutorService::shutdownNow);
  }
}
