package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.folder.CopyFolder;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.RetentionState;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.OldData;
import dev.lethe.table.PurgePlan;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.Blocked;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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
   * One table's dead files. The purge removes more if it finds the person in a later version, or in
   * a file that the log never named.
   *
   * @param keepsFromVersion time travel to earlier versions ends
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
      List<String> unknownFiles) {
    static Table stopped(String table, long version, String problem) {
      return new Table(table, version, 0, 0, 0, problem, List.of());
    }
  }

  public List<Request> waiting() {
    return Stream.of(requests, deletions, remasks).flatMap(List::stream).toList();
  }

  public static PurgePreview of(Deployment deployment, LedgerState book, Instant now) {
    List<Request> requests = new ArrayList<>();
    List<Request> deletions = new ArrayList<>();
    List<Request> remasks = new ArrayList<>();
    Map<String, Long> verified = new TreeMap<>();
    HeldTables held = new HeldTables(deployment, book.holds());
    Clones clones = Connectors.clones(deployment);
    for (OwedPurge<RetentionState.Deleted> owed : OwedPurge.ofDeletions(book)) {
      Retention run = owed.cause().evidence();
      deletions.add(request(owed, deployment, now, held.covers(run.table())));
      verified.merge(run.table(), requireNonNull(run.version()), Math::max);
    }
    for (OwedPurge<LedgerState.Remask> owed : OwedPurge.ofRemasks(book)) {
      Event.Remasked run = owed.cause().event();
      remasks.add(request(owed, deployment, now, held.covers(run.table())));
      verified.merge(run.table(), requireNonNull(run.version()), Math::max);
    }
    for (OwedPurge<RequestState> owed : OwedPurge.ofErasures(book)) {
      RequestState state = owed.cause();
      boolean waits = Lifecycle.of(state).isHeldBy(book.holds());
      requests.add(request(owed, deployment, now, waits));
      state.tables().stream()
          .filter(table -> !waits && Lifecycle.hasOldFiles(table))
          .forEach(
              table ->
                  verified.merge(
                      requireNonNull(table.table()),
                      requireNonNullElse(table.versionAfter(), 0L),
                      Math::max));
    }
    List<Table> tables = new ArrayList<>();
    verified.forEach(
        (name, version) ->
            tables.add(
                held.covers(name)
                    ? Table.stopped(name, version, "It is under a legal hold.")
                    : table(deployment, book, clones, name, version)));
    return new PurgePreview(requests, deletions, tables, remasks);
  }

  private static Request request(
      OwedPurge<?> owed, Deployment deployment, Instant now, boolean held) {
    Instant dueAt = owed.dueAt(deployment.settings());
    return new Request(owed.id(), dueAt, !now.isBefore(dueAt), held);
  }

  private static Table table(
      Deployment deployment, LedgerState book, Clones clones, String name, long version) {
    try {
      Optional<TableScope> folder = deployment.findFolder(name);
      return folder.isPresent()
          ? folder(name, CopyFolder.of(deployment, folder.get()))
          : planned(deployment, book, clones, deployment.table(name), version);
    } catch (RuntimeException failure) {
      return Table.stopped(name, version, Faults.describe(failure));
    }
  }

  private static Table planned(
      Deployment deployment, LedgerState book, Clones clones, TableScope scope, long version) {
    dev.lethe.table.Table table = Connectors.open(deployment, scope);
    OldData oldData = table.writer(Compute.NONE).oldData(scope);
    // A preview needs no broker, so it has no suppressions to look for.
    OldData.Inventory listed =
        oldData.list(new OldRows(deployment, scope, oldData, book, SubjectMatcher.NOBODY, null));
    Snapshot now = table.require();
    Blocked.requireNoOtherReaders(now);
    PurgePlan plan = listed.plan(oldData.versions(version, now), now);
    String unknown =
        plan.blocking().isEmpty()
            ? null
            : "Lethe cannot tell what "
                + Words.count(plan.blocking().size(), "file")
                + " in its folder may hold.";
    return new Table(
        scope.name(),
        version,
        plan.going().size(),
        plan.going().stream().mapToLong(Store.Item::bytes).sum(),
        listed.otherFiles(),
        clones.against(plan.goingPlaces()).map(Clones.Obstacle::note).orElse(unknown),
        Stream.concat(plan.blocking().stream(), plan.searched().stream())
            .limit(100)
            .map(file -> listed.folder().wayTo(file.place()))
            .toList());
  }

  private static Table folder(String name, CopyFolder folder) {
    List<Store.Item> old = folder.replacedFiles();
    long bytes = old.stream().mapToLong(Store.Item::bytes).sum();
    return new Table(name, 0, old.size(), bytes, 0, folder.purgeObstacle().orElse(null), List.of());
  }
}
