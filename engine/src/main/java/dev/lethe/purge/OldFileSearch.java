package dev.lethe.purge;

import com.google.common.base.Suppliers;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.search.Findings;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.OldData;
import dev.lethe.table.PurgeMarks;
import dev.lethe.table.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Picks, among the old files that a table's log has named, those that hold the purged people. */
final class OldFileSearch implements OldRows.Choice {
  private enum Finding {
    NOBODY,
    SOMEONE,
    /**
     * The file lacks the table's keys, has columns or types that the table has given up, or has
     * mentions that only a lost profile could judge.
     */
    IN_DOUBT
  }

  private final TableScope scope;
  private final OldData oldData;
  private final PurgedPeople people;
  private final TableSearch search;
  private final Map<Place, Finding> findings = new HashMap<>();
  private final Map<Place, Boolean> byValues = new HashMap<>();
  private final Supplier<Boolean> had;

  OldFileSearch(
      Deployment deployment,
      TableScope scope,
      OldData oldData,
      PurgedPeople people,
      Snapshot now,
      long verified) {
    this.scope = scope;
    this.oldData = oldData;
    this.people = people;
    this.search = new TableSearch(deployment, scope, people.matcher(), false);
    this.had =
        Suppliers.memoize(
            () ->
                people.wereInTable()
                    || PurgeMarks.keptFrom(now) >= verified
                    || oldData.formerFiles(now).stream()
                        .anyMatch(file -> finding(now, file) == Finding.SOMEONE));
  }

  @Override
  public boolean findsNobody() {
    return !had.get();
  }

  @Override
  public boolean goes(Snapshot snapshot, Store.Item file) {
    return switch (finding(snapshot, file)) {
      case NOBODY -> false;
      case SOMEONE -> true;
      case IN_DOUBT ->
          had.get() || byValues.computeIfAbsent(file.place(), same -> mayHaveValue(snapshot, file));
    };
  }

  private boolean mayHaveValue(Snapshot snapshot, Store.Item file) {
    try {
      return oldData.anyValue(snapshot, file, people.values(scope.keyColumns()));
    } catch (Refusal damaged) {
      return true;
    }
  }

  private Finding finding(Snapshot snapshot, Store.Item file) {
    return findings.computeIfAbsent(file.place(), same -> read(snapshot, file));
  }

  private Finding read(Snapshot snapshot, Store.Item file) {
    try {
      OldData.LooseFile loose = oldData.open(snapshot, file);
      Findings found = search.in(loose.view(), List.of(loose.split()));
      if (!found.unerased(people.matcher()).isEmpty()) {
        return Finding.SOMEONE;
      }
      return OldRows.isJudgedByKeys(scope, found, loose) && !people.mayHideInMentions()
          ? Finding.NOBODY
          : Finding.IN_DOUBT;
    } catch (RuntimeException unreadable) {
      Interrupted.rethrow(unreadable);
      return Finding.IN_DOUBT;
    }
  }
}
