package dev.lethe.purge;

import dev.lethe.commit.Fences;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Step;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Connectors;
import dev.lethe.table.OldData;
import dev.lethe.table.PurgeMarks;
import dev.lethe.table.PurgePlan;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.PeopleReturned;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Removes a table's dead files beside live writers: list, fence, snapshot, delete. The fence fails
 * every write in flight but a compaction, and a {@link PurgePlan} never picks a compaction's files.
 */
public final class FilePurge {
  private final EraserTerm term;
  private final TableWriter writer;
  private final OldData oldData;
  private final TableScope scope;
  private final Table table;
  private final Clones clones;

  /** {@code clones} looks once, so several purges can share its survey. */
  public FilePurge(EraserTerm term, TableScope scope, Clones clones) {
    this.term = term;
    this.scope = scope;
    this.table = Connectors.open(term.deployment(), scope);
    Blocked.requireNoOtherReaders(table.require());
    this.writer = table.writer(term.compute());
    this.oldData = writer.oldData(scope);
    this.clones = clones;
  }

  /**
   * For retention and remasking: keeps the versions from this one on, unless their files hide data.
   * Answers the first version that can still be read.
   */
  public long purgeExpired(long version, @Nullable Instant cutoff) {
    Snapshot now = table.require();
    long from = isClean(version, now) ? version : dropHiddenData(now, file -> true).version();
    clear(
        rows(cutoff, null),
        -1,
        snapshot -> {
          OldData.KeptVersions history = oldData.versions(from, snapshot);
          requireUnchanged(!history.hideData());
          return history;
        });
    return from;
  }

  /**
   * Deals with what has come since such a purge, such as the orphan of a writer that was stalled.
   */
  public void sweepExpired(long purged, @Nullable Instant cutoff) {
    if (purged <= table.require().version()) {
      clear(rows(cutoff, null), -1, snapshot -> oldData.versions(purged, snapshot));
    }
  }

  /**
   * For an erasure: removes the old files that hold its people, and no others. Answers the first
   * version from {@code verified} on that has all its files.
   */
  public long purge(long verified, TableSearch search, SubjectMatcher people) {
    Snapshot now = requireClean(search, people, table.require());
    PurgedPeople purged = new PurgedPeople(term.deployment(), term.book(), scope, verified, people);
    return remove(
        new OldFileSearch(term.deployment(), scope, oldData, purged, now, verified),
        verified,
        snapshot -> requireClean(search, people, snapshot));
  }

  /** The same for files in which the proof has found someone. */
  public long removeFound(Set<Place> files, boolean withStrays, long kept) {
    return remove(new OldRows.FoundFiles(files, withStrays, false), kept, snapshot -> {});
  }

  /** Removes the stray files that have come since an erasure's purge. */
  public void sweep() {
    boolean neverPurged = PurgeMarks.keptFrom(table.require()) < 0;
    clear(rows(null, OldRows.Choice.none(neverPurged)), -1, this::newestOnly);
  }

  private long remove(OldRows.Choice choice, long verified, Consumer<Snapshot> check) {
    Snapshot now = table.require();
    dropHiddenData(now, file -> choice.goes(now, file));
    return clear(
        rows(null, choice),
        Math.max(verified, PurgeMarks.keptFrom(now)),
        snapshot -> {
          check.accept(snapshot);
          requireUnchanged(
              oldData.hidingFiles(snapshot).stream()
                  .noneMatch(file -> choice.goes(snapshot, file)));
          return newestOnly(snapshot);
        });
  }

  private OldData.KeptVersions newestOnly(Snapshot snapshot) {
    return oldData.versions(snapshot.version(), snapshot);
  }

  private OldRows rows(@Nullable Instant cutoff, OldRows.@Nullable Choice choice) {
    return new OldRows(
        term.deployment(),
        scope,
        oldData,
        term.book(),
        term.suppressions().index(),
        cutoff,
        choice);
  }

  /** Unless {@code from} is negative, the fence records the first version that stays whole. */
  private long clear(OldRows rows, long from, Function<Snapshot, OldData.KeptVersions> kept) {
    OldData.Inventory listed = oldData.list(rows);
    term.reach(Step.FILES_LISTED);
    Snapshot seen = table.require();
    OldData.KeptVersions before = kept.apply(seen);
    before.requireCovers(listed.folder());
    PurgePlan plan = listed.plan(before, seen);
    long whole = Math.max(from, listed.firstVersionWithout(plan));
    // Only with something to remove: a fence fails other programs' writes, and a purge that waits
    // is tried again and again.
    if (!plan.going().isEmpty()) {
      requireNobodyNeeds(plan, rows, seen);
      Snapshot fenced =
          new Fences(term)
              .fence(table, Duration.ZERO, from < 0 ? Map.of() : PurgeMarks.asProperties(whole));
      OldData.KeptVersions history = kept.apply(fenced);
      history.requireCovers(listed.folder());
      Set<Store.Item> checked = Set.copyOf(plan.going());
      plan = listed.plan(history, fenced);
      requireUnchanged(from < 0 || listed.firstVersionWithout(plan) <= whole);
      if (!checked.containsAll(plan.going())) {
        requireNobodyNeeds(plan, rows, fenced);
      }
      term.ledger().confirm();
      for (Store.Item dead : plan.going()) {
        listed.remove(dead);
        term.reach(Step.FILE_REMOVED);
      }
    }
    listed.removeEmptyFolders();
    if (!plan.blocking().isEmpty()) {
      throw new Blocked(Reason.UNKNOWN_FILES, listed.whyBlocking(plan.blocking()));
    }
    return whole;
  }

  private static void requireUnchanged(boolean isAsPlanned) {
    if (!isAsPlanned) {
      throw new Refusal("The table changed during the purge, which is tried again.");
    }
  }

  private boolean isClean(long from, Snapshot now) {
    try {
      return from <= now.version() && !oldData.versions(from, now).hideData();
    } catch (UncheckedIOException | Refusal gone) {
      // A vacuum, or a purge that crashed, has already ended those versions.
      return false;
    }
  }

  /** Answers a snapshot in which none of these files has anything that a query does not show. */
  private Snapshot dropHiddenData(Snapshot now, Predicate<Store.Item> matters) {
    if (oldData.hidingFiles(now).stream().noneMatch(matters)) {
      return now;
    }
    writer.prepare();
    return oldData.dropHiddenData(new Fences(term).fence(table));
  }

  private void requireNobodyNeeds(PurgePlan plan, OldRows rows, Snapshot snapshot) {
    clones
        .against(plan.goingPlaces())
        .ifPresent(
            why -> {
              throw new Blocked(why.isFound() ? Reason.CLONED : Reason.PURGE_FAILED, why.note());
            });
    List<Event.HoldPlaced> holds = HeldPeople.onSubjects(term.book().holds().active());
    if (!holds.isEmpty()
        && rows.keepHeldRows(
            snapshot, plan.going(), new HeldPeople(term.deployment().keys(), holds))) {
      throw new Blocked(Reason.LEGAL_HOLD, ActiveHolds.KEEPS_HELD_ROWS);
    }
  }

  private static Snapshot requireClean(
      TableSearch search, SubjectMatcher people, Snapshot snapshot) {
    Findings found = search.at(snapshot);
    if (!found.unerased(people).isEmpty()) {
      throw new PeopleReturned(found.returned(people));
    }
    return snapshot;
  }
}
