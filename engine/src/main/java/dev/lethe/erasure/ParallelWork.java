package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Runs the work on several targets at once. Much of it is waiting for a disk, so cores are no
 * limit.
 */
final class ParallelWork {
  private static final int THREADS = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());

  private ParallelWork() {}

  /**
   * After a failure it starts no more. It waits for the rest, so that nothing runs on, and then
   * throws.
   */
  static void run(List<Runnable> work) {
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    ExecutorService threads =
        Executors.newFixedThreadPool(THREADS, task -> new Thread(task, "lethe-target"));
    try {
      work.stream()
          .map(
              one ->
                  CompletableFuture.runAsync(
                          () -> {
                            if (failures.isEmpty()) {
                              one.run();
                            }
                          },
                          threads)
                      .exceptionally(
                          failure -> {
                            failures.add(requireNonNull(failure.getCause()));
                            return null;
                          }))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }
    failures.stream()
        .min(Comparator.comparing(failure -> !(failure instanceof Error)))
        .ifPresent(
            failure -> {
              Throwables.throwIfUnchecked(failure);
              throw new IllegalStateException(failure);
            });
  }
}
