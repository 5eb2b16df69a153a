package dev.lethe.ledger;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table against its retention window. RetentionEvidence.avsc documents the fields. */
public record Retention(
    String runId,
    @Nullable String caseRef,
    String table,
    Result status,
    @Nullable String window,
    @Nullable Instant cutoff,
    @Nullable String ageColumn,
    @Nullable Instant oldest,
    long rows,
    long rowsExpired,
    long rowsWithoutAge,
    long rowsHeld,
    long rowsDeleted,
    @Nullable Long version,
    boolean filesPurged,
    List<String> notes)
    implements Event {

  /** The first four are a check's. A deletion adds the others. */
  public enum Result {
    PASSED,
    BREACHED,
    NO_DATA,
    ERROR,
    PLANNED,
    APPLIED,
    HELD,
    PURGED;

    public boolean isNo() {
      return this == BREACHED || this == ERROR || this == HELD;
    }
  }

  public static Retention error(String runId, String table, @Nullable String window, String why) {
    return new Retention(
        runId,
        null,
        table,
        Result.ERROR,
        window,
        null,
        null,
        null,
        0,
        0,
        0,
        0,
        0,
        null,
        false,
        List.of(why));
  }

  public Retention as(Result next, boolean purged, @Nullable Long at, List<String> newNotes) {
    return new Retention(
        runId,
        caseRef,
        table,
        next,
        window,
        cutoff,
        ageColumn,
        oldest,
        rows,
        rowsExpired,
        rowsWithoutAge,
        rowsHeld,
        rowsDeleted,
        at,
        purged,
        newNotes);
  }

  public Retention ofDeletion(String newCase, long deleted) {
    return new Retention(
        runId,
        newCase,
        table,
        status,
        window,
        cutoff,
        ageColumn,
        oldest,
        rows,
        rowsExpired,
        rowsWithoutAge,
        rowsHeld,
        deleted,
        version,
        filesPurged,
        notes);
  }
}
