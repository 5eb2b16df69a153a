package dev.lethe.client;

import dev.lethe.fault.Refusal;
import dev.lethe.keys.Keys;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Optional;

/** What a deployment makes of the people whom a caller names. */
final class PeopleLookup {
  private PeopleLookup() {}

  static Optional<SubjectType.Link> linkIn(People people, Settings settings) {
    SubjectType type = settings.subject(people.subjectType());
    String name = people.link();
    if (name != null && type.link(name).isEmpty()) {
      // The name is not repeated: it could be an address given in the wrong place.
      List<String> known = type.links().stream().map(SubjectType.Link::name).toList();
      throw new Refusal(
          "The subject type has no such link in the settings. " + Words.suggest(name, known));
    }
    return Optional.ofNullable(name).flatMap(type::link);
  }

  /**
   * For each person, the digest that new ledger entries use, and then those that older ones may.
   */
  static List<List<SubjectRef>> digests(People people, Settings settings) {
    if (people.link() != null) {
      throw new Refusal(
          "The ledger knows people by their ids, and not by a link. Give the ids, or look the"
              + " request up by its case.");
    }
    Keys keys = Keys.of(settings);
    return people.ids().stream()
        .map(id -> SubjectRefs.all(keys, settings.subject(people.subjectType()).name(), id))
        .distinct()
        .toList();
  }

  static List<SubjectRef> currentDigests(People people, Settings settings) {
    return digests(people, settings).stream().map(digests -> digests.get(0)).distinct().toList();
  }

  static void requireNotSentBy(People people, String staff) {
    if (people.ids().stream().anyMatch(id -> id.strip().equalsIgnoreCase(staff.strip()))) {
      throw new Denied(
          Denied.Ground.NOT_ALLOWED,
          "Your name is one of the ids or addresses, and the ledger must name no subject. Someone"
              + " else must do this.");
    }
  }
}
