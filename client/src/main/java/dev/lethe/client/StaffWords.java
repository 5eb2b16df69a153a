package dev.lethe.client;

import com.google.common.base.Suppliers;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.ledger.Event;
import dev.lethe.profile.Screen;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.screening.FreeText;
import dev.lethe.screening.NamedPeople;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRefs;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a request's people out of the reasons and names that staff give for the ledger. */
final class StaffWords {
  /** A reason that needs no check, so that a request whose ids are lost can still be cancelled. */
  private static final String NO_REASON = "no reason given";

  private static final Pattern WORD_BREAK = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final Pattern SPACE = Pattern.compile("[.,;:!?)'\"]*(\\s+|$)[('\"]*");

  private final Deployment deployment;
  private final RequestState request;
  private final Supplier<List<String>> identifiers = Suppliers.memoize(this::readIdentifiers);

  private final Supplier<Optional<NamedPeople>> profile = Suppliers.memoize(this::readProfile);

  StaffWords(Deployment deployment, RequestState request) {
    this.deployment = deployment;
    this.request = request;
  }

  /** Refuses a reason that the ledger cannot take, or that cannot be checked. */
  void requireFit(String reason) {
    requireText(reason);
    if (reason.strip().equalsIgnoreCase(NO_REASON)) {
      return;
    }
    List<String> known;
    Optional<NamedPeople> people;
    try {
      known = identifiers.get();
      people = profile.get();
    } catch (Refusal unreadable) {
      throw new Refusal(
          "The reason cannot be checked for the subject's id. "
              + Faults.describe(unreadable)
              + " To go on without the ids, give the reason as '"
              + NO_REASON
              + "'.");
    }
    // Any address or number counts, since a request that was reopened has no links to compare.
    if (SubjectIds.occurIn(reason, known)
        || FreeText.hasAddressOrNumber(reason)
        || people.filter(some -> some.areIn(reason)).isPresent()
        || Stream.of(WORD_BREAK, SPACE)
            .flatMap(between -> between.splitAsStream(reason))
            .anyMatch(this::hasSubjectsDigest)) {
      throw new Refusal(
          "The reason contains an id or an address, or a name or date of the person's, and the"
              + " ledger must name no one. Use other text.");
    }
  }

  static void requireText(String reason) {
    if (reason.isBlank() || !RequestParser.isPrintable(reason)) {
      throw new Refusal("The reason must be text of up to 200 characters, on one line.");
    }
  }

  /** The name, unless it is the subject's own or that cannot be told. */
  @Nullable String recordable(@Nullable String name) {
    try {
      return name == null || isSubject(name) ? null : name;
    } catch (Refusal unreadable) {
      return null;
    }
  }

  /** Refuses where the request's ids cannot be read. */
  boolean isSubject(String name) {
    return identifiers.get().stream().anyMatch(name.strip()::equalsIgnoreCase)
        || hasSubjectsDigest(name.strip())
        || (Screen.isFew(request.evidence().subjectCount())
            && profile.get().filter(people -> !people.screen().of(name).equals(name)).isPresent());
  }

  private boolean hasSubjectsDigest(String word) {
    Event.Accepted accepted = request.accepted().orElse(null);
    return accepted != null
        && Stream.of(word, word.toUpperCase(Locale.ROOT), word.toLowerCase(Locale.ROOT))
            .flatMap(id -> SubjectRefs.all(deployment.keys(), accepted.subjectType(), id).stream())
            .anyMatch(accepted.subjects()::contains);
  }

  /** The ids and addresses of the request's people, for as long as Lethe keeps them. */
  private List<String> readIdentifiers() {
    if (request.accepted().isEmpty()) {
      return List.of();
    }
    SubjectType type = deployment.settings().subject(request.request().subjectType());
    Optional<SealedIds.Contents> sealed = new SealedIds(deployment).open(request.request());
    if (sealed.isEmpty()) {
      if (request.firstAppliedAt().isEmpty()) {
        throw new Refusal("The request's sealed ids are gone. Restore them from your backup.");
      }
      return List.of();
    }
    List<String> known = new ArrayList<>(sealed.get().ids());
    for (SealedIds.Link link : sealed.get().links()) {
      if (type.link(link.name()).filter(SubjectType.Link::keep).isEmpty()) {
        known.add(link.value());
      }
    }
    return known;
  }

  /** The sealed profile or, until there is one, what the tables say. */
  private Optional<NamedPeople> readProfile() {
    Event.Accepted accepted = request.accepted().orElse(null);
    if (accepted == null) {
      return Optional.empty();
    }
    NamedPeople people =
        new NamedPeople(deployment, deployment.settings().subject(accepted.subjectType()));
    Optional<SealedProfiles.Contents> sealed = new SealedProfiles(deployment).open(accepted);
    if (sealed.isPresent()) {
      people.add(sealed.get());
    } else {
      new SealedIds(deployment)
          .open(accepted)
          .ifPresent(
              ids -> {
                people.add(ids);
                people.readTables();
              });
    }
    return Optional.of(people);
  }
}
