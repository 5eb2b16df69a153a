package dev.lethe.ledger;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An outcome for a request or one of its tables. ErasureEvidence.avsc documents the fields. */
public record Evidence(
    String requestId,
    @Nullable String caseRef,
    @Nullable String subjectType,
    int subjectCount,
    @Nullable String subjectsDigest,
    @Nullable Instant dueAt,
    @JsonUnwrapped Outcome outcome)
    implements Event {

  public static Evidence of(Event.Accepted request, Outcome outcome) {
    return new Evidence(
        request.requestId(),
        request.caseRef(),
        request.subjectType(),
        request.subjects().size(),
        request.subjectsDigest(),
        request.dueAt(),
        outcome);
  }
}
