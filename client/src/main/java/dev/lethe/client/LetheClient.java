package dev.lethe.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.digest.Hmac;
import dev.lethe.export.ExportZip;
import dev.lethe.export.SubjectExporter;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Status;
import dev.lethe.profile.Screen;
import dev.lethe.request.Incoming;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.screening.RequestScreen;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
  private final Supplier<Deployment> contracts;

  public LetheClient(Settings settings) {
    this(settings, () -> Deployment.load(settings));
  }

  /** For Lethe's own apps: it goes by these contracts, whatever the files say by now. */
  public LetheClient(Deployment deployment) {
    this(deployment.settings(), () -> deployment);
  }

  private LetheClient(Settings settings, Supplier<Deployment> contracts) {
    this.settings = settings;
    this.contracts = contracts;
  }

  /** From a {@code lethe.yaml}. */
  public static LetheClient open(Path settingsFile) {
    return new LetheClient(Settings.read(settingsFile, System::getenv));
  }

  /** Returns once Kafka has stored the request. Answers its id or, for a long list, each part's. */
  public List<String> submit(Request request) {
    prepare(request);
    return send(request);
  }

  /**
   * The same for a member of staff, whom the ledger records, and who then may not approve it.
   *
   * @param account what stays the same if their name changes, if there is such a thing
   */
  public List<String> submit(Request request, String by, @Nullable String account) {
    PeopleLookup.requireNotSentBy(request.people(), by);
    String content = request.digest(Keys.of(settings).evidence());
    prepare(request);
    // The ledger gets the id before an eraser has screened it.
    People people = request.people();
    Incoming.Named whom =
        new Incoming.Named(
            settings.subject(people.subjectType()),
            PeopleLookup.linkIn(people, settings).orElse(null),
            people.ids());
    if (RequestScreen.mayName(request.id(), whom)) {
      References.requireFit(
          request.id(), contracts.get(), new OpenLedger(settings).book(), people, List.of());
    }
    request.records().keySet().forEach(id -> approvals().announce(id, by, account, content));
    return send(request);
  }

  private void prepare(Request request) {
    PeopleLookup.linkIn(request.people(), settings);
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      topics.ensureRequests();
    }
  }

  private List<String> send(Request request) {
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
    BiConsumer<Entry, LedgerState> watcher =
        (entry, book) -> {
          if (entry.event() instanceof Evidence evidence
              && evidence.outcome().table() == null
              && parts.contains(evidence.requestId())) {
            RequestState state = book.find(evidence.requestId()).orElseThrow();
            outcomes.putIfAbsent(state.id(), RequestView.of(state, settings));
          }
        };
    OpenLedger ledger = new OpenLedger(settings, watcher);
    // A snapshot may already cover the first outcome.
    parts.stream()
        .flatMap(id -> ledger.book().find(id).stream())
        .filter(state -> state.status() != Status.ACCEPTED)
        .forEach(state -> outcomes.putIfAbsent(state.id(), RequestView.of(state, settings)));
    Runnable report = () -> progress.accept(ledger.book().find(parts.get(0)).isPresent());
    if (!ledger.await(() -> outcomes.keySet().containsAll(parts), patience, report)) {
      return Optional.empty();
    }
    return Optional.of(
        RequestView.of(parts.stream().map(id -> requireNonNull(outcomes.get(id))).toList()));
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
   * column {@code *} stands for a place that could not be searched, and null for all in a table, a
   * file or a folder. The request goes on by itself.
   */
  public void waive(
      String requestId, String table, @Nullable String column, String reason, @Nullable String by) {
    waivers().waive(requestId, table, column, reason, by);
  }

  public Waivers waivers() {
    return new Waivers(settings, contracts);
  }

  public Adoptions adoptions() {
    return new Adoptions(settings);
  }

  public Approvals approvals() {
    return new Approvals(settings, contracts);
  }

  /**
   * The people's own data as a zip, which the ledger records. {@code by} is the member of staff, if
   * known.
   */
  public SubjectExport export(People people, String caseRef, @Nullable String by) {
    people.requireNotNamedIn(OpenLedger.requireCase(caseRef));
    Deployment deployment = contracts.get();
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
    Screen screen = found.screen();
    if (SubjectIds.occurIn(caseRef + " " + requireNonNullElse(by, ""), found.identifiers())
        || screen.isIn(caseRef, found.subjects().size())
        || (by != null && !screen.of(by).equals(by))) {
      throw new Refusal(
          "The case reference, or your name, contains the person's id or address, or a name or date"
              + " of theirs, and the ledger must name no one. Nothing was exported.");
    }
    String id = "x" + Hmac.randomHex().substring(0, 16);
    List<SubjectExporter.Part> parts = found.parts();
    Map<String, Integer> tables = new TreeMap<>();
    List<String> problems = new ArrayList<>();
    for (SubjectExporter.Part part : parts) {
      if (!part.rows().isEmpty()) {
        tables.merge(part.name(), part.rows().size(), Integer::sum);
      }
      part.problems().forEach(why -> problems.add(part.name() + ": " + screen.of(why)));
    }
    SubjectExporter.Elsewhere elsewhere = found.elsewhere();
    elsewhere
        .undeclared()
        .forEach(
            place ->
                problems.add(
                    place
                        + ": It holds the person and is not declared so. The export may lack its"
                        + " rows."));
    elsewhere.unsearched().stream()
        .filter(place -> problems.stream().noneMatch(said -> said.startsWith(place + ": ")))
        .forEach(place -> problems.add(place + ": The deep search could not read it."));
    byte[] zip = ExportZip.of(parts, elsewhere, caseRef, began);
    List<SubjectRef> subjects = found.subjects();
    SubjectExport export = new SubjectExport(id, tables, problems, subjects, began, zip);
    Event exported =
        new Event.Exported(
            id, caseRef, people.subjectType(), subjects, export.rows(), problems.isEmpty(), by);
    ledger.append(() -> List.of(exported));
    return export;
  }

  public LegalHolds holds() {
    return new LegalHolds(settings, contracts);
  }

  public EvidenceLedger evidence() {
    return new EvidenceLedger(settings, contracts);
  }

  /**
   * Lets in the records that are produced from now on for erased people, and answers how many
   * people.
   */
  public int lift(People people, String caseRef) {
    people.requireNotNamedIn(OpenLedger.requireCase(caseRef));
    Deployment deployment = contracts.get();
    OpenLedger ledger = new OpenLedger(settings);
    LedgerState book = ledger.book();
    List<SubjectRef> subjects =
        PeopleLookup.linkIn(people, settings)
            .map(link -> suppressedBy(link, people, deployment))
            .orElseGet(() -> erasedAs(people, book));
    References.requireFit(caseRef, deployment, book, people, subjects);
    ledger.append(
        () -> {
          requireErased(book, subjects);
          List<SubjectRef> fresh =
              subjects.stream().filter(person -> book.liftedFrom(person).isEmpty()).toList();
          Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
          String type = settings.subject(people.subjectType()).name();
          return fresh.isEmpty() ? List.of() : List.of(new Event.Lifted(caseRef, type, fresh, now));
        });
    return people.link() == null
        ? PeopleLookup.currentDigests(people, settings).size()
        : subjects.size();
  }

  /** The digests under which the people were erased, and the current one of any who was not. */
  private List<SubjectRef> erasedAs(People people, LedgerState book) {
    Set<SubjectRef> subjects = new LinkedHashSet<>();
    for (List<SubjectRef> digests : PeopleLookup.digests(people, settings)) {
      List<SubjectRef> erased =
          digests.stream().filter(ref -> book.lastErasure(ref).isPresent()).toList();
      subjects.addAll(erased.isEmpty() ? digests.subList(0, 1) : erased);
    }
    return List.copyOf(subjects);
  }

  // The tables no longer say whose an erased address was, and the suppressions do.
  private List<SubjectRef> suppressedBy(
      SubjectType.Link link, People people, Deployment deployment) {
    SubjectMatcher suppressed = Adoptions.suppressed(deployment);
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
