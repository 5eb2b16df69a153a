package dev.lethe.targets;

import dev.lethe.hold.HeldTables;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Erasures;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.search.CoverageCheck;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.topic.SuppressionLog;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Who has been erased. Their ids are gone, so they are known by the digests in their suppressions.
 */
public final class ErasedPeople {
  private final Deployment deployment;
  private final LedgerState book;
  private final SuppressionLog suppressions;

  public ErasedPeople(EraserTerm term) {
    this.deployment = term.deployment();
    this.book = term.book();
    this.suppressions = term.suppressions();
  }

  /** Everyone who was ever suppressed, by the digest of one of their terms. */
  public Function<byte[], List<SubjectRef>> byDigest() {
    return suppressions.index()::everOwning;
  }

  public boolean areSuppressed(Collection<SubjectRef> people) {
    return suppressions.index().knowsAll(people);
  }

  /** Everyone who is suppressed now, but not in the rows that a lift spares. */
  public SubjectMatcher suppressed() {
    return book.lifts().applyTo(suppressions.index());
  }

  /** The same, less the people under a hold. */
  public SubjectMatcher suppressedAndNotHeld() {
    return suppressed().only(person -> !book.holds().covers(person));
  }

  public boolean hasLifts() {
    return !book.lifts().isEmpty();
  }

  /** Whether a search by digests must tell rows apart by their age. */
  public boolean dependOnAge() {
    return hasLifts() || suppressions.index().hasExpiredLinks();
  }

  /** What a search by digests can rely on, for those of these people who are of a type. */
  public CoverageCheck.Knowledge knownByDigests(SubjectType type, Collection<SubjectRef> people) {
    String salt = deployment.saltFingerprint();
    List<SubjectRef> ofType =
        people.stream()
            .filter(
                person ->
                    book.erasures()
                        .lastOf(person)
                        .filter(erasure -> erasure.subjectType().equals(type.name()))
                        .isPresent())
            .toList();
    List<Erasures.Erasure> erasures =
        ofType.stream().flatMap(person -> book.erasures().lastOf(person).stream()).toList();
    return new CoverageCheck.Knowledge(
        type,
        erasures.stream().anyMatch(Erasures.Erasure::idsLookHashed),
        erasures.stream().anyMatch(erasure -> !erasure.salt().equals(salt)),
        !suppressions.index().knowsAll(ofType),
        Set.of(),
        Map.of());
  }

  public boolean isTableHeld(String table) {
    return new HeldTables(deployment, book.holds()).covers(table);
  }

  /** Whether a table's old files have the last copy of someone who was erased, and then held. */
  public boolean oldFilesKeepHeldSubject(String table) {
    return book.unfinished(status -> true).stream()
        .filter(
            state ->
                state
                    .table(table)
                    .filter(
                        outcome -> outcome.rowsChanged() > 0 && !Lifecycle.areFilesGone(outcome))
                    .isPresent())
        .anyMatch(state -> Lifecycle.of(state).isHeldBy(book.holds()));
  }
}
