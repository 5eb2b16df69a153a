package dev.lethe.erasure;

import dev.lethe.journal.Fences;
import dev.lethe.journal.Journal;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.TableMarks;
import dev.lethe.ledger.internal.HeldTables;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.rewrite.Rewriter;
import dev.lethe.search.Reach;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Wanted;
import io.delta.kernel.Snapshot;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What the active eraser works with during one term. */
public record Workshop(
    Estate estate,
    Clock clock,
    Journal journal,
    Rewriter rewriter,
    Suppressions suppressions,
    Consumer<Step> observer) {
  /** The points at which a test can stall or crash an eraser. */
  public enum Step {
    SEALED,
    ACCEPTED,
    LINKS_SEALED,
    SUPPRESSED,
    FENCED,
    REWRITE_BEGUN,
    REWRITTEN,
    VERIFIED,
    RECORDED,
    FILES_LISTED,
    FILE_REMOVED
  }

  public RequestBook book() {
    return journal.book();
  }

  public Fences fences() {
    return new Fences(journal, rewriter, clock);
  }

  public LakeTable table(TableScope scope) {
    return LakeTable.of(estate, scope.contract());
  }

  public void reached(Step step) {
    observer.accept(step);
  }

  /** Whether one of our sinks may be writing to the table, under these settings or others. */
  public boolean isStreamed(TableScope scope, Snapshot snapshot) {
    return estate.settings().streams().containsKey(scope.name())
        || TableMarks.of(snapshot).filter(TableMarks::hasOurWriter).isPresent();
  }

  /** What a search by digests can rely on, for those of these people who are of a type. */
  public Reach.Knowledge knownByDigests(SubjectType type, Collection<SubjectRef> people) {
    String salt = estate.saltFingerprint();
    List<RequestState> erasures =
        people.stream()
            .flatMap(person -> book().lastErasure(person).stream())
            .distinct()
            .filter(state -> state.request().subjectType().equals(type.name()))
            .toList();
    return new Reach.Knowledge(
        type,
        erasures.stream().anyMatch(state -> state.request().idsLookHashed()),
        erasures.stream().anyMatch(state -> !state.suppressed().orElseThrow().salt().equals(salt)),
        !suppressions
            .index()
            .knowsAll(
                people.stream()
                    .filter(
                        person ->
                            book()
                                .lastErasure(person)
                                .filter(state -> state.request().subjectType().equals(type.name()))
                                .isPresent())
                    .toList()),
        Set.of(),
        Map.of());
  }

  /** Everyone who is suppressed now, but not in the rows that a lift spares. */
  public Wanted suppressed() {
    return book().lifts().applyTo(suppressions.index());
  }

  /** The same, less those whom a hold keeps in this table. */
  public Wanted suppressedIn(TableScope table) {
    return isHeld(table.name())
        ? Wanted.NOBODY
        : suppressed().only(person -> !book().holds().covers(person));
  }

  /** Whether a search by digests must tell rows apart by their age. */
  public boolean hasLifts() {
    return !book().lifts().isEmpty();
  }

  public boolean isHeld(String table) {
    return new HeldTables(estate, book().holds()).covers(table);
  }
}
