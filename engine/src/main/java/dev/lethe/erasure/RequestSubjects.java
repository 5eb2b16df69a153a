package dev.lethe.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lethe.id.SubjectIds;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.link.LinkResolver;
import dev.lethe.request.Incoming;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.Term;
import dev.lethe.targets.Blocked;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whom a request is about. It never prints.
 *
 * @param links the values that the request gave, where it named its people by a link
 */
public record RequestSubjects(
    List<String> ids,
    Set<SealedIds.Link> links,
    List<SubjectRef> subjects,
    Event.@Nullable ByLink byLink) {
  /** Throws {@link Blocked} where the values of a link do not lead to one person each. */
  public static RequestSubjects of(
      Deployment deployment, LedgerState book, Incoming.Request request) {
    SubjectType.Link link = request.link();
    String type = request.type().name();
    if (link == null) {
      return new RequestSubjects(
          request.ids(),
          Set.of(),
          sorted(request.ids().stream().map(id -> SubjectRefs.of(deployment.keys(), type, id))),
          null);
    }
    LinkResolver owners = new LinkResolver(deployment, request.type());
    owners
        .objection(link, request.ids())
        .ifPresent(
            why -> {
              throw new Blocked(Reason.IMPOSSIBLE_ID, why);
            });
    Map<String, Set<String>> found = owners.ids(link, request.ids());
    requireOneEach(link, found.values());
    owners
        .stranger(link, found)
        .ifPresent(
            why -> {
              throw new Blocked(Reason.AMBIGUOUS_IDENTITY, why);
            });
    requireNotHalfErased(
        deployment,
        book,
        request.type(),
        link,
        found.keySet().stream()
            .filter(value -> requireNonNull(found.get(value)).isEmpty())
            .toList());
    List<String> ids = found.values().stream().flatMap(Set::stream).distinct().toList();
    List<String> telling = ids.stream().filter(Identifiers::isDistinctive).toList();
    if (request.caseRef() != null && SubjectIds.occurIn(request.caseRef(), telling)) {
      throw new Blocked(
          Reason.ID_IN_TEXT,
          "case_ref contains a subject id, and evidence must name no one. Use other text.");
    }
    Set<SealedIds.Link> links = new HashSet<>();
    found.forEach((value, id) -> links.add(owners.owned(link, value, id)));
    List<SubjectRef> subjects = sorted(links.stream().map(SealedIds.Link::subject));
    return new RequestSubjects(
        ids, links, subjects, new Event.ByLink(link.name(), subjects.size() - ids.size()));
  }

  private static void requireOneEach(SubjectType.Link link, Collection<Set<String>> ids) {
    List<Set<String>> shared = ids.stream().filter(some -> some.size() > 1).toList();
    if (!shared.isEmpty()) {
      throw new Blocked(
          Reason.AMBIGUOUS_IDENTITY,
          (ids.size() == 1
                  ? "This value of the link " + link.name() + " belongs"
                  : "Of the values of the link " + link.name() + ", " + shared.size() + " belong")
              + " to "
              + shared.stream().mapToInt(Set::size).sum()
              + " ids, and nothing was changed. Find out which is the person's, and send the"
              + " request by id.");
    }
  }

  /**
   * An unfinished request may have erased the row that told whose a value is. They are no guest.
   */
  private static void requireNotHalfErased(
      Deployment deployment,
      LedgerState book,
      SubjectType type,
      SubjectType.Link link,
      List<String> withoutId) {
    IdentifierForms terms = new IdentifierForms(deployment);
    Set<Term> wanted =
        withoutId.stream()
            .flatMap(value -> terms.ofLink(type, link, value).stream())
            .collect(toSet());
    for (RequestState open :
        wanted.isEmpty() ? List.<RequestState>of() : book.unfinished(Status::isPending)) {
      boolean hasIt =
          open.request().subjectType().equals(type.name())
              && !open.request().dryRun()
              && new SealedIds(deployment)
                  .open(open.request()).stream()
                      .filter(contents -> !contents.ids().isEmpty())
                      .flatMap(contents -> contents.links().stream())
                      .anyMatch(
                          known ->
                              known.name().equals(link.name())
                                  && !Collections.disjoint(
                                      wanted, terms.ofLink(type, link, known.value())));
      if (hasIt) {
        throw new Blocked(
            Reason.LINK_SOURCE,
            "The request "
                + open.id()
                + " is already erasing someone with this value, and is not finished. Follow that"
                + " one.");
      }
    }
  }

  private static List<SubjectRef> sorted(Stream<SubjectRef> subjects) {
    return subjects.distinct().sorted(Comparator.comparing(SubjectRef::hex)).toList();
  }

  @Override
  public String toString() {
    return "Identity[hidden]";
  }
}
