package dev.lethe.fault;

import java.time.Duration;

/** Waits that double up to a ceiling, for work that is tried until it succeeds. */
public final class Backoff {
  private final Duration first;
  private final Duration ceiling;
  private Duration next;

  public Backoff(Duration first, Duration ceiling) {
    this.first = first;
    this.ceiling = ceiling;
    this.next = first;
  }

  public Duration next() {
    Duration wait = next;
    Duration doubled = next.multipliedBy(2);
    next = doubled.compareTo(ceiling) < 0 ? doubled : ceiling;
    return wait;
  }

  public void reset() {
    next = first;
  }
}
