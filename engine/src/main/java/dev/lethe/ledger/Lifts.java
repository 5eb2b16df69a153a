package dev.lethe.ledger;

import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.suppression.Suppression;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Who has come back, as the ledger tells. Anyone who can write to the suppressions topic can put a
 * lift there, so those count for nothing.
 */
public final class Lifts {
  private final Holds holds;
  private final Map<SubjectRef, Instant> lifted = new ConcurrentHashMap<>();

  /** The lifted people in each request that came after their lift. */
  private final Map<String, List<SubjectRef>> askedAgain = new HashMap<>();

  /** The holds must have read each entry first. */
  public Lifts(Holds holds) {
    this.holds = holds;
  }

  /** Whether an entry that has just been read could have changed who is lifted. */
  public boolean dependsOn(Event event) {
    return event instanceof Event.Lifted
        || (event instanceof Event.Accepted request && askedAgain.containsKey(request.requestId()))
        || (event instanceof Event.Suppressed suppressed
            && askedAgain.containsKey(suppressed.requestId()));
  }

  public void read(Entry entry) {
    if (entry.event() instanceof Event.Lifted lift) {
      lift.subjects().forEach(subject -> lifted.put(subject, lift.from()));
    } else if (entry.event() instanceof Event.Accepted request
        && !request.dryRun()
        && request.subjects().stream().anyMatch(lifted::containsKey)) {
      askedAgain.put(
          request.requestId(), request.subjects().stream().filter(lifted::containsKey).toList());
    } else if (entry.event() instanceof Event.Suppressed suppressed) {
      askedAgain.getOrDefault(suppressed.requestId(), List.of()).stream()
          .filter(subject -> !holds.covers(subject))
          .forEach(lifted::remove);
    }
  }

  public Optional<Instant> from(SubjectRef subject) {
    return Optional.ofNullable(lifted.get(subject));
  }

  public boolean isEmpty() {
    return lifted.isEmpty();
  }

  public boolean spare(SubjectRef subject, @Nullable Instant rowTime) {
    return Suppression.spares(lifted.get(subject), rowTime);
  }

  /** The suppressed people, less those whom a lift spares in a row of that age. */
  public SubjectMatcher applyTo(SubjectMatcher suppressed) {
    return new SubjectMatcher() {
      @Override
      public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
        List<SubjectRef> owners = suppressed.owners(term, rowTime);
        return owners.isEmpty()
            ? owners
            : owners.stream().filter(subject -> !spare(subject, rowTime)).toList();
      }

      @Override
      public boolean mayOwn(byte[] text, int start, int length) {
        return suppressed.mayOwn(text, start, length);
      }
    };
  }
}
