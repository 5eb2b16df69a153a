package dev.lethe.link;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.profile.Cell;
import dev.lethe.profile.ProfileReader;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.ProfileWords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One walk from some people to all their values of every link. */
public final class LinkWalk {
  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;
  private final OwnContacts contacts;
  private final Supplier<SubjectMatcher> people;
  private final boolean leavesSharedOut;
  private final BiPredicate<SubjectType.Link, Set<SealedIds.Link>> learn;

  private final Set<SubjectType.Link> waiting = new LinkedHashSet<>();
  private final Set<SubjectType.Link> byLinks = new LinkedHashSet<>();
  private final Multiset<SubjectType.Link> turns = HashMultiset.create();
  private final Map<String, String> failed = new HashMap<>();

  /** The terms of the values that the sources have given, shared ones too. */
  private final SetMultimap<SubjectRef, Term> met = HashMultimap.create();

  LinkWalk(
      Deployment deployment,
      SubjectType type,
      Supplier<SubjectMatcher> people,
      LinkResolver.SharedValues shared,
      BiPredicate<SubjectType.Link, Set<SealedIds.Link>> learn) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
    this.contacts = new OwnContacts(deployment, type);
    this.people = people;
    this.leavesSharedOut = shared == LinkResolver.SharedValues.LEFT_OUT;
    this.learn = learn;
  }

  /** Why a link could not be learnt in full, by the link's name. */
  public Map<String, String> failed() {
    return failed;
  }

  /** Reads each link's {@code from}, and again whenever more of its rows can be reached. */
  public void throughSources() {
    waiting.addAll(type.links());
    takeTurns();
  }

  private void takeTurns() {
    while (!waiting.isEmpty()) {
      SubjectType.Link link = waiting.iterator().next();
      waiting.remove(link);
      attempt(link, () -> readSources(link));
    }
  }

  private boolean attempt(SubjectType.Link link, BooleanSupplier step) {
    try {
      return step.getAsBoolean();
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      failed.put(link.name(), Faults.describe(failure));
      return false;
    }
  }

  private boolean readSources(SubjectType.Link link) {
    if (turns.add(link, 1) > Limits.LINK_CHAIN) {
      throw new Refusal(
          "The links keep leading to further rows, past the limit of 8 steps. Remove a column"
              + " that closes a circle.");
    }
    SubjectMatcher known = people.get();
    Set<SealedIds.Link> found = new HashSet<>();
    for (Deployment.Origin origin : deployment.origins(link)) {
      LinkSource source = new LinkSource(deployment, type, link, origin);
      found.addAll(source.learn(known));
      if (source.wentByLinks()) {
        byLinks.add(link);
      }
    }
    found.forEach(value -> met.putAll(value.subject(), terms.ofLink(type, link, value.value())));
    Sharing sharing = new Sharing(deployment, type, link);
    if (!found.isEmpty() && (leavesSharedOut || link.from().size() > 1)) {
      sharing.testInSources(found, known);
    }
    if (!sharing.furtherIds().isEmpty() && learn.test(link, sharing.furtherIds())) {
      waiting.addAll(type.links());
    }
    return teach(link, leavesSharedOut ? Sets.difference(found, sharing.shared()) : found);
  }

  private boolean teach(SubjectType.Link link, Set<SealedIds.Link> values) {
    boolean grew = learn.test(link, values);
    for (SubjectType.Link next : grew ? byLinks : Set.<SubjectType.Link>of()) {
      if (deployment.origins(next).stream()
          .anyMatch(origin -> origin.upstream(type, next).contains(link))) {
        waiting.add(next);
      }
    }
    return grew;
  }

  /**
   * {@link #throughProfiles}, where a table that cannot be read fails the links that it may have.
   */
  void throughProfiles() {
    Map<TableScope, String> unread = new ConcurrentHashMap<>();
    throughProfiles(false, unread::put);
    unread.forEach(
        (table, why) ->
            type.links().stream()
                .filter(link -> !contacts.declaredIn(table, link).isEmpty())
                .forEach(
                    link ->
                        failed.putIfAbsent(link.name(), table.name() + " cannot be read: " + why)));
  }

  /**
   * Learns what people's own rows add: every address and number that they ever had, and their names
   * with their streets and birth dates.
   *
   * @param isWhole whether their profiles have just been read, so that it seldom has to read a
   *     table
   * @return whether anything was new
   */
  public boolean throughProfiles(boolean isWhole, BiConsumer<TableScope, String> unread) {
    SubjectMatcher known = people.get();
    List<Fact> profile = known.profiles().recipe().facts().stream().filter(Fact::isSure).toList();
    Supplier<List<Fact>> ownContacts = Suppliers.memoize(() -> contacts.read(known, unread));
    boolean grew = false;
    for (SubjectType.Link link : usable(SubjectType.Link::isContact)) {
      List<Fact> unmet = unmet(link, profile, known);
      if (!isWhole || !unmet.isEmpty()) {
        grew |=
            attempt(
                link,
                () ->
                    learnContacts(
                        link,
                        Iterables.concat(
                            unmet(link, ownContacts.get(), known), erasedSince(link, unmet, known)),
                        OwnContacts.names(Iterables.concat(profile, ownContacts.get())),
                        known));
      }
    }
    takeTurns();
    for (SubjectType.Link link : usable(one -> one.match() == SubjectType.Match.WORDS)) {
      List<Fact> facts = new ArrayList<>(profile);
      if (!isWhole) {
        ProfileReader.read(deployment, type, people.get(), unread).stream()
            .filter(Fact::isSure)
            .forEach(facts::add);
      }
      grew |= attempt(link, () -> learnWords(link, facts, people.get()));
    }
    takeTurns();
    return grew;
  }

  private List<SubjectType.Link> usable(Predicate<SubjectType.Link> test) {
    return type.links().stream()
        .filter(test)
        .filter(link -> !link.keep() && !failed.containsKey(link.name()))
        .toList();
  }

  private List<Fact> unmet(SubjectType.Link link, List<Fact> facts, SubjectMatcher known) {
    return facts.stream()
        .filter(fact -> OwnContacts.isValueOf(link, fact))
        .filter(
            fact ->
                !terms.ofLink(type, link, fact.value()).stream()
                    .allMatch(
                        term ->
                            met.containsEntry(fact.subject(), term)
                                || known.owners(term, null).contains(fact.subject())))
        .toList();
  }

  /**
   * A link that is declared after its source was erased has only the sealed profile to learn from.
   */
  private List<Fact> erasedSince(SubjectType.Link link, List<Fact> profile, SubjectMatcher known) {
    Set<SubjectRef> linked = new HashSet<>();
    known
        .listed()
        .orElse(Map.of())
        .forEach(
            (term, owners) -> linked.addAll(term.kind().equals(link.name()) ? owners : List.of()));
    List<Fact> erased = new ArrayList<>();
    profile.stream()
        .filter(fact -> !linked.contains(fact.subject()) && contacts.tableOf(fact).isPresent())
        .collect(groupingBy(contacts::columnOf))
        .forEach(
            (column, facts) -> {
              Set<SealedIds.Link> standing =
                  new LinkSource(deployment, type, link, column)
                      .holders(
                          facts.stream().map(fact -> valueOf(link, fact)).collect(toSet()), known)
                      .keySet();
              facts.stream()
                  .filter(fact -> !standing.contains(valueOf(link, fact)))
                  .forEach(erased::add);
            });
    return erased;
  }

  private static SealedIds.Link valueOf(SubjectType.Link link, Fact fact) {
    return new SealedIds.Link(fact.subject(), link.name(), fact.value());
  }

  private boolean learnContacts(
      SubjectType.Link link,
      Iterable<Fact> facts,
      SetMultimap<SubjectRef, String> names,
      SubjectMatcher known) {
    Set<SealedIds.Link> found = new HashSet<>();
    Set<Deployment.Origin> columns = new LinkedHashSet<>();
    for (Fact fact : facts) {
      Deployment.Origin column = contacts.columnOf(fact);
      // Under person keys, nothing tells whether someone else has the value too.
      if (!(leavesSharedOut
          && type.personKeys()
          && column.field().isMaskedBy(Masking.Strategy.ENCRYPT))) {
        found.add(valueOf(link, fact));
        columns.add(column);
      }
    }
    if (leavesSharedOut && !found.isEmpty()) {
      for (TableScope table : deployment.tables()) {
        contacts.declaredIn(table, link).stream()
            .filter(
                column -> new Cell(column.field().path(), "", "", "").role(type.name()).isEmpty())
            .forEach(columns::add);
      }
      columns.removeAll(deployment.origins(link));
      Sharing sharing = new Sharing(deployment, type, link);
      sharing.testInSources(found, known);
      columns.forEach(column -> sharing.testIn(column, found, known));
      found.removeAll(sharing.shared());
      SetMultimap<String, Guests.Guest> guests =
          new Guests(deployment, type)
              .having(link, found.stream().map(SealedIds.Link::value).toList());
      found.removeIf(
          value ->
              guests.get(value.value()).stream()
                  .anyMatch(guest -> guest.party().hasOtherNameThan(names.get(value.subject()))));
    }
    return !found.isEmpty() && teach(link, found);
  }

  private boolean learnWords(SubjectType.Link link, List<Fact> facts, SubjectMatcher known) {
    List<Set<SealedIds.Link>> values = new ArrayList<>();
    for (Map.Entry<SubjectRef, List<Fact>> person :
        facts.stream().collect(groupingBy(Fact::subject)).entrySet()) {
      for (Set<String> orders : ProfileWords.in(person.getValue())) {
        values.add(
            orders.stream()
                .map(one -> new SealedIds.Link(person.getKey(), link.name(), one))
                .collect(toSet()));
      }
    }
    if (leavesSharedOut && !values.isEmpty()) {
      Sharing sharing = new Sharing(deployment, type, link);
      sharing.testInSources(ImmutableSet.copyOf(Iterables.concat(values)), known);
      // A father and a son of one name share it in every order.
      values.removeIf(orders -> !Collections.disjoint(orders, sharing.shared()));
    }
    return !values.isEmpty() && teach(link, ImmutableSet.copyOf(Iterables.concat(values)));
  }
}
