package dev.lethe.hold;

import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.link.IdColumns;
import dev.lethe.link.LinkResolver;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.Term;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Works out whom a new hold is on, and the digests by which their rows are known. */
public final class HoldOnPeople {
  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;
  private final Set<Term> forms = new HashSet<>();
  private final Set<SubjectRef> subjects = new LinkedHashSet<>();

  public HoldOnPeople(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
  }

  /**
   * Everyone who shares a value is held: keeping too much is the lesser harm.
   *
   * @param erasedOwners the erased people who had one of some values, which no id has now
   */
  public Event.HoldPlaced byLink(
      String holdId,
      String caseRef,
      SubjectType.Link link,
      List<String> values,
      Function<Set<Term>, List<SubjectRef>> erasedOwners) {
    LinkResolver owners = new LinkResolver(deployment, type);
    refuse(owners.objection(link, values));
    Map<String, Set<String>> found = owners.ids(link, values);
    Set<Term> withoutId = new HashSet<>();
    found.forEach(
        (value, ids) -> {
          forms.addAll(terms.ofLink(type, link, value));
          if (ids.isEmpty()) {
            subjects.add(owners.withoutId(link, value));
            withoutId.addAll(terms.ofLink(type, link, value));
          }
        });
    subjects.addAll(erasedOwners.apply(withoutId));
    return byIds(
        holdId, caseRef, found.values().stream().flatMap(Set::stream).distinct().sorted().toList());
  }

  public Event.HoldPlaced byIds(String holdId, String caseRef, List<String> ids) {
    IdColumns columns = new IdColumns(deployment, type);
    refuse(columns.objection(ids));
    if (SubjectIds.occurIn(caseRef, ids.stream().filter(Identifiers::isDistinctive).toList())) {
      throw refusal("The case reference contains one of the ids, and the ledger must name no one.");
    }
    for (String id : ids) {
      subjects.add(SubjectRefs.of(deployment.keys(), type.name(), id));
      columns.possibleForms(id).forEach(spelling -> forms.addAll(terms.ofId(type, spelling)));
    }
    return new Event.HoldPlaced(
            holdId,
            caseRef,
            null,
            type.name(),
            List.copyOf(subjects),
            forms.stream().map(term -> Holds.form(deployment.keys(), term)).sorted().toList(),
            deployment.saltFingerprint())
        .withDigests(
            forms.stream()
                .map(term -> HeldPeople.digest(deployment.keys(), term))
                .sorted()
                .toList());
  }

  private static void refuse(Optional<String> objection) {
    if (objection.isPresent()) {
      throw refusal(objection.get());
    }
  }

  private static Refusal refusal(String why) {
    return new Refusal(why + " No hold was placed.");
  }
}
