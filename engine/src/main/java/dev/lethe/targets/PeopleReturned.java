package dev.lethe.targets;

import dev.lethe.subject.SubjectRef;
import java.util.Map;

/** A purge has found erased people in a target's live rows. */
public final class PeopleReturned extends RuntimeException {
  private final transient Map<SubjectRef, Long> rows;

  public PeopleReturned(Map<SubjectRef, Long> rows) {
    this.rows = rows;
  }

  public Map<SubjectRef, Long> rows() {
    return rows;
  }
}
