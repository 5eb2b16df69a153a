package dev.lethe.ledger;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of one table or, with no table, of a whole request. */
public record Outcome(
    @Nullable String table,
    Status status,
    @Nullable String strategy,
    long rowsMatched,
    long rowsChanged,
    long rowsRemaining,
    @Nullable Long versionBefore,
    @Nullable Long versionAfter,
    @Nullable String contractVersion,
    @Nullable Reason reason,
    List<String> notes,
    List<Gap> notCovered) {

  /** A place that an erasure does not reach. */
  public record Gap(String kind, @Nullable String name) {}

  public static Outcome rejected(Reason reason, String note) {
    return ofRequest(Status.REJECTED, List.of(), reason, List.of(note), List.of());
  }

  public static Outcome ofRequest(
      Status status,
      Collection<Outcome> tables,
      @Nullable Reason reason,
      List<String> notes,
      List<Gap> notCovered) {
    return new Outcome(
        null,
        status,
        null,
        tables.stream().mapToLong(Outcome::rowsMatched).sum(),
        tables.stream().mapToLong(Outcome::rowsChanged).sum(),
        tables.stream().mapToLong(Outcome::rowsRemaining).sum(),
        null,
        null,
        null,
        reason,
        notes,
        notCovered);
  }

  /** Whether the two differ in more than the versions, which move with any other write. */
  public boolean saysMoreThan(@Nullable Outcome earlier) {
    return earlier == null || !withVersions(null, null).equals(earlier.withVersions(null, null));
  }

  public Outcome withVersions(@Nullable Long before, @Nullable Long after) {
    return new Outcome(
        table,
        status,
        strategy,
        rowsMatched,
        rowsChanged,
        rowsRemaining,
        before,
        after,
        contractVersion,
        reason,
        notes,
        notCovered);
  }
}
