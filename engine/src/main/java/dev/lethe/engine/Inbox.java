package dev.lethe.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lethe.contract.FieldPath;
import dev.lethe.digest.Hmac;
import dev.lethe.erasure.RequestSubjects;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.StopSignal;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Incoming;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RequestState;
import dev.lethe.request.Retries;
import dev.lethe.request.SealedIds;
import dev.lethe.request.Step;
import dev.lethe.screening.RequestScreen;
import dev.lethe.search.Obstacle;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.targets.Blocked;
import dev.lethe.topic.Message;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves requests from the feed into the ledger. The feed is committed only after that. */
public final class Inbox {
  private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);

  /** How long a request that the registry does not answer for may keep others waiting. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** A date with no zone can lie this far ahead of UTC and still be today. */
  private static final Duration CLOCK_SKEW = Duration.ofDays(1);

  private static final int MOST_RETAKEN_AT_ONCE = 10;

  private record Arrival(Message record, Incoming incoming) {}

  private final Deployment deployment;
  private final EraserTerm term;
  private final RecordDecoder decoder;
  private final RequestFeed feed;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private @Nullable Instant waitingSince;

  public Inbox(EraserTerm term, RequestFeed feed, SchemaRegistry registry) {
    this.term = term;
    this.deployment = term.deployment();
    this.decoder =
        new RecordDecoder(registry, Topics.of(term.settings()).requests())
            .identifyingBy(List.of(new FieldPath(List.of("subject_ids"))));
    this.feed = feed;
  }

  void take(Duration patience) {
    Deque<Message> waiting = feed.poll(patience);
    Map<String, Event> events = new LinkedHashMap<>();
    feed.expired().forEach(lost -> record(lost, events));
    List<Arrival> arrivals = new ArrayList<>();
    for (Message next = waiting.peek(); next != null; next = waiting.peek()) {
      Optional<Incoming> incoming = readOrWait(next, waiting.size() > 1);
      if (incoming.isEmpty()) {
        new StopSignal().pause(patience);
        break;
      }
      arrivals.add(new Arrival(next, incoming.get()));
      waiting.remove();
    }
    admit(arrivals, events);
    retake(events);
    if (!arrivals.isEmpty() || !events.isEmpty()) {
      term.reach(Step.SEALED);
      term.ledger().record(List.copyOf(events.values()));
      term.reach(Step.ACCEPTED);
    }
    feed.commit();
  }

  private void record(RequestFeed.Expired lost, Map<String, Event> events) {
    String id = madeUpId(lost.partition(), -lost.to());
    if (term.book().find(id).isPresent()) {
      return;
    }
    String note =
        "Offsets %d to %d of partition %d left the requests topic before an eraser had read them."
                .formatted(lost.from(), lost.to() - 1, lost.partition())
            + " Have the senders send again every request that got no evidence. Then close this"
            + " with: lethe cancel "
            + id
            + " --reason 'sent again'";
    LOG.warn("{}", note);
    events.put(
        id,
        unnamed(id, Reason.EXPIRED_UNREAD, note)
            .evidenceAt(new Evidence.Position(lost.partition(), lost.from())));
  }

  void retryNow() {
    retries.forgetAll();
  }

  Optional<String> problem() {
    return feed.problem();
  }

  private Incoming read(Message record) {
    return RequestParser.parse(
        term.settings(), decoder, record.value(), record.schemaId(), madeUpId(record));
  }

  private Optional<Incoming> readOrWait(Message record, boolean othersWait) {
    try {
      Incoming incoming = read(record);
      waitingSince = null;
      return Optional.of(incoming);
    } catch (SchemaRegistry.Unavailable down) {
      Instant now = term.now();
      if (waitingSince == null) {
        LOG.warn("A request waits: {}", Faults.describe(down));
        waitingSince = now;
      }
      return othersWait && now.isAfter(waitingSince.plus(PATIENCE))
          ? Optional.of(
              unnamed(
                  madeUpId(record),
                  Reason.UNKNOWN_SCHEMA,
                  "The request cannot be read. " + Faults.describe(down)))
          : Optional.empty();
    }
  }

  private void admit(List<Arrival> arrivals, Map<String, Event> events) {
    Predicate<Incoming> isNew = request -> term.book().find(request.requestId()).isEmpty();
    RequestScreen screen =
        RequestScreen.of(
            deployment, arrivals.stream().map(Arrival::incoming).filter(isNew).toList());
    for (Arrival next : arrivals) {
      admit(
          next.record,
          isNew.test(next.incoming)
              ? screen.apply(next.incoming, madeUpId(next.record))
              : next.incoming,
          events);
    }
  }

  private void admit(Message record, Incoming incoming, Map<String, Event> events) {
    if (term.book().find(incoming.requestId()).isPresent()
        || events.containsKey(incoming.requestId())) {
      LOG.info(
          "The request at offset {} repeats an earlier request_id, so it is the same request.",
          record.offset());
    } else if (incoming instanceof Incoming.Request request) {
      events.put(request.requestId(), accept(request, events));
    } else {
      events.put(incoming.requestId(), rejection(record, (Incoming.Refused) incoming));
    }
  }

  private Evidence rejection(Message record, Incoming.Refused refused) {
    if (!refused.requestId().equals(madeUpId(record))) {
      return refused.evidence();
    }
    String note =
        refused.note()
            + " It lies at offset "
            + record.offset()
            + " of partition "
            + record.partition()
            + ", and its sender does not know this id. "
            + (refused.reason() == Reason.UNKNOWN_SCHEMA
                ? "It is taken up by itself once the registry has its schema."
                : "Ask them to send it again.");
    return new Incoming.Refused(
            refused.requestId(), refused.caseRef(), refused.subjectType(), refused.reason(), note)
        .evidenceAt(new Evidence.Position(record.partition(), record.offset()));
  }

  /** Reads again the requests whose schema the registry did not have. */
  private void retake(Map<String, Event> events) {
    Instant now = term.now();
    for (RequestState unread :
        term.book().unreadSince(now.minus(term.settings().erasure().due())).stream()
            .filter(
                state ->
                    state.outcome().reason() == Reason.UNKNOWN_SCHEMA
                        && retries.isDue(state.id(), now))
            .limit(MOST_RETAKEN_AT_ONCE)
            .toList()) {
      retries.later(unread.id(), now);
      Evidence.Position at = requireNonNull(unread.evidence().position());
      if (!unread.id().equals(madeUpId(at.partition(), at.offset()))) {
        // The topic has been made again, and has another record there.
        continue;
      }
      try {
        feed.again(at.partition(), at.offset())
            .ifPresent(record -> retake(unread.id(), record, events));
      } catch (SchemaRegistry.Unavailable down) {
        return;
      }
    }
  }

  private void retake(String madeUpId, Message record, Map<String, Event> events) {
    Incoming given = read(record);
    Incoming incoming = RequestScreen.of(deployment, List.of(given)).apply(given, madeUpId);
    if (!incoming.requestId().equals(madeUpId)) {
      admit(record, incoming, events);
      events.put(
          madeUpId,
          unnamed(
                  madeUpId,
                  Reason.UNKNOWN_SCHEMA,
                  "It could be read later, and was taken up as " + incoming.requestId() + ".")
              .evidence());
    } else if (incoming instanceof Incoming.Refused refused
        && refused.reason() != Reason.UNKNOWN_SCHEMA) {
      events.put(madeUpId, rejection(record, refused));
    }
  }

  private Event accept(Incoming.Request request, Map<String, Event> arrivedWithIt) {
    RequestSubjects identity;
    try {
      identity = RequestSubjects.of(deployment, term.book(), request);
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      if (request.link() == null) {
        throw failure;
      }
      Obstacle why =
          Blocked.obstacle(
              failure,
              Reason.LINK_SOURCE,
              "Nobody can be looked up by this link, so send the request again once that is mended."
                  + " ");
      return new Incoming.Refused(
              request.requestId(),
              why.reason() == Reason.ID_IN_TEXT ? null : request.caseRef(),
              request.type().name(),
              why.reason(),
              why.note())
          .evidence();
    }
    return accept(request, identity, arrivedWithIt);
  }

  private Event accept(
      Incoming.Request request, RequestSubjects identity, Map<String, Event> arrivedWithIt) {
    Keys keys = deployment.keys();
    String type = request.type().name();
    List<SubjectRef> subjects = identity.subjects();
    String digest =
        keys.evidence()
            .hex(
                "subjects\0"
                    + type
                    + "\0"
                    + subjects.stream().map(SubjectRef::hex).collect(joining(",")));
    String planId = request.dryRun() ? null : request.planId();
    Instant requestedAt =
        requireNonNullElse(request.requestedAt(), term.now()).truncatedTo(ChronoUnit.MILLIS);
    Event.Accepted accepted =
        new Event.Accepted(
            request.requestId(),
            request.caseRef(),
            type,
            subjects,
            digest,
            deployment.digest(),
            request.dryRun(),
            request.allowBulk(),
            identity.ids().stream().anyMatch(id -> id.strip().matches("\\p{XDigit}{32,128}")),
            planId,
            requestedAt,
            request.dryRun() ? null : requestedAt.plus(term.settings().erasure().due()),
            identity.byLink());
    Outcome refusal = refusal(accepted, arrivedWithIt);
    if (refusal != null) {
      return new Evidence(
          request.requestId(),
          request.caseRef(),
          type,
          subjects.size(),
          digest,
          null,
          refusal,
          null,
          null);
    }
    SealedIds sealed = new SealedIds(deployment);
    if (!identity.links().isEmpty()) {
      sealed.addLinks(accepted, identity.links());
    }
    sealed.seal(accepted, identity.ids());
    return accepted;
  }

  private @Nullable Outcome refusal(Event.Accepted request, Map<String, Event> arrivedWithIt) {
    if (request.requestedAt().isAfter(term.now().plus(CLOCK_SKEW))) {
      return Outcome.rejected(
          Reason.MALFORMED,
          "requested_at lies in the future, which would put off the due date. Give the time when"
              + " the person asked.");
    }
    String planId = request.planId();
    if (planId == null) {
      return null;
    }
    Event.Accepted plan =
        arrivedWithIt.get(planId) instanceof Event.Accepted beside
            ? beside
            : term.book().find(planId).flatMap(RequestState::accepted).orElse(null);
    if (plan == null || !plan.dryRun()) {
      return Outcome.rejected(
          Reason.UNKNOWN_PLAN, "plan_id is not the request_id of a plan. Plan first.");
    }
    if (!plan.subjectsDigest().equals(request.subjectsDigest())) {
      return Outcome.rejected(
          Reason.PLAN_DIFFERS, "The subjects are not those of the plan. Plan again.");
    }
    return plan.contractsDigest().equals(request.contractsDigest())
        ? null
        : Outcome.rejected(
            Reason.PLAN_DIFFERS,
            "The contracts or the subjects' settings have changed since the plan. Plan again.");
  }

  private String madeUpId(Message record) {
    return madeUpId(record.partition(), record.offset());
  }

  /** The id for a record that has none of its own. One word, so that it holds no id as a word. */
  private String madeUpId(int partition, long offset) {
    return "x" + Hmac.sha256(feed.id() + "/" + partition + "/" + offset).substring(0, 24);
  }

  private static Incoming.Refused unnamed(String madeUpId, Reason reason, String note) {
    return new Incoming.Refused(madeUpId, null, null, reason, note);
  }
}
