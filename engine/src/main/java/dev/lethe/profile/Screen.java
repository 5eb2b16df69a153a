package dev.lethe.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.CacheBuilder;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.Trace;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Takes people's values out of the names of tables, files and columns, before those are recorded.
 */
public final class Screen {
  private static final int FEW = 20;

  private final SubjectMatcher people;
  private final Identifiers identifiers;

  /** The requests of a batch share most of their texts. */
  private final Map<String, String> screened =
      CacheBuilder.newBuilder().maximumSize(10_000).<String, String>build().asMap();

  public Screen(Collection<SubjectType> types, IdentifierForms terms, SubjectMatcher people) {
    this.people = people;
    this.identifiers = new Identifiers(types, terms);
  }

  /** Half a name stays, since many are common words, and the star would tell which is theirs. */
  public String of(String name) {
    return screened.computeIfAbsent(name, this::cut);
  }

  /** Whether a reference or a reason has any value of so many people, or half a name of a few. */
  public boolean isIn(String text, int headcount) {
    return !of(text).equals(text) || (isFew(headcount) && hasHalfAName(text));
  }

  /** Among many people, any word is half of somebody's name, and tells nothing. */
  public static boolean isFew(int headcount) {
    return headcount <= FEW;
  }

  /** As a capitalised word. Two capitals are an abbreviation. */
  private boolean hasHalfAName(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return people.profiles().find(bytes).stream()
        .filter(Trace::isPartOfAName)
        .map(trace -> new String(bytes, trace.from(), trace.to() - trace.from(), UTF_8))
        .anyMatch(
            word -> Character.isUpperCase(word.codePointAt(0)) && !word.matches("[A-Z]{1,2}"));
  }

  private String cut(String name) {
    byte[] text = name.getBytes(UTF_8);
    List<Trace> traces = identifiers.traces(text, Instant.MIN, people, hit -> true);
    people.profiles().find(text).stream()
        .filter(trace -> !trace.isPartOfAName())
        .forEach(traces::add);
    return traces.isEmpty() ? name : Identifiers.cut(text, traces);
  }
}
