package dev.lethe.fault;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a job on its own thread, and starts it again after each failure until it is stopped. */
public final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration HEALTHY_RUN = Duration.ofMinutes(1);

  private final String name;
  private final StopSignal stop;
  private final Thread thread;
  private volatile @Nullable String problem;
  private final AtomicLong failures = new AtomicLong();
  private volatile long failedAt;
  private volatile boolean failedAgain;

  public Supervisor(String name, StopSignal stop, Runnable job) {
    this.name = name;
    this.stop = stop;
    this.thread = new Thread(() -> supervise(job), "lethe-" + name);
    // An Error leaves nothing to trust; a process that has ended can be started again.
    thread.setUncaughtExceptionHandler(
        (failed, error) -> {
          LOG.error("{} cannot go on: {}", name, Faults.describe(error));
          Runtime.getRuntime().halt(3);
        });
  }

  public Supervisor start() {
    thread.start();
    return this;
  }

  /** What last went wrong, if anything has. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  public String name() {
    return name;
  }

  public long failures() {
    return failures.get();
  }

  /** Whether the job has failed, and has not yet run well for a minute since. */
  public boolean isFailing() {
    return failures.get() > 0 && System.nanoTime() - failedAt < HEALTHY_RUN.toNanos();
  }

  /** Whether it is failing, and starting it again has not helped. */
  public boolean isStuck() {
    return failedAgain && isFailing();
  }

  /** Waits for the job to end, once its signal has been stopped. */
  public void join() {
    try {
      thread.join();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void supervise(Runnable job) {
    Backoff backoff = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(10));
    do {
      long began = System.nanoTime();
      try {
        job.run();
      } catch (RuntimeException failure) {
        String description = Faults.describe(failure);
        boolean ranWell = System.nanoTime() - began > HEALTHY_RUN.toNanos();
        if (!stop.isStopped() && (ranWell || !description.equals(problem))) {
          LOG.warn("{} has stopped, and tries again until this is mended: {}", name, description);
        }
        failedAgain = problem != null && !ranWell;
        problem = description;
        failedAt = System.nanoTime();
        failures.incrementAndGet();
        if (ranWell) {
          backoff.reset();
        }
      }
    } while (stop.pause(backoff.next()));
  }
}
