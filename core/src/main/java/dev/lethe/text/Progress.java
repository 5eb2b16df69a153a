package dev.lethe.text;

import java.time.Duration;
import java.util.function.Consumer;

/** Says every few seconds how far some long work has come. Short work says nothing. */
public final class Progress {
  private static final long EVERY_NANOS = Duration.ofSeconds(5).toNanos();

  private final String work;
  private final long total;
  private final String unit;
  private final Consumer<String> out;
  private long done;
  private long last = System.nanoTime();

  public Progress(String work, long total, String unit, Consumer<String> out) {
    this.work = work;
    this.total = total;
    this.unit = unit;
    this.out = out;
  }

  public synchronized void step() {
    done++;
    if (System.nanoTime() - last >= EVERY_NANOS) {
      last = System.nanoTime();
      out.accept(work + ": " + done + " of " + Words.count(total, unit) + ".");
    }
  }
}
