package dev.lethe.client;

import dev.lethe.fault.Refusal;
import dev.lethe.keys.Keys;
import dev.lethe.request.SubjectIds;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The people whom a request, a hold or a lift is about. It never prints their ids.
 *
 * @param link the name of a link, where {@code ids} are its values, such as email addresses
 */
public record People(String subjectType, List<String> ids, @Nullable String link) {
  public People(String subjectType, List<String> ids) {
    this(subjectType, ids, null);
  }

  /** The same values, taken as those of a link. */
  public People by(String linkName) {
    return new People(subjectType, ids, linkName);
  }

  Optional<SubjectType.Link> linkIn(Settings settings) {
    SubjectType type = settings.subject(subjectType);
    // The name is not repeated: it could be an address given in the wrong place.
    return Optional.ofNullable(link)
        .map(
            name ->
                type.link(name)
                    .orElseThrow(
                        () ->
                            new Refusal(
                                "The subject type has no such link in the settings. "
                                    + Words.suggest(
                                        name,
                                        type.links().stream()
                                            .map(SubjectType.Link::name)
                                            .toList()))));
  }

  /**
   * Refuses an id that cannot be looked for. The order in which they are listed does not matter.
   */
  public People {
    ids.stream()
        .flatMap(id -> SubjectIds.fault(id).stream())
        .findFirst()
        .ifPresent(
            fault -> {
              throw new Refusal("An id " + fault + ". Check the ids.");
            });
    if (ids.isEmpty()) {
      throw new Refusal("Give at least one id.");
    }
    ids = ids.stream().distinct().sorted().toList();
  }

  public static People of(String subjectType, String... ids) {
    return new People(subjectType, List.of(ids));
  }

  /**
   * For each person, the digest that new ledger entries use, and then those that older ones may.
   */
  List<List<SubjectRef>> digests(Settings settings) {
    if (link != null) {
      throw new Refusal(
          "The ledger knows people by their ids, and not by a link. Give the ids, or look the"
              + " request up by its case.");
    }
    Keys keys = Keys.of(settings);
    return ids.stream()
        .map(id -> SubjectRefs.all(keys, settings.subject(subjectType).name(), id))
        .distinct()
        .toList();
  }

  List<SubjectRef> currentDigests(Settings settings) {
    return digests(settings).stream().map(digests -> digests.get(0)).distinct().toList();
  }

  void requireNotSentBy(String staff) {
    if (ids.stream().anyMatch(id -> id.strip().equalsIgnoreCase(staff.strip()))) {
      throw new Denied(
          Denied.Ground.NOT_ALLOWED,
          "Your name is one of the ids or addresses, and the ledger must name no subject. Someone"
              + " else must do this.");
    }
  }

  void requireNotNamedIn(String caseRef) {
    if (SubjectIds.occurIn(caseRef, ids)) {
      throw new Refusal(
          "The case reference contains one of the ids, and the ledger must name no one. Use other"
              + " text.");
    }
  }

  @Override
  public String toString() {
    return "People[" + ids.size() + " of the type " + subjectType + "]";
  }
}
