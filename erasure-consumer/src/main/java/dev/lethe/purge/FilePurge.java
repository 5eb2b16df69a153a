package dev.lethe.purge;

import dev.lethe.erasure.Workshop;
import dev.lethe.fault.Refusal;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.Listing;
import dev.lethe.lake.TableScan;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Wanted;
import io.delta.kernel.Snapshot;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.exceptions.KernelException;
import java.io.UncheckedIOException;

/**
 * Removes a table's dead files beside live writers: list, fence, snapshot, delete. A listed file
 * that is in no version after the fence never will be, since the fence failed its write.
 */
final class FilePurge {
  /** The first version that can still be read, and how many unknown files were left. */
  record Done(long version, int otherFiles) {}

  /** A wanted person is in the table's live rows. */
  static final class Returned extends RuntimeException {
    final transient Findings found;

    Returned(Findings found) {
      this.found = found;
    }
  }

  private final Workshop shop;
  private final LakeTable table;

  FilePurge(Workshop shop, TableScope scope) {
    this.shop = shop;
    this.table = shop.table(scope);
  }

  /** Keeps the versions from {@code verified} on, unless one of their files may hold the people. */
  Done purge(long verified, TableSearch search, Wanted people) {
    Snapshot now = requireClean(search, people, table.require());
    long from = verified;
    if (dropsColumns(now) || !isClean(from, now, search, people)) {
      from = dropHiddenData(now, search, people, from);
    }
    Listing listing = Listing.of(table.folder());
    shop.reached(Workshop.Step.FILES_LISTED);
    Snapshot fenced = requireClean(search, people, shop.fences().fence(table));
    History history = new History(table, from, fenced);
    if (history.mayHold(search, people)) {
      throw new Refusal("The table changed during the purge, which is tried again.");
    }
    remove(listing, history, fenced);
    return new Done(from, listing.others().size());
  }

  /** For rows that were deleted by their age: no person is looked for. */
  Done purgeFrom(long version, TableScope scope) {
    return purge(
        version, new TableSearch(shop.estate(), scope, Wanted.NOBODY, false), Wanted.NOBODY);
  }

  /** Removes what a writer that was stalled across a purge has left since. */
  void sweep(long purged) {
    Listing listing = Listing.of(table.folder());
    Snapshot now = table.require();
    if (purged <= now.getVersion()
        && !listing.dead(new History(table, purged, now)::keeps).isEmpty()) {
      Snapshot fenced = shop.fences().fence(table);
      remove(listing, new History(table, purged, fenced), fenced);
    }
  }

  private void remove(Listing listing, History history, Snapshot fenced) {
    history.requireCovers(fenced, listing.folder());
    shop.journal().confirm();
    for (Place dead : listing.dead(history::keeps)) {
      table.store().delete(dead);
      shop.reached(Workshop.Step.FILE_REMOVED);
    }
    listing.removeEmptyFolders();
  }

  private boolean isClean(long from, Snapshot now, TableSearch search, Wanted people) {
    try {
      return from <= now.getVersion() && !new History(table, from, now).mayHold(search, people);
    } catch (KernelException | KernelEngineException | UncheckedIOException | Refusal gone) {
      // A vacuum, or a purge that crashed, has already ended those versions.
      return false;
    }
  }

  private long dropHiddenData(Snapshot now, TableSearch search, Wanted people, long verified) {
    if (dropsColumns(now)
        || TableScan.files(now).stream().anyMatch(TableScan.DataFile::hasDeletionVector)) {
      shop.rewriter().prepare();
      Snapshot fenced = shop.fences().fence(table);
      shop.rewriter().dropHiddenData(table.folder(), fenced.getVersion() + 1);
      Snapshot after = table.require();
      return after.getVersion() == fenced.getVersion() && isClean(verified, after, search, people)
          ? verified
          : after.getVersion();
    }
    return now.getVersion();
  }

  // With column mapping, a column that was dropped stays in the live files.
  private static boolean dropsColumns(Snapshot snapshot) {
    return !snapshot
        .getTableProperties()
        .getOrDefault("delta.columnMapping.mode", "none")
        .equals("none");
  }

  private static Snapshot requireClean(TableSearch search, Wanted people, Snapshot snapshot) {
    Findings found = search.at(snapshot);
    if (!found.unerased(people).isEmpty()) {
      throw new Returned(found);
    }
    return snapshot;
  }
}
