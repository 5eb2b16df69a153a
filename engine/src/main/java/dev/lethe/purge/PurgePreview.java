package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.RetentionState;
import dev.lethe.subject.Deployment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a purge would remove now. Making one changes nothing.
 *
 * @param requests every applied request, due or not
 * @param deletions the same for deletions by retention, by their run's id
 * @param remasks the same for tables that were remasked
 */
public record PurgePreview(
    List<Request> requests, List<Request> deletions, List<Table> tables, List<Request> remasks) {
  /** An applied request, and when the eraser purges it by itself. */
  public record Request(String requestId, Instant dueAt, boolean due, boolean held) {}

  /**
   * What one table would lose. The purge removes more only if its proof finds more.
   *
   * @param keepsFromVersion earlier versions may lose files. It is 0 if none does
   * @param otherFiles those that no writer of the table has put there, which stay
   * @param unknownFiles the whole names of the first hundred that block the purge, or will if they
   *     hold the person
   */
  public record Table(
      String table,
      long keepsFromVersion,
      int files,
      long bytes,
      int otherFiles,
      @Nullable String problem,
      List<String> unknownFiles,
      Log log) {
    static Table stopped(String table, long version, String problem) {
      return new Table(table, version, 0, 0, 0, problem, List.of(), Log.UNCHANGED);
    }

    /** Whether the purge would do nothing to it, and has nothing to say. */
    public boolean isLeftAlone() {
      return files == 0 && log == Log.UNCHANGED && problem == null && unknownFiles.isEmpty();
    }
  }

  /** What becomes of a table's log. */
  public enum Log {
    UNCHANGED,
    CLEANED,
    CUT_LATER,
    /** It may hold values, and the settings leave it to Delta's own clean-up. */
    AWAITED
  }

  public List<Request> waiting() {
    return Stream.of(requests, deletions, remasks).flatMap(List::stream).toList();
  }

  public static PurgePreview of(Deployment deployment, LedgerState book, Instant now) {
    List<Request> requests = new ArrayList<>();
    List<Request> deletions = new ArrayList<>();
    List<Request> remasks = new ArrayList<>();
    Map<String, Long> expired = new HashMap<>();
    Map<String, Long> verified = new HashMap<>();
    HeldTables held = new HeldTables(deployment, book.holds());

    for (OwedPurge<RetentionState.Deleted> owed : OwedPurge.ofDeletions(book)) {
      Retention run = owed.cause().evidence();
      deletions.add(request(owed, deployment, now, held.covers(run.table())));
      expired.merge(run.table(), requireNonNull(run.version()), Math::max);
    }
    for (OwedPurge<LedgerState.Remask> owed : OwedPurge.ofRemasks(book)) {
      Event.Remasked run = owed.cause().event();
      remasks.add(request(owed, deployment, now, held.covers(run.table())));
      expired.merge(run.table(), requireNonNull(run.version()), Math::max);
    }
    for (OwedPurge<RequestState> owed : OwedPurge.ofErasures(book)) {
      RequestState state = owed.cause();
      boolean waits = Lifecycle.of(state).isHeldBy(book.holds());
      requests.add(request(owed, deployment, now, waits));
      state.tables().stream()
          .filter(table -> !waits && Lifecycle.isUnpurged(table))
          .forEach(
              table ->
                  verified.merge(
                      requireNonNull(table.table()),
                      requireNonNullElse(table.versionAfter(), 0L),
                      Math::max));
    }
    List<Table> tables = new ArrayList<>();
    TablePreview previews = new TablePreview(deployment, book, now);
    for (String name : new TreeSet<>(Sets.union(expired.keySet(), verified.keySet()))) {
      long byVersion = expired.getOrDefault(name, -1L);
      long bySearch = verified.getOrDefault(name, -1L);
      tables.add(
          held.covers(name)
              ? Table.stopped(name, Math.max(byVersion, bySearch), "It is under a legal hold.")
              : previews.of(name, byVersion, bySearch));
    }
    return new PurgePreview(requests, deletions, tables, remasks);
  }

  private static Request request(
      OwedPurge<?> owed, Deployment deployment, Instant now, boolean held) {
    Instant dueAt = owed.dueAt(deployment.settings());
    return new Request(owed.id(), dueAt, !now.isBefore(dueAt), held);
  }
}
