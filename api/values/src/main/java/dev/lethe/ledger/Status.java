package dev.lethe.ledger;

/** The outcome for a request, or for one table in it. */
public enum Status {
  /** Taken, with no outcome yet. Only {@code lethe status} shows it. */
  ACCEPTED,
  REJECTED,
  PLANNED,
  HELD,
  INCOMPLETE,
  APPLIED,
  PURGED,
  COMPLETE,
  NO_MATCH,
  TABLE_NOT_FOUND,
  NOT_APPLICABLE,
  UNREACHABLE,
  LINK_UNKNOWN,
  AWAITING_APPROVAL,
  SCHEDULED,
  CANCELLED;

  /**
   * Whether a request with this status is only planned, and waits for an approval or for its time.
   */
  public boolean isWaiting() {
    return this == AWAITING_APPROVAL || this == SCHEDULED;
  }

  /** Whether a table with this status keeps its request incomplete. */
  boolean blocks() {
    return this == INCOMPLETE || this == TABLE_NOT_FOUND || this == UNREACHABLE;
  }

  /** Whether a request with this status still has people to find or erase, and so keeps its ids. */
  public boolean isPending() {
    return this == ACCEPTED || this == HELD || this == INCOMPLETE || isWaiting();
  }

  /** Whether a request with this status has been verified, and not reopened since. */
  public boolean isErased() {
    return this == APPLIED || this == PURGED || this == COMPLETE;
  }

  /** Whether a command that shows a request with this status exits with 1. */
  public boolean isNo() {
    return this == REJECTED
        || this == HELD
        || this == INCOMPLETE
        || this == CANCELLED
        || isWaiting();
  }
}
