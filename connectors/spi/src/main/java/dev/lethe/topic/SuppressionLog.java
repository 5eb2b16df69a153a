package dev.lethe.topic;

import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import java.util.List;

/** Publishes suppressions, and reads them back for work that has no ids. */
public interface SuppressionLog {
  /** Answers the offset that follows the last of them. */
  long publish(List<Suppression> suppressions);

  /** Complete as of this call. */
  SuppressionIndex index();
}
