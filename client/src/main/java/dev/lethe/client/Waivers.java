package dev.lethe.client;

import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.SubjectIds;
import dev.lethe.request.internal.Lifecycle;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a waiver, and other words of staff, before the ledger gets them. */
final class Waivers {
  private Waivers() {}

  static Event.Waived of(
      Estate estate,
      RequestState request,
      String table,
      String column,
      String reason,
      @Nullable String by) {
    List<String> open = Lifecycle.waivable(request.status(), request.outcome().notCovered());
    String given = (table + "." + column).toLowerCase(Locale.ROOT);
    // A table with no contract goes by its path, and its last folder will do if no other has that
    // name.
    List<String> meant =
        open.stream()
            .filter(given::equalsIgnoreCase)
            .findFirst()
            .map(List::of)
            .orElseGet(
                () ->
                    open.stream()
                        .filter(hit -> hit.toLowerCase(Locale.ROOT).endsWith("/" + given))
                        .toList());
    if (meant.size() != 1) {
      throw new Denied(
          Denied.Ground.STALE_OR_LATE,
          open.isEmpty()
              ? "The deep search does not keep this request open, so there is nothing to waive."
              : "Name one of the columns that keep this request open: "
                  + String.join(", ", open)
                  + ".");
    }
    List<String> known = known(estate, request);
    requireFit(reason, known);
    int dot = meant.get(0).length() - column.length() - 1;
    return new Event.Waived(
        request.id(),
        meant.get(0).substring(0, dot),
        meant.get(0).substring(dot + 1),
        reason,
        unlessSubject(by, known));
  }

  /** Refuses a reason that the ledger cannot take. */
  static void requireFit(String reason, List<String> known) {
    if (reason.isBlank() || !RequestParser.isPrintable(reason)) {
      throw new Refusal("The reason must be text of up to 200 characters, on one line.");
    }
    // Any address or number counts, since a request that was reopened has no links to compare.
    if (SubjectIds.occurIn(reason, known)
        || reason.matches(".*(\\S@\\S|(\\d[ ()./-]{0,2}){9}).*")) {
      throw new Refusal(
          "The reason contains an id or an address, and the ledger must name no one. Use other"
              + " text.");
    }
  }

  /** A member of staff who is the request's own subject is not recorded. */
  static @Nullable String unlessSubject(@Nullable String by, List<String> known) {
    return by == null || isSomeonesAddress(by, known) ? null : by;
  }

  static boolean isSomeonesAddress(String name, List<String> known) {
    return known.stream().anyMatch(name.strip()::equalsIgnoreCase);
  }

  /** A request whose type or ids cannot be read must still be open to a cancellation. */
  static List<String> knownIfReadable(Estate estate, RequestState request) {
    try {
      return known(estate, request);
    } catch (Refusal gone) {
      return List.of();
    }
  }

  /** The ids and addresses of a request's people. */
  static List<String> known(Estate estate, RequestState request) {
    SubjectType type = estate.settings().subject(request.request().subjectType());
    return new SealedIds(estate)
        .open(request.request()).stream()
            .flatMap(
                contents ->
                    Stream.concat(
                        contents.ids().stream(),
                        contents.links().stream()
                            .filter(
                                value ->
                                    type.link(value.name())
                                        .filter(SubjectType.Link::keep)
                                        .isEmpty())
                            .map(SealedIds.Link::value)))
            .toList();
  }
}
