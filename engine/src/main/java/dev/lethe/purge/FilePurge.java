package dev.lethe.purge;

import dev.lethe.commit.Fences;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.StoredColumns;
import dev.lethe.delta.TableScan;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.recheck.TableRecheck;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Step;
import dev.lethe.search.ErasedWords;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.PeopleReturned;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.exceptions.KernelException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Removes a table's dead files beside live writers: list, fence, snapshot, delete. The fence fails
 * every write in flight but a compaction, and {@link OrphanFileClassifier} never picks a
 * compaction's files.
 */
public final class FilePurge {
  private final Deployment deployment;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final Fences fences;
  private final SparkTables spark;
  private final Consumer<Step> reached;
  private final TableScope scope;
  private final LakeTable table;
  private final Clones clones;

  FilePurge(
      Deployment deployment,
      TableScope scope,
      EraserLedger ledger,
      ErasedPeople erased,
      Fences fences,
      SparkTables spark,
      Clones clones,
      Consumer<Step> reached) {
    this.deployment = deployment;
    this.ledger = ledger;
    this.erased = erased;
    this.fences = fences;
    this.spark = spark;
    this.reached = reached;
    this.scope = scope;
    this.table = LakeTable.of(deployment, scope.contract());
    this.clones = clones;
  }

  /**
   * Keeps the versions from {@code verified} on, unless one of their files may hold the people.
   * Answers the first version that can still be read.
   */
  public long purge(long verified, TableSearch search, SubjectMatcher people) {
    return purge(verified, search, people, null);
  }

  /** For rows that were deleted by their age. */
  long purgeExpired(long version, @Nullable Instant cutoff) {
    return purge(
        version,
        new TableSearch(deployment, scope, SubjectMatcher.NOBODY, false),
        SubjectMatcher.NOBODY,
        cutoff);
  }

  private long purge(
      long verified, TableSearch search, SubjectMatcher people, @Nullable Instant cutoff) {
    Snapshot now = requireClean(search, people, table.require());
    long from = isClean(verified, now, search, people) ? verified : dropHiddenData(now);
    clear(
        cutoff,
        snapshot -> {
          KeptFiles history = new KeptFiles(table, from, requireClean(search, people, snapshot));
          if (history.mayHold(search, people)) {
            throw new Refusal("The table changed during the purge, which is tried again.");
          }
          return history;
        });
    return from;
  }

  /** Deals with what has come since a purge, such as the orphan of a writer that was stalled. */
  public void sweep(long purged, @Nullable Instant cutoff) {
    if (purged <= table.require().getVersion()) {
      clear(cutoff, snapshot -> new KeptFiles(table, purged, snapshot));
    }
  }

  private void clear(@Nullable Instant cutoff, Function<Snapshot, KeptFiles> kept) {
    SubjectMatcher suppressed = erased.everSuppressed();
    OldRows rows = new OldRows(deployment, scope, ledger.book(), suppressed, cutoff);
    OrphanFileClassifier leftovers =
        new OrphanFileClassifier(
            scope, table, rows, new ErasedWords(deployment, suppressed, scope.keyColumns()));
    reached.accept(Step.FILES_LISTED);
    Snapshot seen = table.require();
    KeptFiles before = kept.apply(seen);
    before.requireCovers(seen, leftovers.listing().folder());
    OrphanFileClassifier.Sorted sorted = leftovers.sort(before, seen);
    // Only with something to remove: a fence fails other programs' writes, and a purge that waits
    // is tried again and again.
    if (!sorted.going().isEmpty()) {
      requireNobodyNeeds(sorted, rows, seen);
      Snapshot fenced = fences.fence(table);
      KeptFiles history = kept.apply(fenced);
      history.requireCovers(fenced, leftovers.listing().folder());
      Set<Store.Item> checked = Set.copyOf(sorted.going());
      sorted = leftovers.sort(history, fenced);
      if (!checked.containsAll(sorted.going())) {
        requireNobodyNeeds(sorted, rows, fenced);
      }
      ledger.confirm();
      for (Place dead : sorted.goingPlaces()) {
        table.store().delete(dead);
        reached.accept(Step.FILE_REMOVED);
      }
    }
    leftovers.listing().removeEmptyFolders();
    if (!sorted.blocking().isEmpty()) {
      throw new Blocked(Reason.UNKNOWN_FILES, leftovers.note(sorted.blocking()));
    }
  }

  private void requireNobodyNeeds(
      OrphanFileClassifier.Sorted sorted, OldRows rows, Snapshot snapshot) {
    clones
        .against(sorted.goingPlaces())
        .ifPresent(
            why -> {
              throw new Blocked(why.isFound() ? Reason.CLONED : Reason.PURGE_FAILED, why.note());
            });
    List<Event.HoldPlaced> holds = HeldPeople.onSubjects(ledger.book().holds().active());
    if (!holds.isEmpty()
        && rows.keepHeldRows(snapshot, sorted.going(), new HeldPeople(deployment.keys(), holds))) {
      throw new Blocked(Reason.LEGAL_HOLD, ActiveHolds.KEEPS_HELD_ROWS);
    }
  }

  private boolean isClean(long from, Snapshot now, TableSearch search, SubjectMatcher people) {
    try {
      if (from > now.getVersion()) {
        return false;
      }
      KeptFiles history = new KeptFiles(table, from, now);
      return !history.mayHold(search, people) && !hasDroppedColumns(now, history.first());
    } catch (KernelException | KernelEngineException | UncheckedIOException | Refusal gone) {
      // A vacuum, or a purge that crashed, has already ended those versions.
      return false;
    }
  }

  /** Answers a version whose files have nothing that a query does not show. */
  private long dropHiddenData(Snapshot now) {
    if (TableScan.files(now).stream().noneMatch(TableScan.DataFile::hasDeletionVector)
        && !hasDroppedColumns(now, now)) {
      return now.getVersion();
    }
    spark.prepare();
    spark.dropHiddenData(table.folder(), fences.fence(table).getVersion() + 1);
    Snapshot after = table.require();
    if (hasDroppedColumns(after, after)) {
      throw new Refusal(
          "The table's files still have a column that was dropped, and REORG does not remove it."
              + " Rewrite the table, as with INSERT OVERWRITE.");
    }
    return after.getVersion();
  }

  // With column mapping, a column that was dropped stays in the files.
  private static boolean hasDroppedColumns(Snapshot now, Snapshot version) {
    return !now.getTableProperties().getOrDefault("delta.columnMapping.mode", "none").equals("none")
        && TableScan.files(version).parallelStream()
            .anyMatch(file -> new StoredColumns(now, file.path()).hasOthers());
  }

  private static Snapshot requireClean(
      TableSearch search, SubjectMatcher people, Snapshot snapshot) {
    Findings found = search.at(DeltaSnapshot.of(snapshot));
    if (!found.unerased(people).isEmpty()) {
      throw new PeopleReturned(TableRecheck.returned(found, people));
    }
    return snapshot;
  }
}
