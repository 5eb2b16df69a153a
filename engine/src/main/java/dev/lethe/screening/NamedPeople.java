package dev.lethe.screening;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.lethe.fault.Interrupted;
import dev.lethe.link.IdColumns;
import dev.lethe.link.KnownPeople;
import dev.lethe.link.LinkResolver;
import dev.lethe.profile.ProfileReader;
import dev.lethe.profile.Screen;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gathers all that is known of some people of one type, so that a text can be checked against it.
 */
public final class NamedPeople {
  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;
  private final KnownPeople known;
  private final Supplier<IdColumns> columns;
  private final Set<SubjectRef> subjects = new HashSet<>();
  private SubjectMatcher byDigests = SubjectMatcher.NOBODY;
  private @Nullable SubjectMatcher everyone;
  private volatile boolean isWhole = true;

  public NamedPeople(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
    this.known = new KnownPeople(type, terms);
    this.columns = Suppliers.memoize(() -> new IdColumns(deployment, type));
  }

  /** Adds people by their ids or, with a link, by its values. Answers whom each value names. */
  public SetMultimap<String, SubjectRef> add(
      SubjectType.@Nullable Link link, Collection<String> values) {
    SetMultimap<String, SubjectRef> named = HashMultimap.create();
    attempt(
        () -> {
          if (link == null) {
            values.forEach(id -> named.put(id, addId(id, columns.get().forms(id))));
            return;
          }
          LinkResolver resolver = new LinkResolver(deployment, type);
          for (Map.Entry<String, Set<String>> found : resolver.ids(link, values).entrySet()) {
            found
                .getValue()
                .forEach(id -> named.put(found.getKey(), addId(id, columns.get().forms(id))));
            SubjectRef guest = resolver.withoutId(link, found.getKey());
            if (found.getValue().isEmpty()) {
              named.put(found.getKey(), guest);
            }
            named
                .get(found.getKey())
                .forEach(
                    owner -> known.addLink(new SealedIds.Link(owner, link.name(), found.getKey())));
          }
        });
    subjects.addAll(named.values());
    return named;
  }

  private SubjectRef addId(String id, List<String> forms) {
    SubjectRef subject = SubjectRefs.of(deployment.keys(), type.name(), id);
    known.addId(subject, forms);
    known.addFacts(List.of(Fact.id(type.name(), subject, id)));
    subjects.add(subject);
    return subject;
  }

  /** Adds people who are known only by digests. */
  public void add(SubjectMatcher more) {
    byDigests = byDigests.and(more);
  }

  /** Adds what a request's sealed ids know, for a request that has no profile yet. */
  public void add(SealedIds.Contents sealed) {
    add(null, sealed.ids());
    sealed.links().forEach(known::addLink);
  }

  public void add(SealedProfiles.Contents profile) {
    profile.ids().ids().forEach(id -> addId(id, List.of(id)));
    profile.ids().links().forEach(known::addLink);
    known.addFacts(profile.facts());
  }

  /** Adds the profiles that open requests have sealed of any of these people. */
  public void addSealed(LedgerState book, Collection<SubjectRef> people) {
    Set<SubjectRef> wanted = Set.copyOf(people);
    for (RequestState state : book.unfinished(SealedProfiles::isKeptAt)) {
      if (state.request().subjects().stream().anyMatch(wanted::contains)) {
        attempt(() -> new SealedProfiles(deployment).open(state.request()).ifPresent(this::add));
      }
    }
  }

  /** Learns the links and the profiles of everyone who has been added, in one pass. */
  public void readTables() {
    attempt(
        () -> {
          Map<String, String> failed =
              new LinkResolver(deployment, type)
                  .follow(
                      this::people,
                      LinkResolver.SharedValues.LEFT_OUT,
                      (link, found) -> !found.stream().filter(known::addLink).toList().isEmpty());
          known.addFacts(
              ProfileReader.read(deployment, type, people(), (table, why) -> isWhole = false));
          if (!failed.isEmpty()) {
            isWhole = false;
          }
        });
  }

  // A table that cannot be read must not keep a request or a hold from being recorded.
  private void attempt(Runnable reading) {
    try {
      reading.run();
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      isWhole = false;
    }
  }

  private SubjectMatcher people() {
    SubjectMatcher listed = KnownPeople.together(List.of(known));
    return byDigests.equals(SubjectMatcher.NOBODY) ? listed : listed.and(byDigests);
  }

  /** Nobody may be added after this, or after a text has been checked. */
  public Screen screen() {
    return new Screen(List.of(type), terms, everyone());
  }

  private SubjectMatcher everyone() {
    if (everyone == null) {
      everyone = people();
    }
    return everyone;
  }

  /** Whether a text has something of the people's, or may have something that could not be read. */
  public boolean areIn(String text) {
    return screen().isIn(text, subjects.size()) || isInDoubt(text);
  }

  boolean areIn(String text, Set<SubjectRef> some) {
    return new Screen(List.of(type), terms, everyone().only(some::contains))
        .isIn(text, some.size());
  }

  boolean isInDoubt(String text) {
    return !isWhole && FreeText.looksPersonal(text);
  }
}
