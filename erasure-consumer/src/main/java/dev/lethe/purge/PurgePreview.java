package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.internal.Clones;
import dev.lethe.ledger.Status;
import dev.lethe.ledger.internal.HeldTables;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.request.RetentionBook;
import dev.lethe.search.internal.ErasedWords;
import dev.lethe.store.Store;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Wanted;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a purge would remove now. Making one changes nothing.
 *
 * @param requests every applied request, due or not
 * @param deletions the same for deletions by retention, by their run's id
 */
public record PurgePreview(List<Request> requests, List<Request> deletions, List<Table> tables) {
  /** An applied request, and when the eraser purges it by itself. */
  public record Request(String requestId, Instant dueAt, boolean due, boolean held) {}

  /**
   * One table's dead files. The purge removes more if it finds the person in a later version, or in
   * a file that the log never named.
   *
   * @param keepsFromVersion time travel to earlier versions ends
   * @param otherFiles those that Delta did not write, which stay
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
      List<String> unknownFiles) {
    public Table(
        String table,
        long keepsFromVersion,
        int files,
        long bytes,
        int otherFiles,
        @Nullable String problem) {
      this(table, keepsFromVersion, files, bytes, otherFiles, problem, List.of());
    }
  }

  public List<Request> waiting() {
    return Stream.concat(requests.stream(), deletions.stream()).toList();
  }

  public static PurgePreview of(Estate estate, RequestBook book, Instant now) {
    List<Request> requests = new ArrayList<>();
    List<Request> deletions = new ArrayList<>();
    Map<String, Long> verified = new TreeMap<>();
    HeldTables held = new HeldTables(estate, book.holds());
    Clones clones = new Clones(estate);
    for (RetentionBook.Deleted run : book.retention().unpurged()) {
      Instant dueAt = run.at().plus(estate.settings().purge().after());
      deletions.add(
          new Request(
              run.evidence().runId(),
              dueAt,
              !now.isBefore(dueAt),
              held.covers(run.evidence().table())));
      verified.merge(run.evidence().table(), requireNonNull(run.evidence().version()), Math::max);
    }
    for (RequestState state : book.unfinished(Status.APPLIED::equals)) {
      Instant dueAt = state.appliedAt().orElseThrow().plus(estate.settings().purge().after());
      boolean waits = Purger.isHeld(state, book.holds());
      requests.add(new Request(state.id(), dueAt, !now.isBefore(dueAt), waits));
      state.tables().stream()
          .filter(table -> !waits && Purger.hasOldFiles(table))
          .forEach(
              table ->
                  verified.merge(
                      requireNonNull(table.table()),
                      requireNonNullElse(table.versionAfter(), 0L),
                      Math::max));
    }
    return new PurgePreview(
        requests,
        deletions,
        verified.entrySet().stream()
            .map(
                table ->
                    held.covers(table.getKey())
                        ? new Table(
                            table.getKey(), table.getValue(), 0, 0, 0, "It is under a legal hold.")
                        : table(estate, book, clones, table.getKey(), table.getValue()))
            .toList());
  }

  private static Table table(
      Estate estate, RequestBook book, Clones clones, String name, long version) {
    try {
      TableScope scope = estate.table(name);
      LakeTable table = LakeTable.of(estate, scope.contract());
      // A preview needs no broker, so it has no suppressions to look for.
      Leftovers leftovers =
          new Leftovers(
              scope,
              table,
              new OldRows(estate, scope, book, Wanted.NOBODY, null),
              new ErasedWords(estate, Wanted.NOBODY, List.of()));
      Snapshot now = table.require();
      Leftovers.Sorted sorted = leftovers.sort(new History(table, version, now), now);
      List<String> users = clones.using(sorted.goingPlaces());
      String problem =
          !users.isEmpty()
              ? Clones.note(users)
              : sorted.blocking().isEmpty()
                  ? null
                  : "Lethe cannot tell what "
                      + Words.count(sorted.blocking().size(), "file")
                      + " in its folder may hold.";
      return new Table(
          name,
          version,
          sorted.going().size(),
          sorted.going().stream().mapToLong(Store.Item::bytes).sum(),
          leftovers.listing().others().size(),
          problem,
          Stream.concat(sorted.blocking().stream(), sorted.searched().stream())
              .limit(100)
              .map(leftovers::path)
              .toList());
    } catch (RuntimeException failure) {
      return new Table(name, version, 0, 0, 0, Faults.describe(failure));
    }
  }
}
