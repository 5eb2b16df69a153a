package dev.lethe.purge;

import static java.util.stream.Collectors.toSet;

import dev.lethe.expiry.RetentionScan;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldRows;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Lifts;
import dev.lethe.request.LedgerState;
import dev.lethe.search.ErasedWords;
import dev.lethe.search.Findings;
import dev.lethe.search.Match;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.OldData;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Searches the files that no kept version has, for the rows that a purge is about. */
final class OldRows implements OldData.Judge {
  /** Picks the old files that go, in a purge that keeps the rest of a table's history. */
  interface Choice {
    /** For a sweep, which is about stray files. */
    static Choice none(boolean findsNobody) {
      return new FoundFiles(Set.of(), false, findsNobody);
    }

    boolean goes(Snapshot snapshot, Store.Item file);

    /** The same for a file that no version names, whatever its keys say. */
    default boolean takesStray(Store.Item file) {
      return false;
    }

    /** Whether nothing shows that the table ever had the people. */
    boolean findsNobody();
  }

  /** The files in which the proof has found someone. */
  record FoundFiles(Set<Place> files, boolean withStrays, boolean findsNobody) implements Choice {
    @Override
    public boolean goes(Snapshot snapshot, Store.Item file) {
      return files.contains(file.place());
    }

    @Override
    public boolean takesStray(Store.Item file) {
      return withStrays && files.contains(file.place());
    }
  }

  private final TableScope scope;
  private final SubjectMatcher suppressed;
  private final SubjectMatcher notLifted;
  private final Holds holds;
  private final TableSearch search;
  private final OldData oldData;
  private final ErasedWords words;
  private final Deployment deployment;
  private final Lifts lifts;
  private final @Nullable Instant cutoff;
  private final @Nullable Choice choice;
  private final Map<Long, HeldRows> heldFromExpiry = new HashMap<>();
  private final Map<Long, Long> expiredAndLive = new HashMap<>();

  /**
   * With a {@code cutoff}, the rows from before it were deleted by retention, and count too. With
   * no {@code choice}, every old file goes that no kept version has.
   */
  OldRows(
      Deployment deployment,
      TableScope scope,
      OldData oldData,
      LedgerState book,
      SubjectMatcher suppressed,
      @Nullable Instant cutoff,
      @Nullable Choice choice) {
    this.deployment = deployment;
    this.scope = scope;
    this.oldData = oldData;
    this.words = new ErasedWords(deployment, suppressed, scope.keyColumns());
    this.suppressed = suppressed;
    this.lifts = book.lifts();
    this.notLifted = lifts.applyTo(suppressed);
    this.holds = book.holds();
    this.search = new TableSearch(deployment, scope, suppressed, true);
    this.cutoff = cutoff;
    this.choice = choice;
  }

  @Override
  public boolean keepsHistory() {
    return choice != null;
  }

  @Override
  public boolean goes(Snapshot snapshot, Store.Item file) {
    return choice == null || choice.goes(snapshot, file);
  }

  @Override
  public boolean findsNobody() {
    return choice != null && choice.findsNobody();
  }

  @Override
  public boolean isSomeones(String word) {
    return words.isSomeones(word);
  }

  @Override
  public boolean namesSomeone(String text) {
    return words.occurIn(text);
  }

  @Override
  public OldData.Contents contents(Snapshot snapshot, Store.Item item) {
    try {
      OldData.LooseFile loose = oldData.open(snapshot, item);
      Findings found = search.in(loose.view(), List.of(loose.split()));
      if ((choice != null && choice.takesStray(item))
          || holdsSomeoneGone(snapshot, found, suppressed)
          || holdsSomeoneGone(snapshot, found, notLifted)) {
        return OldData.Contents.HOLDS_ERASED_ROWS;
      }
      if (expired(snapshot, loose.view(), List.of(loose.split())) > 0) {
        // While the table has such rows too, this may be a compaction of them.
        return expiredAndLive.computeIfAbsent(
                    snapshot.version(), version -> expired(snapshot, snapshot, snapshot.splits()))
                == 0
            ? OldData.Contents.HOLDS_ERASED_ROWS
            : OldData.Contents.UNKNOWN;
      }
      return canBeBelieved(found, loose) ? OldData.Contents.HARMLESS : OldData.Contents.UNKNOWN;
    } catch (RuntimeException unreadable) {
      return OldData.Contents.UNKNOWN;
    }
  }

  private long expired(Snapshot live, Snapshot view, List<Split> some) {
    return cutoff == null
        ? 0
        : new RetentionScan(
                scope,
                view,
                some,
                cutoff,
                heldFromExpiry.computeIfAbsent(
                    live.version(),
                    version -> new HeldRows(deployment, scope, live, holds.active())))
            .deletable();
  }

  // A compaction in flight copies live rows, so it cannot hold someone whom those have lost.
  private boolean holdsSomeoneGone(Snapshot live, Findings found, SubjectMatcher people) {
    Set<SubjectRef> inFile = found.unerased(people.only(person -> !holds.covers(person))).keySet();
    return !inFile.isEmpty() && !search.at(live).unerased(people).keySet().containsAll(inFile);
  }

  private boolean canBeBelieved(Findings found, OldData.LooseFile file) {
    // With no age, a row of someone who has come back could be a new one or an erased one.
    SubjectMatcher ofUnknownAge =
        (term, time) -> time == null ? suppressed.owners(term, null) : List.of();
    return isJudgedByKeys(scope, found, file)
        && found.unerased(ofUnknownAge.only(person -> lifts.from(person).isPresent())).isEmpty();
  }

  /**
   * Finding nobody counts only in a file that has the table's keys, and no column beyond the
   * table's.
   */
  static boolean isJudgedByKeys(TableScope scope, Findings found, OldData.LooseFile file) {
    Predicate<String> has = file.has();
    List<KeyColumn> keys = found.layout().usableColumns();
    return !file.hasOtherColumns()
        && scope.subjectTypes().stream()
            .allMatch(
                type ->
                    scope.erasableBy(type).stream()
                            .noneMatch(field -> has.test(field.steps().first()))
                        || keys.stream()
                            .filter(
                                key ->
                                    key.type().equals(type)
                                        && (key.isId()
                                            || scope.keyColumns(type).stream()
                                                .noneMatch(KeyColumn::isId)))
                            .anyMatch(key -> key.topColumns().stream().allMatch(has)));
  }

  /** Whether these files are the last to have a row that was erased and is now under a hold. */
  boolean keepHeldRows(Snapshot snapshot, List<Store.Item> files, SubjectMatcher held) {
    Set<List<@Nullable Object>> rows = new HashSet<>();
    for (Store.Item item : files) {
      try {
        OldData.LooseFile loose = oldData.open(snapshot, item);
        rows.addAll(heldRows(search.in(loose.view(), List.of(loose.split())), held));
      } catch (Refusal noRows) {
        // A checksum, a deletion vector or a torn file.
      }
    }
    return !rows.isEmpty() && !heldRows(search.at(snapshot), held).containsAll(rows);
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
