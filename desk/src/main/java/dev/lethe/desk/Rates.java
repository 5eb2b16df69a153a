package dev.lethe.desk;

import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts each caller's calls, in windows of a minute from their first. */
final class Rates {
  private static final int PER_MINUTE = 3000;
  private static final int MOST_CALLERS = 100_000;

  private final LoadingCache<String, AtomicInteger> counts;

  Rates(Ticker time) {
    this.counts =
        CacheBuilder.newBuilder()
            .ticker(time)
            .expireAfterWrite(Duration.ofMinutes(1))
            .maximumSize(MOST_CALLERS)
            .build(CacheLoader.from(() -> new AtomicInteger()));
  }

  void count(String caller) {
    if (counts.getUnchecked(caller).incrementAndGet() > PER_MINUTE) {
      throw new Problem(429, "The limit is 3,000 calls a minute. Wait a minute, and try again.");
    }
  }
}
