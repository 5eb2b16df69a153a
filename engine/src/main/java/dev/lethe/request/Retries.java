package dev.lethe.request;

import dev.lethe.fault.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** When to try unfinished things again. It is not stored: a new eraser tries them all at once. */
public final class Retries {
  private static final Duration LONGEST = Duration.ofMinutes(15);

  private record Wait(Backoff backoff, Instant until) {}

  private final Duration first;
  private final Map<String, Wait> waits = new HashMap<>();

  public Retries(Duration first) {
    this.first = first;
  }

  public boolean isDue(String name, Instant now) {
    Wait wait = waits.get(name);
    return wait == null || !now.isBefore(wait.until());
  }

  public void later(String name, Instant now) {
    Wait last = waits.get(name);
    Backoff backoff = last == null ? new Backoff(first, LONGEST) : last.backoff();
    waits.put(name, new Wait(backoff, now.plus(backoff.next())));
  }

  public void forget(String name) {
    waits.remove(name);
  }

  public void forgetAll() {
    waits.clear();
  }
}
