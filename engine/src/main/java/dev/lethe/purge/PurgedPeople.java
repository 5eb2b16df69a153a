package dev.lethe.purge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.search.ErasedWords;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.subject.Trace;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The people whom a purge of one table is for, and how a single value is known as theirs. */
final class PurgedPeople {
  /** Writers cut a long bound short, at 32 characters or more unless they are told otherwise. */
  private static final int SHORTEST_CUT = 16;

  private final Deployment deployment;
  private final TableScope scope;
  private final List<RequestState> requests;
  private final SubjectMatcher matcher;
  private final Profiles profiles;
  private final NavigableSet<String> values = new TreeSet<>();
  private final boolean lackProfile;

  /** Those of the erased whose requests have verified the table at this version or before. */
  PurgedPeople(
      Deployment deployment,
      LedgerState book,
      TableScope scope,
      long version,
      SubjectMatcher erased) {
    this.deployment = deployment;
    this.scope = scope;
    this.requests =
        Lifecycle.Work.PURGE.owedIn(book).stream()
            .filter(state -> !Lifecycle.of(state).isHeldBy(book.holds()))
            .filter(
                state ->
                    state
                        .table(scope.name())
                        .filter(Lifecycle::isUnpurged)
                        .filter(table -> requireNonNullElse(table.versionAfter(), 0L) <= version)
                        .isPresent())
            .toList();
    Set<SubjectRef> subjects =
        requests.stream().flatMap(state -> state.request().subjects().stream()).collect(toSet());

    SealedProfiles sealed = new SealedProfiles(deployment);
    List<SealedProfiles.Contents> known =
        requests.stream().flatMap(state -> sealed.open(state.request()).stream()).toList();
    List<Fact> facts = known.stream().flatMap(profile -> profile.facts().stream()).toList();
    this.lackProfile = known.size() < requests.size();
    this.profiles = Profiles.of(facts, List.of());
    this.matcher = atAnyTime(erased.only(subjects::contains), profiles);
    facts.forEach(fact -> values.add(fact.value().toLowerCase(Locale.ROOT)));
  }

  // An old file does not tell when its rows were written, so a lift spares none of them.
  private static SubjectMatcher atAnyTime(SubjectMatcher people, Profiles profiles) {
    return new SubjectMatcher() {
      @Override
      public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
        return people.owners(term, Instant.MIN);
      }

      @Override
      public boolean mayOwn(byte[] text, int start, int length) {
        return people.mayOwn(text, start, length);
      }

      @Override
      public Profiles profiles() {
        return profiles;
      }
    };
  }

  SubjectMatcher matcher() {
    return matcher;
  }

  /**
   * Whether the table counts as one that had them: their erasure found rows, or no profile is left
   * by which to tell that it never did.
   */
  boolean wereInTable() {
    return lackProfile || foundRows();
  }

  /** Whether their erasure may have cut a name from a mention, which nothing can find any more. */
  boolean mayHideInMentions() {
    return lackProfile
        && foundRows()
        && scope.subjectTypes().stream().anyMatch(type -> !scope.mentions(type).isEmpty());
  }

  private boolean foundRows() {
    return requests.stream()
        .anyMatch(
            state ->
                state.rewritten(scope.name()).rows() > 0
                    || state.table(scope.name()).orElseThrow().rowsMatched() > 0);
  }

  /**
   * Tests whether a value is theirs, by these key columns and by their profile. Null stands for a
   * column that the table lacks, which may have been any key.
   */
  BiPredicate<@Nullable String, String> values(List<KeyColumn> keys) {
    ErasedWords anyKey = new ErasedWords(deployment, matcher, keys);
    Map<String, ErasedWords> byColumn = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    keys.stream()
        .collect(groupingBy(key -> key.field().steps().first()))
        .forEach((name, some) -> byColumn.put(name, new ErasedWords(deployment, matcher, some)));
    return (column, value) -> {
      ErasedWords words = column == null ? anyKey : byColumn.get(column);
      return (words != null && words.isSomeones(value))
          || occurIn(value)
          || isCutShort(value.toLowerCase(Locale.ROOT));
    };
  }

  /** Less than the proof asks for will do: in doubt, a value leaves the log. */
  boolean occurIn(String text) {
    return profiles.find(text.getBytes(UTF_8)).stream()
        .anyMatch(
            trace ->
                trace.kind() != Fact.Kind.ID
                    && (trace.fills()
                        || (!trace.isPartOfAName() && trace.weight() != Trace.Weight.WITH_NAME)));
  }

  // A highest value ends in a character that was raised or added.
  private boolean isCutShort(String bound) {
    if (bound.length() < SHORTEST_CUT) {
      return false;
    }
    String start = bound.substring(0, bound.offsetByCodePoints(bound.length(), -1));
    String next = values.ceiling(start);
    return next != null && next.length() > start.length() + 1 && next.startsWith(start);
  }
}
