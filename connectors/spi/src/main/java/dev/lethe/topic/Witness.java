package dev.lethe.topic;

import java.util.List;
import java.util.Optional;

/** What is remembered outside the lake. A witness may remember nothing. */
public interface Witness {
  /** The text that {@link #note} last left, unless it has been forgotten. */
  Optional<String> noted();

  void note(String text);

  /** So many of the last records of each partition of the evidence. */
  List<Message> newestEvidence(int each);

  /** Whether one of these calls failed for lack of permission. */
  boolean isForbidden(RuntimeException failure);
}
