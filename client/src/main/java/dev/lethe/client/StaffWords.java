package dev.lethe.client;

import com.google.common.base.Suppliers;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.ledger.Event;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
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

  private static final Pattern ADDRESS_OR_NUMBER = Pattern.compile("\\S@\\S|(\\d[ ()./-]{0,2}){9}");
  private static final Pattern WORD_BREAK = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final Pattern SPACE = Pattern.compile("[.,;:!?)'\"]*(\\s+|$)[('\"]*");

  private final Deployment deployment;
  private final RequestState request;
  private final Supplier<List<String>> identifiers = Suppliers.memoize(this::readIdentifiers);

  StaffWords(Deployment deployment, RequestState request) {
    this.deployment = deployment;
    this.request = request;
  }

  /** Refuses a reason that the ledger cannot take, or that cannot be checked. */
  void requireFit(String reason) {
    if (reason.isBlank() || !RequestParser.isPrintable(reason)) {
      throw new Refusal("The reason must be text of up to 200 characters, on one line.");
    }
    if (reason.strip().equalsIgnoreCase(NO_REASON)) {
      return;
    }
    List<String> known;
    try {
      known = identifiers.get();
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
        || ADDRESS_OR_NUMBER.matcher(reason).find()
        || Stream.of(WORD_BREAK, SPACE)
            .flatMap(between -> between.splitAsStream(reason))
            .anyMatch(this::hasSubjectsDigest)) {
      throw new Refusal(
          "The reason contains an id or an address, and the ledger must name no one. Use other"
              + " text.");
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
        || hasSubjectsDigest(name.strip());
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
}
