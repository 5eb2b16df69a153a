package dev.lethe.link;

import dev.lethe.profile.Party;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyParts;
import dev.lethe.subject.TableScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells whether a value leads from one source of people to the same person in another, which has
 * ids of its own. Spouses share addresses, and shops type one for anybody, so names must not
 * disagree.
 */
final class Crossings {
  /** A person's id in a table. It never prints. */
  record Holder(TableScope table, SubjectType type, String id) {
    @Override
    public String toString() {
      return "Holder[" + table.name() + "]";
    }
  }

  private final Deployment deployment;
  private final Map<List<String>, Optional<PeopleTable>> tables = new HashMap<>();

  Crossings(Deployment deployment) {
    this.deployment = deployment;
  }

  /** Whether two ids of one type, which alone have a value in their tables, are one person's. */
  boolean areOnePerson(Holder one, Holder other) {
    // A key is deleted only for the id that a request gave, and a hash misses the clear id's rows.
    if (one.type().personKeys()
        || Stream.of(one.id(), other.id())
            .anyMatch(id -> id.isEmpty() || IdentifierForms.isHash(id))) {
      return false;
    }
    Optional<PeopleTable> here = table(one);
    Optional<PeopleTable> there = table(other);
    return here.isPresent()
        && there.isPresent()
        && IdSpaces.compare(here.get(), there.get()) == IdSpaces.Agreement.UNKNOWN
        && described(one, other.id()).isEmpty()
        && described(other, one.id()).isEmpty()
        && !haveOtherNames(one, other);
  }

  boolean haveOtherNames(Holder one, Holder other) {
    List<String> names = IdSpaces.values(described(one, one.id()), Fact.Kind.NAME);
    return described(other, other.id()).stream().anyMatch(party -> party.hasOtherNameThan(names));
  }

  private List<Party> described(Holder in, String id) {
    String plain = KeyParts.join(in.type().idParts() > 1 ? KeyParts.split(id) : List.of(id));
    return table(in)
        .map(table -> table.find(Set.of(plain), 2).getOrDefault(plain, List.of()))
        .orElse(List.of());
  }

  private Optional<PeopleTable> table(Holder of) {
    return tables.computeIfAbsent(
        List.of(of.table().name(), of.type().name()),
        same -> PeopleTable.declared(deployment, of.table(), of.type()));
  }
}
