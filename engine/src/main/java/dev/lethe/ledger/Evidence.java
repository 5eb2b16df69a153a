package dev.lethe.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An outcome for a request or one of its tables. ErasureEvidence.avsc documents the fields. */
public record Evidence(
    String requestId,
    @Nullable String caseRef,
    @Nullable String subjectType,
    int subjectCount,
    @Nullable String subjectsDigest,
    @Nullable Instant dueAt,
    @JsonUnwrapped Outcome outcome,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Position position,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> shredded)
    implements Event {

  /** Where a request lies on its topic, if its sender cannot know the id that it was given. */
  public record Position(int partition, long offset) {}

  public Evidence with(Outcome other) {
    return new Evidence(
        requestId,
        caseRef,
        subjectType,
        subjectCount,
        subjectsDigest,
        dueAt,
        other,
        position,
        shredded);
  }

  public static Evidence of(Event.Accepted request, Outcome outcome) {
    return of(request, outcome, null);
  }

  /** With the columns in which no copy of the subjects' values under person keys opens any more. */
  public static Evidence of(
      Event.Accepted request, Outcome outcome, @Nullable List<String> shredded) {
    return new Evidence(
        request.requestId(),
        request.caseRef(),
        request.subjectType(),
        request.subjects().size(),
        request.subjectsDigest(),
        request.dueAt(),
        outcome,
        null,
        shredded);
  }
}
