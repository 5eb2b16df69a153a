package dev.lethe.targets;

import dev.lethe.ledger.Outcome;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectMatcher;
import java.util.List;
import java.util.Set;

/**
 * One kind of place that holds personal data, such as Delta tables. To add a kind, implement this
 * and {@link Target} in a package beside {@code table}, and list it in {@code EraserLoop}.
 */
public interface TargetKind {
  /**
   * Whom one piece of work is about.
   *
   * @param byAge whether {@code people} must be told when each row was written, for a lift's sake
   */
  record Query(Set<SubjectType> types, SubjectMatcher people, boolean byAge) {
    public static final Query NOBODY = new Query(Set.of(), SubjectMatcher.NOBODY, false);
  }

  /**
   * Every target of this kind, in scope of the query or not. Nothing is read until it is needed.
   */
  List<Target> open(Query query);

  /** Finds out, and records, what became of the changes that a crashed eraser had announced. */
  void settle();

  /** Does what cannot wait for a request. The eraser calls it many times a second. */
  default void tend() {}

  /** The places of this kind that nobody has declared, which the evidence lists as not covered. */
  default List<Outcome.Gap> notCovered() {
    return List.of();
  }

  /** The target of this name, for work that is about no person. */
  default Target named(String name) {
    return open(Query.NOBODY).stream()
        .filter(target -> target.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Several kinds as one. */
  static TargetKind allOf(List<TargetKind> kinds) {
    return new TargetKind() {
      @Override
      public List<Target> open(Query query) {
        return kinds.stream().flatMap(kind -> kind.open(query).stream()).toList();
      }

      @Override
      public void settle() {
        kinds.forEach(TargetKind::settle);
      }

      @Override
      public void tend() {
        kinds.forEach(TargetKind::tend);
      }

      @Override
      public List<Outcome.Gap> notCovered() {
        return kinds.stream().flatMap(kind -> kind.notCovered().stream()).toList();
      }
    };
  }
}
