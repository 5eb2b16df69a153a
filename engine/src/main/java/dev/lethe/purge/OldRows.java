package dev.lethe.purge;

import static java.util.stream.Collectors.toSet;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LooseFiles;
import dev.lethe.delta.TableScan;
import dev.lethe.expiry.RetentionScan;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldRows;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Lifts;
import dev.lethe.request.LedgerState;
import dev.lethe.search.Findings;
import dev.lethe.search.Match;
import dev.lethe.search.TableSearch;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Searches Parquet files that no kept version has, for the rows that a purge is about. */
final class OldRows {
  /** What a file was found to be. */
  enum Finding {
    HARMLESS,
    HOLDS_ERASED_ROWS,
    UNKNOWN
  }

  private final TableScope scope;
  private final SubjectMatcher suppressed;
  private final SubjectMatcher notLifted;
  private final Holds holds;
  private final TableSearch search;
  private final Map<Long, LooseFiles> files = new HashMap<>();
  private final Deployment deployment;
  private final Lifts lifts;
  private final @Nullable Instant cutoff;
  private final Map<Long, HeldRows> heldFromExpiry = new HashMap<>();
  private final Map<Long, Long> expiredAndLive = new HashMap<>();

  /** With a {@code cutoff}, the rows from before it were deleted by retention, and count too. */
  OldRows(
      Deployment deployment,
      TableScope scope,
      LedgerState book,
      SubjectMatcher suppressed,
      @Nullable Instant cutoff) {
    this.deployment = deployment;
    this.scope = scope;
    this.suppressed = suppressed;
    this.lifts = book.lifts();
    this.notLifted = lifts.applyTo(suppressed);
    this.holds = book.holds();
    this.search = new TableSearch(deployment, scope, suppressed, true);
    this.cutoff = cutoff;
  }

  Finding of(Snapshot snapshot, Store.Item item) {
    try {
      LooseFiles.Opened loose = open(snapshot, item);
      Findings found = search.in(DeltaSnapshot.of(loose.view()), List.of(loose.file()));
      if (holdsSomeoneGone(snapshot, found, suppressed)
          || holdsSomeoneGone(snapshot, found, notLifted)) {
        return Finding.HOLDS_ERASED_ROWS;
      }
      if (expired(snapshot, loose.view(), List.of(loose.file())) > 0) {
        // While the table has such rows too, this may be a compaction of them.
        return expiredAndLive.computeIfAbsent(
                    snapshot.getVersion(),
                    version -> expired(snapshot, snapshot, TableScan.files(snapshot)))
                == 0
            ? Finding.HOLDS_ERASED_ROWS
            : Finding.UNKNOWN;
      }
      return canBeBelieved(found, loose) ? Finding.HARMLESS : Finding.UNKNOWN;
    } catch (RuntimeException unreadable) {
      return Finding.UNKNOWN;
    }
  }

  private LooseFiles.Opened open(Snapshot snapshot, Store.Item item) {
    return files
        .computeIfAbsent(snapshot.getVersion(), version -> new LooseFiles(snapshot))
        .open(item);
  }

  private long expired(Snapshot live, Snapshot view, List<TableScan.DataFile> some) {
    return cutoff == null
        ? 0
        : new RetentionScan(
                scope.contract(),
                DeltaSnapshot.of(view),
                some,
                cutoff,
                heldFromExpiry.computeIfAbsent(
                    live.getVersion(),
                    version ->
                        new HeldRows(deployment, scope, DeltaSnapshot.of(live), holds.active())))
            .deletable();
  }

  // A compaction in flight copies live rows, so it cannot hold someone whom those have lost.
  private boolean holdsSomeoneGone(Snapshot live, Findings found, SubjectMatcher people) {
    Set<SubjectRef> inFile = found.unerased(people.only(person -> !holds.covers(person))).keySet();
    return !inFile.isEmpty()
        && !search.at(DeltaSnapshot.of(live)).unerased(people).keySet().containsAll(inFile);
  }

  /**
   * Finding nobody counts only in a file that has the table's keys, and no column beyond the
   * table's.
   */
  private boolean canBeBelieved(Findings found, LooseFiles.Opened file) {
    Predicate<String> has = file.has();
    List<KeyColumn> keys = found.layout().usableColumns();
    // With no age, a row of someone who has come back could be a new one or an erased one.
    SubjectMatcher ofUnknownAge =
        (term, time) -> time == null ? suppressed.owners(term, null) : List.of();
    if (file.hasOtherColumns()
        || !found.unerased(ofUnknownAge.only(person -> lifts.from(person).isPresent())).isEmpty()) {
      return false;
    }
    return scope.subjectTypes().stream()
        .allMatch(
            type ->
                scope.erasableBy(type).stream().noneMatch(field -> has.test(field.steps().first()))
                    || keys.stream()
                        .filter(
                            key ->
                                key.type().equals(type)
                                    && (key.isId()
                                        || scope.keyColumns(type).stream()
                                            .noneMatch(KeyColumn::isId)))
                        .anyMatch(key -> has.test(key.field().steps().first())));
  }

  /** Whether these files are the last to have a row that was erased and is now under a hold. */
  boolean keepHeldRows(Snapshot snapshot, List<Store.Item> files, SubjectMatcher held) {
    Set<List<@Nullable Object>> rows = new HashSet<>();
    for (Store.Item item : files) {
      try {
        LooseFiles.Opened loose = open(snapshot, item);
        rows.addAll(
            heldRows(search.in(DeltaSnapshot.of(loose.view()), List.of(loose.file())), held));
      } catch (Refusal noRows) {
        // A checksum, a deletion vector or a torn file.
      }
    }
    return !rows.isEmpty()
        && !heldRows(search.at(DeltaSnapshot.of(snapshot)), held).containsAll(rows);
  }

  private Set<List<@Nullable Object>> heldRows(Findings found, SubjectMatcher held) {
    return found.matches().stream()
        .filter(
            match -> {
              Verdict verdict = found.layout().verdict(match.key(), notLifted);
              return verdict != null
                  && match.needs(verdict)
                  && (verdict.subjects().stream().anyMatch(holds::covers)
                      || found.layout().names(match.key(), held));
            })
        .map(Match::key)
        .collect(toSet());
  }
}
