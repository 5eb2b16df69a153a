package dev.lethe.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.lethe.digest.Hmac;
import dev.lethe.export.ExportZip;
import dev.lethe.export.SubjectExporter;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.kafka.SuppressionFeed;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a program with Lethe's settings, keys and lake may ask. Each call reads the ledger
 * afresh, and a call that cannot be carried out throws a {@link Refusal} that says why.
 *
 * <p>A program that has only Kafka uses {@link RequestTopic} and {@link EvidenceTopic}.
 */
public final class LetheClient {
  private final Settings settings;

  public LetheClient(Settings settings) {
    this.settings = settings;
  }

  /** From a {@code lethe.yaml}. */
  public static LetheClient open(Path settingsFile) {
    return new LetheClient(Settings.read(settingsFile, System::getenv));
  }

  /** Returns once Kafka has stored the request. Answers its id or, for a long list, each part's. */
  public List<String> submit(Request request) {
    return send(request, () -> {});
  }

  /**
   * The same for a member of staff, whom the ledger records, and who then may not approve it.
   *
   * @param account what stays the same if their name changes, if there is such a thing
   */
  public List<String> submit(Request request, String by, @Nullable String account) {
    PeopleLookup.requireNotSentBy(request.people(), by);
    String content = request.digest(Keys.of(settings).evidence());
    return send(
        request,
        () ->
            request
                .records()
                .keySet()
                .forEach(id -> approvals().announce(id, by, account, content)));
  }

  private List<String> send(Request request, Runnable announce) {
    PeopleLookup.linkIn(request.people(), settings);
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      topics.ensureRequests();
    }
    announce.run();
    return new RequestTopic(settings.kafka(), Topics.of(settings).requests()).submit(request);
  }

  /**
   * The first outcome of what {@link #submit} answered, with the parts of a long list as one. Empty
   * if the time runs out; the request goes on regardless.
   *
   * @param progress told every few seconds whether an eraser has taken the request
   */
  public Optional<RequestView> await(
      List<String> parts, Duration patience, Consumer<Boolean> progress) {
    Map<String, RequestView> outcomes = new HashMap<>();
    OpenLedger ledger =
        new OpenLedger(
            settings,
            (entry, book) -> {
              if (entry.event() instanceof Evidence evidence
                  && evidence.outcome().table() == null
                  && parts.contains(evidence.requestId())) {
                outcomes.putIfAbsent(
                    evidence.requestId(),
                    RequestView.of(book.find(evidence.requestId()).orElseThrow(), settings));
              }
            });
    // A snapshot may already cover the first outcome.
    parts.stream()
        .flatMap(id -> ledger.book().find(id).stream())
        .filter(state -> state.status() != Status.ACCEPTED)
        .forEach(state -> outcomes.putIfAbsent(state.id(), RequestView.of(state, settings)));
    return ledger.await(
            () -> outcomes.keySet().containsAll(parts),
            patience,
            () -> progress.accept(ledger.book().find(parts.get(0)).isPresent()))
        ? Optional.of(
            RequestView.of(parts.stream().map(id -> requireNonNull(outcomes.get(id))).toList()))
        : Optional.empty();
  }

  public RequestView status(String requestId) {
    return RequestView.of(new OpenLedger(settings).request(requestId), settings);
  }

  /** The open requests, most urgent first. With {@code all}, plans and ended requests too. */
  public List<RequestView> requests(boolean all) {
    LedgerState book = new OpenLedger(settings).book();
    // Nobody else waits for these: their senders do not know their ids.
    List<RequestState> unread = book.unreadSince(Instant.now().minus(settings.erasure().due()));
    return (all
            ? book.all().stream()
            : Stream.concat(
                book.unfinished(status -> true).stream().filter(RequestState::isOpen),
                unread.stream()))
        .map(state -> RequestView.of(state, settings))
        .sorted(
            Comparator.comparing((RequestView view) -> !view.status().isPending())
                .thenComparing(view -> requireNonNullElse(view.dueAt(), Instant.MAX)))
        .toList();
  }

  /**
   * Accepts, on the record, that a request leaves what the deep search has found in one column. The
   * column {@code *} stands for a table that could not be searched. The request goes on by itself.
   */
  public void waive(
      String requestId, String table, String column, String reason, @Nullable String by) {
    OpenLedger ledger = new OpenLedger(settings);
    ledger.append(
        () ->
            List.of(
                Waivers.of(
                    Deployment.load(settings),
                    ledger.request(requestId),
                    table,
                    column,
                    reason,
                    by)));
  }

  public Approvals approvals() {
    return new Approvals(settings);
  }

  /**
   * The people's own data as a zip, which the ledger records. {@code by} is the member of staff, if
   * known.
   */
  public SubjectExport export(People people, String caseRef, @Nullable String by) {
    people.requireNotNamedIn(OpenLedger.requireCase(caseRef));
    Deployment deployment = Deployment.load(settings);
    OpenLedger ledger = new OpenLedger(settings);
    ledger.requireSameKey();
    Optional.ofNullable(by).ifPresent(staff -> PeopleLookup.requireNotSentBy(people, staff));
    Instant began = Instant.now();
    SubjectExporter found =
        new SubjectExporter(
            deployment,
            settings.subject(people.subjectType()),
            PeopleLookup.linkIn(people, settings),
            people.ids());
    if (SubjectIds.occurIn(caseRef + " " + requireNonNullElse(by, ""), found.identifiers())) {
      throw new Refusal(
          "The case reference, or your name, contains the person's id or address, and the ledger"
              + " must name no one. Nothing was exported.");
    }
    String id = "x" + Hmac.randomHex().substring(0, 16);
    List<SubjectExporter.Part> parts = found.parts();
    SubjectExport export =
        new SubjectExport(
            id,
            parts.stream()
                .filter(part -> !part.rows().isEmpty())
                .collect(
                    toMap(
                        SubjectExporter.Part::name,
                        part -> part.rows().size(),
                        Integer::sum,
                        TreeMap::new)),
            parts.stream()
                .flatMap(part -> part.problems().stream().map(why -> part.name() + ": " + why))
                .toList(),
            found.subjects(),
            began,
            ExportZip.of(parts, caseRef, began));
    ledger.append(
        () ->
            List.of(
                new Event.Exported(
                    id,
                    caseRef,
                    people.subjectType(),
                    found.subjects(),
                    export.rows(),
                    export.problems().isEmpty(),
                    by)));
    return export;
  }

  public LegalHolds holds() {
    return new LegalHolds(settings);
  }

  public EvidenceLedger evidence() {
    return new EvidenceLedger(settings);
  }

  /**
   * Lets in the records that are produced from now on for erased people, and answers how many
   * people.
   */
  public int lift(People people, String caseRef) {
    people.requireNotNamedIn(OpenLedger.requireCase(caseRef));
    Deployment deployment = Deployment.load(settings);
    OpenLedger ledger = new OpenLedger(settings);
    LedgerState book = ledger.book();
    List<SubjectRef> subjects =
        PeopleLookup.linkIn(people, settings)
            .map(link -> suppressedBy(link, people, deployment))
            .orElseGet(
                () ->
                    PeopleLookup.digests(people, settings).stream()
                        .flatMap(
                            refs ->
                                refs.stream().anyMatch(ref -> book.lastErasure(ref).isPresent())
                                    ? refs.stream().filter(ref -> book.lastErasure(ref).isPresent())
                                    : Stream.of(refs.get(0)))
                        .distinct()
                        .toList());
    ledger.append(
        () -> {
          requireErased(book, subjects);
          List<SubjectRef> fresh =
              subjects.stream().filter(person -> book.liftedFrom(person).isEmpty()).toList();
          Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
          return fresh.isEmpty()
              ? List.of()
              : List.of(
                  new Event.Lifted(
                      caseRef, settings.subject(people.subjectType()).name(), fresh, now));
        });
    return people.link() == null
        ? PeopleLookup.currentDigests(people, settings).size()
        : subjects.size();
  }

  // The tables no longer say whose an erased address was, and the suppressions do.
  private List<SubjectRef> suppressedBy(
      SubjectType.Link link, People people, Deployment deployment) {
    SubjectMatcher suppressed;
    try (TopicAdmin topics = new TopicAdmin(settings);
        SuppressionFeed feed = new SuppressionFeed(deployment, Clock.systemUTC())) {
      topics.ensureSuppressions();
      feed.readToEnd();
      suppressed = feed.index();
    }
    IdentifierForms terms = new IdentifierForms(deployment);
    Set<SubjectRef> subjects = new LinkedHashSet<>();
    for (String value : people.ids()) {
      List<SubjectRef> owners =
          terms.ofLink(settings.subject(people.subjectType()), link, value).stream()
              .flatMap(term -> suppressed.owners(term, Instant.MIN).stream())
              .distinct()
              .toList();
      if (owners.size() != 1) {
        throw new Refusal(
            "A value is suppressed for "
                + Words.count(owners.size(), "subject")
                + ", so nothing was lifted. Check it, or give the id.");
      }
      subjects.addAll(owners);
    }
    return List.copyOf(subjects);
  }

  private static void requireErased(LedgerState book, List<SubjectRef> people) {
    if (people.stream().anyMatch(person -> book.lastErasure(person).isEmpty())) {
      throw new Refusal(
          "Not all of these subjects are suppressed, so nothing was lifted. 'lethe evidence find'"
              + " tells for each id.");
    }
    Set<SubjectRef> wanted = Set.copyOf(people);
    for (RequestState open : Lifecycle.Work.ERASE.owedIn(book)) {
      if (!open.request().dryRun()
          && open.request().subjects().stream().anyMatch(wanted::contains)) {
        throw new Refusal(
            "The request "
                + open.id()
                + " is still "
                + Words.of(open.status())
                + ", and would erase the new records. Finish it first.");
      }
    }
  }
}
