package dev.lethe.ledger;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What was decided about a request before it changed anything. It names staff, and never a subject.
 */
public sealed interface Decision extends Event {
  String requestId();

  /**
   * This member of staff is sending the request, and so may not approve it.
   *
   * @param account a digest of their id at the sign-in provider, which outlasts a change of name
   * @param content a keyed digest of the people, as they were given, and the case
   */
  record Requested(String requestId, String by, @Nullable String account, String content)
      implements Decision {}

  /**
   * The plan of a request that waits.
   *
   * @param plan a digest of the subjects, the contracts and each table's counts
   * @param startsAt when its grace period ends
   */
  record Planned(String requestId, String plan, String contractsDigest, Instant startsAt)
      implements Decision {}

  /** It counts only while the request has this plan. */
  record Approved(String requestId, String by, String plan) implements Decision {}

  record Cancelled(String requestId, @Nullable String by, String reason) implements Decision {}
}
