package dev.lethe.scan;

import java.util.Comparator;
import java.util.Optional;

/**
 * What a column is taken to hold, and how sure that is, from 0.5 to 1. It is a score, and no
 * probability.
 */
public record Guess(Kind kind, double confidence) {

  static final Comparator<Guess> SUREST = Comparator.comparingDouble(Guess::confidence);

  public Guess {
    confidence = Math.round(100 * Math.min(0.99, confidence)) / 100.0;
  }

  /**
   * A guess that grows from {@code least} to {@code most} as the share of fitting values passes
   * what is needed.
   */
  static Optional<Guess> of(Kind kind, double share, double needed, double least, double most) {
    return share < needed
        ? Optional.empty()
        : Optional.of(new Guess(kind, least + (most - least) * (share - needed) / (1 - needed)));
  }
}
