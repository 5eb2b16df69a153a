package dev.lethe.request;

import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.settings.SubjectType;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a record of the requests topic turned out to be. */
public sealed interface Incoming {
  String requestId();

  /** A well-formed request. It holds ids, so it never prints. */
  record Request(
      String requestId,
      SubjectType type,
      List<String> ids,
      boolean dryRun,
      @Nullable String caseRef,
      @Nullable String planId,
      boolean allowBulk,
      @Nullable Instant requestedAt,
      SubjectType.@Nullable Link link)
      implements Incoming {
    @Override
    public String toString() {
      return "Request[" + requestId + "]";
    }
  }

  /** A request that will not be carried out, with only those of its texts that name no one. */
  record Refused(
      String requestId,
      @Nullable String caseRef,
      @Nullable String subjectType,
      Reason reason,
      String note)
      implements Incoming {
    public Evidence evidence() {
      return evidenceAt(null);
    }

    public Evidence evidenceAt(Evidence.@Nullable Position position) {
      Outcome outcome = Outcome.rejected(reason, note);
      return new Evidence(requestId, caseRef, subjectType, 0, null, null, outcome, position, null);
    }
  }
}
