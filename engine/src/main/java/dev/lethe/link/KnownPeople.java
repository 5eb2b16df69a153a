package dev.lethe.link;

import com.google.common.base.Suppliers;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.HashOnly;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ids and links of some people of one type, in every form that a table may store them. */
public final class KnownPeople {
  /** A person's id in another source is sealed as a link of this name, which no link can have. */
  static final String FURTHER_ID = "=";

  private final SubjectType type;
  private final IdentifierForms terms;
  private final Map<Term, List<SubjectRef>> owners = new HashMap<>();
  private final Set<SealedIds.Link> links = new HashSet<>();

  private final Set<Fact> facts = new LinkedHashSet<>();
  private @Nullable Profiles profiles;

  public KnownPeople(SubjectType type, IdentifierForms terms) {
    this.type = type;
    this.terms = terms;
  }

  /** All of these people, at the cost of one look-up. */
  public static SubjectMatcher together(Collection<KnownPeople> groups) {
    Map<Term, List<SubjectRef>> all = new HashMap<>();
    groups.forEach(
        group -> group.owners.forEach((term, some) -> all.merge(term, some, KnownPeople::union)));
    all.replace(HashOnly.MARK, List.of());
    return SubjectMatcher.of(
        all,
        Suppliers.memoize(
            () -> Profiles.together(groups.stream().map(KnownPeople::profiles).toList())));
  }

  /** {@code forms} are the id's {@link IdColumns#forms}. */
  public void addId(SubjectRef subject, List<String> forms) {
    forms.forEach(form -> add(subject, terms.ofId(type, form)));
    if (terms.mayBeHashOfId(type, forms.get(0))) {
      add(subject, Set.of(HashOnly.MARK));
    }
  }

  /** Answers whether the value is new. */
  public boolean addLink(SealedIds.Link value) {
    boolean isNew = links.add(value);
    if (isNew) {
      profiles = null;
      add(value.subject(), termsOf(type, terms, value));
    }
    return isNew;
  }

  /** Nothing for a link that the settings no longer have. */
  public static Set<Term> termsOf(SubjectType type, IdentifierForms terms, SealedIds.Link value) {
    return value.name().equals(FURTHER_ID)
        ? terms.ofId(type, value.value())
        : type.link(value.name())
            .map(link -> terms.ofLink(type, link, value.value()))
            .orElse(Set.of());
  }

  /** Answers whether any of them is new. */
  public synchronized boolean addFacts(Collection<Fact> found) {
    profiles = null;
    return facts.addAll(found);
  }

  public Set<Fact> facts() {
    return Collections.unmodifiableSet(facts);
  }

  public synchronized Profiles profiles() {
    if (profiles == null) {
      profiles = Profiles.of(List.copyOf(facts), facts.stream().filter(this::isLink).toList());
    }
    return profiles;
  }

  private boolean isLink(Fact fact) {
    return type.links().stream()
        .filter(link -> link.match().name().equals(fact.kind().name()))
        .flatMap(link -> terms.ofLink(type, link, fact.value()).stream())
        .anyMatch(term -> owners.getOrDefault(term, List.of()).contains(fact.subject()));
  }

  public Map<Term, List<SubjectRef>> owners() {
    return Collections.unmodifiableMap(owners);
  }

  public Set<SealedIds.Link> links() {
    return Collections.unmodifiableSet(links);
  }

  private void add(SubjectRef subject, Set<Term> found) {
    found.forEach(term -> owners.merge(term, List.of(subject), KnownPeople::union));
  }

  private static List<SubjectRef> union(List<SubjectRef> first, List<SubjectRef> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
