package dev.lethe.screening;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.lethe.ledger.Reason;
import dev.lethe.request.Incoming;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Checks the ids and case references of new requests against the profiles of their people. Those
 * that arrive together share one pass, and most need none.
 */
public final class RequestScreen {
  private static final Pattern MADE_BY_LETHE = Pattern.compile("[rx]\\p{XDigit}{16,24}(\\W\\d+)?");
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){4}\\p{XDigit}{8}");

  private record Way(SubjectType type, SubjectType.@Nullable Link link) {}

  private final Map<SubjectType, NamedPeople> people = new HashMap<>();
  private final Map<Way, SetMultimap<String, SubjectRef>> named = new HashMap<>();

  private RequestScreen() {}

  /** Reads what it takes to screen these. */
  public static RequestScreen of(Deployment deployment, Collection<Incoming> batch) {
    SetMultimap<Way, String> values = HashMultimap.create();
    for (Incoming request : batch) {
      Incoming.Named whom = request.named();
      if (whom != null && (FreeText.mayName(request.caseRef()) || idMayName(request))) {
        values.putAll(new Way(whom.type(), whom.link()), whom.values());
      }
    }
    RequestScreen screen = new RequestScreen();
    for (Way way : values.keySet()) {
      NamedPeople ofType =
          screen.people.computeIfAbsent(way.type, type -> new NamedPeople(deployment, type));
      screen.named.put(way, ofType.add(way.link, values.get(way)));
    }
    screen.people.values().forEach(NamedPeople::readTables);
    return screen;
  }

  private static boolean idMayName(Incoming request) {
    return mayName(request.requestId(), request.named());
  }

  /** Whether a request's id needs the tables to be read. Few do, since most are random. */
  public static boolean mayName(String id, Incoming.@Nullable Named whom) {
    boolean mayBeTheirUuid =
        whom != null
            && (whom.link() != null
                || whom.type().links().stream()
                    .anyMatch(link -> link.match() == SubjectType.Match.EXACT && !link.keep()));
    return FreeText.mayName(id)
        && !MADE_BY_LETHE.matcher(id).matches()
        && (mayBeTheirUuid || !UUID.matcher(id).matches());
  }

  /**
   * The request as the ledger may have it. {@code madeUpId} stands in for an id that names someone.
   */
  public Incoming apply(Incoming request, String madeUpId) {
    String id = request.requestId();
    String caseRef = request.caseRef();
    Incoming.Named whom = request.named();
    boolean idNames =
        idMayName(request)
            && (names(whom, id) || (isInDoubt(whom, id) && !UUID.matcher(id).matches()));
    boolean caseNames = caseRef != null && FreeText.mayName(caseRef) && names(whom, caseRef);
    String fit =
        caseRef == null || caseNames || (FreeText.mayName(caseRef) && isInDoubt(whom, caseRef))
            ? null
            : caseRef;
    if (request instanceof Incoming.Refused refused) {
      return new Incoming.Refused(
          idNames ? madeUpId : id, fit, refused.subjectType(), refused.reason(), refused.note());
    }
    Incoming.Request good = (Incoming.Request) request;
    if (idNames || caseNames) {
      return new Incoming.Refused(
          idNames ? madeUpId : id,
          fit,
          good.type().name(),
          Reason.ID_IN_TEXT,
          (idNames ? "request_id" : "case_ref")
              + " may hold a name, an address, a date or a number of the person's, and evidence"
              + " must name no one. Use other text.");
    }
    if (!Objects.equals(fit, caseRef)) {
      LoggerFactory.getLogger(RequestScreen.class)
          .warn(
              "The case reference of {} is not recorded: it could name the person, and a table that"
                  + " would tell cannot be read.",
              id);
    }
    return good.withCase(fit);
  }

  private boolean names(Incoming.@Nullable Named whom, String text) {
    if (whom == null) {
      return false;
    }
    SetMultimap<String, SubjectRef> owners =
        requireNonNull(named.get(new Way(whom.type(), whom.link())));
    Set<SubjectRef> subjects =
        whom.values().stream().flatMap(value -> owners.get(value).stream()).collect(toSet());
    return requireNonNull(people.get(whom.type())).areIn(text, subjects);
  }

  private boolean isInDoubt(Incoming.@Nullable Named whom, String text) {
    return whom == null
        ? FreeText.looksPersonal(text)
        : requireNonNull(people.get(whom.type())).isInDoubt(text);
  }
}
