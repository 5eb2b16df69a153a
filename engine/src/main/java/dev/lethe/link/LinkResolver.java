package dev.lethe.link;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Limits;
import dev.lethe.record.Values;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.text.Words;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Follows the links of one subject type: from people to their values, and from a value back to its
 * ids. Erasures, holds and exports all walk here, so that none reaches further than another.
 */
public final class LinkResolver {
  /** Whether a value is learnt that somebody else has too. */
  public enum SharedValues {
    LEFT_OUT,
    /** For a hold, where keeping too much is the lesser harm. */
    INCLUDED
  }

  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;

  public LinkResolver(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
  }

  /**
   * Learns people's values of every link.
   *
   * @param people the people, by all that is known of them at the moment
   * @param learn takes what one link has led to, and answers whether any of it was new
   * @return why a link could not be learnt in full, by the link's name
   */
  public Map<String, String> follow(
      Supplier<SubjectMatcher> people,
      SharedValues shared,
      BiPredicate<SubjectType.Link, Set<SealedIds.Link>> learn) {
    LinkWalk walk = walk(people, shared, learn);
    walk.throughSources();
    walk.throughProfiles();
    return walk.failed();
  }

  /** The same in steps, for a caller who reads the profiles between them. */
  public LinkWalk walk(
      Supplier<SubjectMatcher> people,
      SharedValues shared,
      BiPredicate<SubjectType.Link, Set<SealedIds.Link>> learn) {
    return new LinkWalk(deployment, type, people, shared, learn);
  }

  /** The failed links, and with the same reason each link that is reached only through one. */
  public Map<String, String> withDependents(Map<String, String> failed) {
    Map<String, String> all = new HashMap<>(failed);
    for (int step = 0; step < Limits.LINK_CHAIN; step++) {
      for (SubjectType.Link link : type.links()) {
        deployment.origins(link).stream()
            .filter(origin -> !origin.table().hasIdOf(type))
            .flatMap(origin -> origin.upstream(type, link).stream())
            .flatMap(before -> Stream.ofNullable(all.get(before.name())))
            .findFirst()
            .ifPresent(why -> all.putIfAbsent(link.name(), why));
      }
    }
    return all;
  }

  /** The values that any key has in these people's rows, shared ones too. */
  public Set<SealedIds.Link> valuesIn(TableScope table, KeyColumn key, SubjectMatcher people) {
    SubjectType.ColumnName name = new SubjectType.ColumnName(key.path(), key.field().location());
    SubjectType.Link link =
        new SubjectType.Link("id", List.of(name), List.of(), SubjectType.Match.EXACT, false);
    return new LinkSource(deployment, type, link, new Deployment.Origin(table, key.parts()))
        .learn(people);
  }

  /** Why these cannot be values of the link, if that is so. It repeats none. */
  public Optional<String> objection(SubjectType.Link link, List<String> values) {
    long impossible =
        values.stream().filter(value -> terms.ofLink(type, link, value).isEmpty()).count();
    return impossible == 0
        ? Optional.empty()
        : Optional.of(
            (values.size() == 1 ? "The value" : impossible + " of the values")
                + " cannot be compared as the link "
                + link.name()
                + ", which matches by "
                + Words.of(link.match())
                + ". Check the values, and the link.");
  }

  /**
   * Why some given values would reach a stranger of another subject type, if they would.
   *
   * @param ids what {@link #ids} has answered for them
   */
  public Optional<String> stranger(SubjectType.Link link, Map<String, Set<String>> ids) {
    KnownPeople known = new KnownPeople(type, terms);
    ids.forEach(
        (value, own) -> {
          SealedIds.Link owned = owned(link, value, own);
          known.addLink(owned);
          own.forEach(id -> known.addId(owned.subject(), List.of(id)));
        });
    return new Sharing(deployment, type, link)
            .isAnyOfAnotherType(known.links(), KnownPeople.together(List.of(known)))
        ? Optional.of(
            "A value of the link "
                + link.name()
                + " is also someone else's, of another subject type. Find out who is asking, and"
                + " give their id.")
        : Optional.empty();
  }

  /** A value as that of the first of its ids, or of a guest if it has none. */
  public SealedIds.Link owned(SubjectType.Link link, String value, Set<String> ids) {
    SubjectRef owner =
        ids.isEmpty()
            ? withoutId(link, value)
            : SubjectRefs.of(deployment.keys(), type.name(), ids.iterator().next());
    return new SealedIds.Link(owner, link.name(), value);
  }

  /** How the ledger knows someone who has this value and no id. */
  public SubjectRef withoutId(SubjectType.Link link, String value) {
    Collection<Term> forms =
        link.isJoined()
            ? terms.ofLink(type, link, value)
            : terms.inCell(deployment.origins(link).get(0).as(type, link), value);
    String key = forms.stream().findFirst().map(Term::text).orElse(value);
    return SubjectRef.of(deployment.keys(), type.name() + "\0" + link.name(), key);
  }

  /**
   * For each value, the ids that have it, or else had it: none for a guest, and several where it is
   * shared. Of one person's ids in several sources it gives the first, which leads to the others.
   */
  public Map<String, Set<String>> ids(SubjectType.Link link, Collection<String> values) {
    Map<String, Set<String>> ids = ids(link, values, Set.of(link));
    List<String> unknown = List.copyOf(Maps.filterValues(ids, Set::isEmpty).keySet());
    if (!unknown.isEmpty() && link.isContact() && !link.keep()) {
      ids.putAll(Multimaps.asMap(new OwnContacts(deployment, type).ids(link, unknown)));
    }
    return ids;
  }

  private Map<String, Set<String>> ids(
      SubjectType.Link link, Collection<String> values, Set<SubjectType.Link> followed) {
    Map<String, Set<String>> ids = new HashMap<>();
    Map<String, Crossings.Holder> first = new HashMap<>();
    Crossings crossings = new Crossings(deployment);
    for (Deployment.Origin origin : deployment.origins(link)) {
      for (Map.Entry<String, Set<String>> found : ids(link, origin, values, followed).entrySet()) {
        Set<String> all = ids.computeIfAbsent(found.getKey(), same -> new HashSet<>());
        for (String id : found.getValue()) {
          Crossings.Holder holder = new Crossings.Holder(origin.table(), type, id);
          Crossings.Holder home = first.putIfAbsent(found.getKey(), holder);
          if (home == null
              || found.getValue().size() > 1
              || link.keep()
              || home.id().equals(id)
              || !crossings.areOnePerson(home, holder)) {
            all.add(id);
          }
        }
      }
    }
    return ids;
  }

  private Map<String, Set<String>> ids(
      SubjectType.Link link,
      Deployment.Origin origin,
      Collection<String> values,
      Set<SubjectType.Link> followed) {
    boolean chained = !origin.table().hasIdOf(type);
    List<KeyColumn> keys =
        origin.table().keys(type).stream()
            .filter(key -> chained ? !followed.contains(key.link()) : key.isId())
            .toList();
    Map<String, Set<String>> ids = new HashMap<>();
    values.forEach(value -> ids.put(value, new HashSet<>()));
    new LinkSource(deployment, type, link, origin)
        .keysBeside(values, keys)
        .forEach(
            (key, found) -> {
              SubjectType.Link next = key.link();
              Map<String, Set<String>> further =
                  next == null
                      ? inClear(key, found.keySet())
                      : ids(
                          next,
                          found.keySet(),
                          Stream.concat(followed.stream(), Stream.of(next)).collect(toSet()));
              found.forEach(
                  (beside, given) ->
                      given.forEach(
                          value ->
                              requireNonNull(ids.get(value))
                                  .addAll(requireNonNull(further.get(beside)))));
            });
    return ids;
  }

  /**
   * An id that was found as a hash would miss the tables that have it in clear, so those are asked.
   */
  private Map<String, Set<String>> inClear(KeyColumn found, Set<String> ids) {
    Map<String, Set<String>> clear = new HashMap<>();
    ids.forEach(id -> clear.put(id, Set.of(id)));
    Set<String> hashes =
        ids.stream()
            .filter(IdentifierForms::isHash)
            .filter(
                any ->
                    found.field().isMaskedBy(Masking.Strategy.HASH)
                        || deployment.settings().salt().isPresent())
            .collect(Collectors.toCollection(HashSet::new));
    for (TableScope table : deployment.tables()) {
      for (KeyColumn id : table.keyColumns(type)) {
        if (!hashes.isEmpty() && id.isId() && id.obstacle().isEmpty() && table.copyOf().isEmpty()) {
          FieldPath path = id.field().steps().folded();
          LinkSource.scanOrRefuse(
              deployment,
              table,
              List.of(id),
              row ->
                  Optional.ofNullable(terms.identifying(id.field(), path.valueIn(row)))
                      .map(Values::text)
                      .filter(text -> !IdentifierForms.isHash(text))
                      .ifPresent(
                          text ->
                              Stream.concat(
                                      Stream.of(terms.token(text)),
                                      terms.existingHash(text).stream())
                                  .filter(hashes::remove)
                                  .forEach(hash -> clear.put(hash, Set.of(text)))));
        }
      }
    }
    return clear;
  }
}
