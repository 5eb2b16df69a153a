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

  @Nullable String caseRef();

  /** Null where it is too malformed to tell. */
  @Nullable Named named();

  /** Whom a request names: by their ids or, with a link, by its values. It never prints them. */
  record Named(SubjectType type, SubjectType.@Nullable Link link, List<String> values) {
    @Override
    public String toString() {
      return "Named[hidden]";
    }
  }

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
    public Named named() {
      return new Named(type, link, ids);
    }

    public Request withCase(@Nullable String other) {
      return new Request(requestId, type, ids, dryRun, other, planId, allowBulk, requestedAt, link);
    }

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
      String note,
      @Nullable Named named)
      implements Incoming {
    public Refused(
        String requestId,
        @Nullable String caseRef,
        @Nullable String subjectType,
        Reason reason,
        String note) {
      this(requestId, caseRef, subjectType, reason, note, null);
    }

    public Evidence evidence() {
      return evidenceAt(null);
    }

    public Evidence evidenceAt(Evidence.@Nullable Position position) {
      Outcome outcome = Outcome.rejected(reason, note);
      return new Evidence(requestId, caseRef, subjectType, 0, null, null, outcome, position, null);
    }
  }
}
