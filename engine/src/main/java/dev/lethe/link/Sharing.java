package dev.lethe.link;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds out which of people's values of one link somebody else has too. */
final class Sharing {
  private final Deployment deployment;
  private final SubjectType type;
  private final SubjectType.Link link;
  private final Crossings crossings;
  private final Set<SealedIds.Link> shared = new HashSet<>();
  private final Set<SealedIds.Link> sharedWithOtherTypes = new HashSet<>();
  private final Set<SealedIds.Link> furtherIds = new HashSet<>();

  /** Who has each value in the first of the link's sources where it is its person's. */
  private final Map<SealedIds.Link, Crossings.Holder> homes = new HashMap<>();

  Sharing(Deployment deployment, SubjectType type, SubjectType.Link link) {
    this.deployment = deployment;
    this.type = type;
    this.link = link;
    this.crossings = new Crossings(deployment);
  }

  Set<SealedIds.Link> shared() {
    return shared;
  }

  /** The people's ids in other sources, to which a value has led. */
  Set<SealedIds.Link> furtherIds() {
    return furtherIds;
  }

  void testInSources(Set<SealedIds.Link> values, SubjectMatcher people) {
    Map<SealedIds.Link, List<Crossings.Holder>> elsewhere = new HashMap<>();
    for (Deployment.Origin origin : deployment.origins(link)) {
      new LinkSource(deployment, type, link, origin)
          .holders(values, people)
          .forEach((value, holders) -> note(value, origin.table(), holders, elsewhere));
    }
    otherTypesSources().forEach((source, table) -> testIn(table, source, values));
    shared.addAll(sharedWithOtherTypes);
    elsewhere.forEach(
        (value, others) -> {
          Crossings.Holder home = homes.get(value);
          if (home == null
              || link.keep()
              || shared.contains(value)
              || !others.stream().allMatch(other -> crossings.areOnePerson(home, other))) {
            shared.add(value);
          } else {
            others.forEach(
                other ->
                    furtherIds.add(
                        new SealedIds.Link(value.subject(), KnownPeople.FURTHER_ID, other.id())));
          }
        });
  }

  private void note(
      SealedIds.Link value,
      TableScope table,
      LinkSource.Holders holders,
      Map<SealedIds.Link, List<Crossings.Holder>> elsewhere) {
    holders.own().forEach(id -> homes.putIfAbsent(value, new Crossings.Holder(table, type, id)));
    if (holders.others().size() + holders.own().size() > 1 && !holders.others().isEmpty()) {
      shared.add(value);
    } else {
      holders
          .others()
          .forEach(
              id ->
                  elsewhere
                      .computeIfAbsent(value, same -> new ArrayList<>())
                      .add(new Crossings.Holder(table, type, id)));
    }
  }

  /** Whether one of these values is someone else's in a table of another subject type. */
  boolean isAnyOfAnotherType(Set<SealedIds.Link> values, SubjectMatcher people) {
    if (!otherTypesSources().isEmpty()) {
      testInSources(values, people);
    }
    return !sharedWithOtherTypes.isEmpty();
  }

  /** The columns that the link reaches, and from which another type learns of its own people. */
  private Multimap<KeyColumn, TableScope> otherTypesSources() {
    Multimap<KeyColumn, TableScope> sources = LinkedHashMultimap.create();
    for (TableScope table : deployment.tables()) {
      for (KeyColumn key : table.keys(type)) {
        if (link.equals(key.link()) && link.isContact() && !table.hasIdOf(type)) {
          deployment.linkSources(table).stream()
              .filter(source -> source.parts().equals(key.parts()) && table.hasIdOf(source.type()))
              .forEach(source -> sources.put(source, table));
        }
      }
    }
    return sources;
  }

  private void testIn(TableScope table, KeyColumn source, Set<SealedIds.Link> values) {
    new LinkSource(deployment, source.type(), link, new Deployment.Origin(table, source.parts()))
        .holders(values, SubjectMatcher.NOBODY)
        .forEach(
            (value, holders) -> {
              Crossings.Holder home = homes.get(value);
              if (holders.others().size() > 1
                  || (home != null
                      && holders.others().stream()
                          .anyMatch(
                              id ->
                                  crossings.haveOtherNames(
                                      home, new Crossings.Holder(table, source.type(), id))))) {
                sharedWithOtherTypes.add(value);
              }
            });
  }

  /** For values that were read outside the link's sources. */
  void testIn(Deployment.Origin column, Set<SealedIds.Link> values, SubjectMatcher people) {
    new LinkSource(deployment, type, link, column)
        .holders(values, people)
        .forEach(
            (value, holders) ->
                shared.addAll(holders.others().isEmpty() ? Set.of() : Set.of(value)));
  }
}
