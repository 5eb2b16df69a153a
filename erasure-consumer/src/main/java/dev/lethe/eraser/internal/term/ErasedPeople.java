package dev.lethe.eraser.internal.term;

import dev.lethe.ledger.internal.HeldTables;
import dev.lethe.request.RequestBook;
import dev.lethe.request.internal.Erasures;
import dev.lethe.request.internal.Lifecycle;
import dev.lethe.search.Reach;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Wanted;
import dev.lethe.topics.internal.SuppressionTopic;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Who has been erased. Their ids are gone, so they are known by the digests in their suppressions.
 */
public final class ErasedPeople {
  private final Estate estate;
  private final RequestBook book;
  private final SuppressionTopic suppressions;

  public ErasedPeople(Estate estate, RequestBook book, SuppressionTopic suppressions) {
    this.estate = estate;
    this.book = book;
    this.suppressions = suppressions;
  }

  /** Everyone who was ever suppressed, whatever has been lifted since. */
  public Wanted everSuppressed() {
    return suppressions.index();
  }

  /** The same people, by the digest of one of their terms. */
  public Function<byte[], List<SubjectRef>> byDigest() {
    return suppressions.index()::everOwning;
  }

  public boolean areSuppressed(Collection<SubjectRef> people) {
    return suppressions.index().knowsAll(people);
  }

  /** Everyone who is suppressed now, but not in the rows that a lift spares. */
  public Wanted suppressed() {
    return book.lifts().applyTo(suppressions.index());
  }

  /** The same, less the people under a hold. */
  public Wanted suppressedAndNotHeld() {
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
  public Reach.Knowledge knownByDigests(SubjectType type, Collection<SubjectRef> people) {
    String salt = estate.saltFingerprint();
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
    return new Reach.Knowledge(
        type,
        erasures.stream().anyMatch(Erasures.Erasure::idsLookHashed),
        erasures.stream().anyMatch(erasure -> !erasure.salt().equals(salt)),
        !suppressions.index().knowsAll(ofType),
        Set.of(),
        Map.of());
  }

  public boolean isTableHeld(String table) {
    return new HeldTables(estate, book.holds()).covers(table);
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
