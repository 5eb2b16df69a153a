package dev.lethe.subject;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The people who are being looked for. */
public interface Wanted {
  /**
   * Whose term this is; usually nobody's.
   *
   * @param rowTime when the row was produced or written, where that is known
   */
  List<SubjectRef> owners(Term term, @Nullable Instant rowTime);
}
