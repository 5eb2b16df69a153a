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
import dev.lethe.store.Store;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Connectors;
import dev.lethe.table.OldData;
import dev.lethe.table.PurgePlan;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.PeopleReturned;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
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

  /** For rows that were deleted by their age. */
  public long purgeExpired(long version, @Nullable Instant cutoff) {
    return purge(
        version,
        new TableSearch(term.deployment(), scope, SubjectMatcher.NOBODY, false),
        SubjectMatcher.NOBODY,
        cutoff);
  }

  /**
   * Keeps the versions from {@code verified} on, unless one of their files may hold the people.
   * Answers the first version that can still be read.
   */
  public long purge(
      long verified, TableSearch search, SubjectMatcher people, @Nullable Instant cutoff) {
    Snapshot now = requireClean(search, people, table.require());
    long from = isClean(verified, now, search, people) ? verified : dropHiddenData(now);
    clear(
        cutoff,
        snapshot -> {
          OldData.KeptVersions history =
              oldData.versions(from, requireClean(search, people, snapshot));
          if (mayHold(history, search, people)) {
            throw new Refusal("The table changed during the purge, which is tried again.");
          }
          return history;
        });
    return from;
  }

  /** Deals with what has come since a purge, such as the orphan of a writer that was stalled. */
  public void sweep(long purged, @Nullable Instant cutoff) {
    if (purged <= table.require().version()) {
      clear(cutoff, snapshot -> oldData.versions(purged, snapshot));
    }
  }

  private void clear(@Nullable Instant cutoff, Function<Snapshot, OldData.KeptVersions> kept) {
    OldRows rows =
        new OldRows(
            term.deployment(), scope, oldData, term.book(), term.suppressions().index(), cutoff);
    OldData.Inventory listed = oldData.list(rows);
    term.reach(Step.FILES_LISTED);
    Snapshot seen = table.require();
    OldData.KeptVersions before = kept.apply(seen);
    before.requireCovers(listed.folder());
    PurgePlan plan = listed.plan(before, seen);
    // Only with something to remove: a fence fails other programs' writes, and a purge that waits
    // is tried again and again.
    if (!plan.going().isEmpty()) {
      requireNobodyNeeds(plan, rows, seen);
      Snapshot fenced = new Fences(term).fence(table);
      OldData.KeptVersions history = kept.apply(fenced);
      history.requireCovers(listed.folder());
      Set<Store.Item> checked = Set.copyOf(plan.going());
      plan = listed.plan(history, fenced);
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

  private boolean isClean(long from, Snapshot now, TableSearch search, SubjectMatcher people) {
    try {
      if (from > now.version()) {
        return false;
      }
      OldData.KeptVersions history = oldData.versions(from, now);
      return !mayHold(history, search, people) && !history.haveDroppedColumns();
    } catch (UncheckedIOException | Refusal gone) {
      // A vacuum, or a purge that crashed, has already ended those versions.
      return false;
    }
  }

  /** Answers a version whose files have nothing that a query does not show. */
  private long dropHiddenData(Snapshot now) {
    if (!oldData.hidesData(now)) {
      return now.version();
    }
    writer.prepare();
    return oldData.dropHiddenData(new Fences(term).fence(table)).version();
  }

  private static boolean mayHold(
      OldData.KeptVersions history, TableSearch search, SubjectMatcher people) {
    return history.mayHold(
        (version, splits) -> !search.in(version, splits).unerased(people).isEmpty());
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
