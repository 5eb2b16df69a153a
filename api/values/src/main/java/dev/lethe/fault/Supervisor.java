package dev.lethe.fault;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a job, and starts it again after each failure until it is stopped. */
public final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration HEALTHY_RUN = Duration.ofMinutes(1);

  private final String name;
  private final StopSignal stop;
  private final Runnable starter;
  private final Backoff backoff = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(10));

  /** Held while the job's code runs. */
  private final ReentrantLock running = new ReentrantLock();

  private volatile @Nullable String problem;
  private final AtomicLong failures = new AtomicLong();
  private volatile long failedAt;
  private volatile boolean failedAgain;

  /** For a job with a thread of its own. */
  public Supervisor(String name, StopSignal stop, Runnable job) {
    this.name = name;
    this.stop = stop;
    this.starter = () -> new Thread(() -> supervise(job), "lethe-" + name).start();
  }

  /** For a job that goes in short steps, on shared threads. Each step says when the next is due. */
  public Supervisor(
      String name, StopSignal stop, ScheduledExecutorService threads, Supplier<Duration> step) {
    this.name = name;
    this.stop = stop;
    this.starter = () -> threads.execute(() -> takeStep(threads, step));
  }

  public Supervisor start() {
    starter.run();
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
  @SuppressWarnings("LockNotBeforeTry") // Getting the lock is all there is to do.
  public void join() {
    running.lock();
    running.unlock();
  }

  private void supervise(Runnable job) {
    unlessStopped(
        () -> {
          do {
            long began = System.nanoTime();
            try {
              job.run();
            } catch (RuntimeException failure) {
              note(failure, began);
            }
          } while (stop.pause(backoff.next()));
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // No step lets a failure out.
  private void takeStep(ScheduledExecutorService threads, Supplier<Duration> step) {
    unlessStopped(
        () -> {
          Duration wait;
          try {
            wait = step.get();
          } catch (RuntimeException failure) {
            note(failure, failedAt);
            wait = backoff.next();
          }
          threads.schedule(() -> takeStep(threads, step), wait.toMillis(), TimeUnit.MILLISECONDS);
        });
  }

  private void unlessStopped(Runnable work) {
    running.lock();
    try {
      if (!stop.isStopped()) {
        work.run();
      }
    } catch (Throwable error) {
      // An Error leaves nothing to trust; a process that has ended can be started again.
      try {
        LOG.error("{} cannot go on: {}", name, Faults.describe(error));
      } finally {
        Runtime.getRuntime().halt(3);
      }
    } finally {
      running.unlock();
    }
  }

  private void note(RuntimeException failure, long began) {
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
}
