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

  private String cut(String name) {
    byte[] text = name.getBytes(UTF_8);
    List<Trace> traces = identifiers.traces(text, Instant.MIN, people, hit -> true);
    people.profiles().find(text).stream()
        .filter(trace -> !trace.isPartOfAName())
        .forEach(traces::add);
    return traces.isEmpty() ? name : Identifiers.cut(text, traces);
  }
}
