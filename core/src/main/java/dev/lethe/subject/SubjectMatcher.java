package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.text.Ascii;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The people who are being looked for. */
public interface SubjectMatcher {
  SubjectMatcher NOBODY = of(Map.of());

  /**
   * Whose term this is; usually nobody's.
   *
   * @param rowTime when the row was produced or written, where that is known
   */
  List<SubjectRef> owners(Term term, @Nullable Instant rowTime);

  /** False only if no term with this text, in UTF-8, has an owner. It is far cheaper to ask. */
  default boolean mayOwn(byte[] text, int start, int length) {
    return true;
  }

  /** All terms and their owners, where those can be listed. People known by digests cannot be. */
  default Optional<Map<Term, List<SubjectRef>>> listed() {
    return Optional.empty();
  }

  /** What else is known of them. Nothing is of people who are known by digests. */
  default Profiles profiles() {
    return Profiles.NONE;
  }

  /** The people who are known by these terms. */
  static SubjectMatcher of(Map<Term, List<SubjectRef>> owners) {
    return of(owners, () -> Profiles.NONE);
  }

  static SubjectMatcher of(Map<Term, List<SubjectRef>> owners, Supplier<Profiles> profiles) {

    Hints hints = new Hints();
    owners.keySet().stream()
        .map(term -> term.text().getBytes(UTF_8))
        .forEach(text -> hints.add(Ascii.quickHash(text, 0, text.length)));
    return new SubjectMatcher() {
      @Override
      public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
        return owners.getOrDefault(term, List.of());
      }

      @Override
      public boolean mayOwn(byte[] text, int start, int length) {
        return hints.contains(Ascii.quickHash(text, start, length));
      }

      @Override
      public Optional<Map<Term, List<SubjectRef>>> listed() {
        return Optional.of(owners);
      }

      @Override
      public Profiles profiles() {
        return profiles.get();
      }
    };
  }

  /** Those of these people who pass a test. */
  default SubjectMatcher only(Predicate<SubjectRef> test) {
    SubjectMatcher all = this;
    return new SubjectMatcher() {
      @Override
      public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
        List<SubjectRef> owners = all.owners(term, rowTime);
        return owners.isEmpty() ? owners : owners.stream().filter(test).toList();
      }

      @Override
      public boolean mayOwn(byte[] text, int start, int length) {
        return all.mayOwn(text, start, length);
      }

      @Override
      public Profiles profiles() {
        return all.profiles().only(fact -> test.test(fact.subject()));
      }
    };
  }

  /** These people, and others who have no profile. */
  default SubjectMatcher and(SubjectMatcher others) {
    SubjectMatcher these = this;
    return new SubjectMatcher() {
      @Override
      public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
        return Stream.concat(
                these.owners(term, rowTime).stream(), others.owners(term, rowTime).stream())
            .distinct()
            .toList();
      }

      @Override
      public boolean mayOwn(byte[] text, int start, int length) {
        return these.mayOwn(text, start, length) || others.mayOwn(text, start, length);
      }

      @Override
      public Profiles profiles() {
        return these.profiles();
      }
    };
  }
}
