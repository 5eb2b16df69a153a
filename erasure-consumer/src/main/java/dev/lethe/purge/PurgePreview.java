package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.Listing;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.request.RetentionBook;
import dev.lethe.settings.Place;
import dev.lethe.subject.Estate;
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
   * One table's dead files. The purge removes more if it finds the person in a later version.
   *
   * @param keepsFromVersion time travel to earlier versions ends
   * @param otherFiles those that Delta did not write, which stay
   */
  public record Table(
      String table,
      long keepsFromVersion,
      int files,
      long bytes,
      int otherFiles,
      @Nullable String problem) {}

  public List<Request> waiting() {
    return Stream.concat(requests.stream(), deletions.stream()).toList();
  }

  public static PurgePreview of(Estate estate, RequestBook book, Instant now) {
    List<Request> requests = new ArrayList<>();
    List<Request> deletions = new ArrayList<>();
    Map<String, Long> verified = new TreeMap<>();
    for (RetentionBook.Deleted run : book.retention().unpurged()) {
      Instant dueAt = run.at().plus(estate.settings().purge().after());
      deletions.add(
          new Request(
              run.evidence().runId(),
              dueAt,
              !now.isBefore(dueAt),
              book.holds().coversTable(run.evidence().table())));
      verified.merge(run.evidence().table(), requireNonNull(run.evidence().version()), Math::max);
    }
    for (RequestState state : book.unfinished(Status.APPLIED::equals)) {
      Instant dueAt = state.appliedAt().orElseThrow().plus(estate.settings().purge().after());
      boolean held = Purger.isHeld(state, book.holds());
      requests.add(new Request(state.id(), dueAt, !now.isBefore(dueAt), held));
      state.tables().stream()
          .filter(table -> !held && Purger.hasOldFiles(table))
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
            .map(table -> table(estate, book, table.getKey(), table.getValue()))
            .toList());
  }

  private static Table table(Estate estate, RequestBook book, String name, long version) {
    if (book.holds().coversTable(name)) {
      return new Table(name, version, 0, 0, 0, "It is under a legal hold.");
    }
    try {
      LakeTable table = LakeTable.of(estate, estate.table(name).contract());
      Listing listing = Listing.of(table.folder());
      List<Place> dead = listing.dead(new History(table, version, table.require())::keeps);
      return new Table(
          name, version, dead.size(), listing.bytes(dead), listing.others().size(), null);
    } catch (RuntimeException failure) {
      return new Table(name, version, 0, 0, 0, Faults.describe(failure));
    }
  }
}
