package dev.lethe.client;

import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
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

  /**
   * Refuses an id that cannot be looked for. The order in which they are listed does not matter.
   */
  public People {
    for (String id : ids) {
      Optional<String> fault = SubjectIds.fault(id);
      if (fault.isPresent()) {
        throw new Refusal("An id " + fault.get() + ". Check the ids.");
      }
    }
    if (ids.isEmpty()) {
      throw new Refusal("Give at least one id.");
    }
    ids = ids.stream().distinct().sorted().toList();
  }

  public static People of(String subjectType, String... ids) {
    return new People(subjectType, List.of(ids));
  }

  public void requireNotNamedIn(String caseRef) {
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
